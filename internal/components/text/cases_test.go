package text_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/text"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) { componenttest.Run(t, text.Components()) }
