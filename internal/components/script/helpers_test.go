package script

import (
	"os"
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/componenttest"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func TestCases(t *testing.T) { componenttest.Run(t, slices.Concat(Components(), records.Components())) }

func body(source string) sdktest.Props {
	return sdktest.Props{"Script Engine": "ECMAScript", "Script Body": source}
}

func overJSON() sdktest.Props {
	return sdktest.Props{
		"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader]()),
		"Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), sdktest.Props{"Output Grouping": "output-oneline"}),
	}
}
