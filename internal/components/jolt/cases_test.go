package jolt_test

import (
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/components/jolt"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) {
	componenttest.Run(t, slices.Concat(jolt.Components(), records.Components()))
}
