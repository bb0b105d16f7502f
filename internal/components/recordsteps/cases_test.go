package recordsteps_test

import (
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/components/csv"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/recordsteps"
	"github.com/weirflow/weir/internal/components/xml"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) {
	componenttest.Run(t, slices.Concat(recordsteps.Components(), records.Components(), csv.Components(), xml.Components()))
}
