package attributes_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/attributes"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) { componenttest.Run(t, attributes.Components()) }
