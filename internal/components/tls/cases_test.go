package tls_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/tls"
	"github.com/weirflow/weir/internal/componenttest"
)

func TestCases(t *testing.T) { componenttest.Run(t, tls.Components()) }
