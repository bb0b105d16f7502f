package query_test

import (
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/components/query"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) {
	componenttest.Run(t, slices.Concat(query.Components(), records.Components()))
}
