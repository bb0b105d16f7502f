package json_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/json"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) { componenttest.Run(t, json.Components()) }
