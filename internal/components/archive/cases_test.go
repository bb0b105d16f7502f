package archive_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/archive"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) { componenttest.Run(t, archive.Components()) }
