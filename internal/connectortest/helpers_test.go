package connectortest_test

import (
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

var (
	jsonReader = sdktest.Service(sdk.Service[records.JsonTreeReader]())
	jsonWriter = sdktest.Service(sdk.Service[records.JsonRecordSetWriter]())
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func settings(each ...sdktest.Setting) []sdktest.Setting { return slices.Clip(each) }

func asRecord(item string) sdktest.File { return sdktest.File{Content: `{"item":"` + item + `"}`} }
