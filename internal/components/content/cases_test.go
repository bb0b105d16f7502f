package content_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/content"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) { componenttest.Run(t, content.Components()) }
