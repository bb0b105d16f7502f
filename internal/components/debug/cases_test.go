package debug_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/debug"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) { componenttest.Run(t, debug.Components()) }
