package lookup

import (
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/componenttest"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestCases(t *testing.T) { componenttest.Run(t, slices.Concat(Components(), records.Components())) }

func TestAValueInTheFlowFileMayUseVariables(t *testing.T) {
	service := use[SimpleKeyValueLookupService](props{"home": "${region:toUpper()}"}, sdktest.Variables(map[string]string{"region": "eu"}))
	equal(t, ask(asking(t, service), "home"), "EU")
}
