package xml

import (
	"os"
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/componenttest"
	"github.com/weirflow/weir/internal/formattest"
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func TestCases(t *testing.T) { componenttest.Run(t, slices.Concat(Components(), records.Components())) }
