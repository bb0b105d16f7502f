package file_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/file"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) { componenttest.Run(t, file.Components()) }
