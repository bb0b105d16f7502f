package recordsteps_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/recordsteps"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

var (
	partition = sdk.Transform[recordsteps.PartitionRecord]()
	split     = sdk.Transform[recordsteps.SplitRecord]()
	update    = sdk.Transform[recordsteps.UpdateRecord]()
	validate  = sdk.Transform[recordsteps.ValidateRecord]()

	jsonIn   = props{"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader]())}
	jsonOut  = props{"Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter]())}
	avroIn   = props{"Record Reader": sdktest.Service(sdk.Service[records.AvroReader]())}
	avroOut  = props{"Record Writer": sdktest.Service(sdk.Service[records.AvroRecordSetWriter]())}
	fromPath = props{"Replacement Value Strategy": "record-path-value"}
)

func schemaText(fields string) props {
	return props{"Schema Access Strategy": "schema-text-property", "Schema Text": `{"type":"record","name":"r","fields":[` + fields + `]}`}
}

// asJSON reads Avro containers back.
func asJSON(t *testing.T, container string) string {
	t.Helper()
	return sdktest.Start(t, sdk.Transform[records.ConvertRecord](), avroIn, jsonOut).Put(container).Run().One("success").Content
}

// messages bundles messages as a consumer does. Each is a key, a space and JSON, or only the key of a tombstone.
func messages(list ...string) (f sdktest.File) {
	for i, message := range list {
		key, value, _ := strings.Cut(message, " ")
		f.Content += value
		f.Origins = append(f.Origins, record.Origin{Stream: "topic", Key: []byte(key), Offset: int64(i), Delete: value == ""})
	}
	return f
}

// offsets lists the origins of each FlowFile, with a dash before a tombstone's.
func offsets(files []sdktest.File) string {
	var all [][]string
	for _, f := range files {
		var own []string
		for _, origin := range f.Origins {
			own = append(own, fmt.Sprint(map[bool]string{true: "-"}[origin.Delete], origin.Offset))
		}
		all = append(all, own)
	}
	return fmt.Sprint(all)
}

func lines(count int, line func(n int) string) string {
	var text strings.Builder
	for n := 1; n <= count; n++ {
		text.WriteString(line(n) + "\n")
	}
	return text.String()
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %.500v, want %.500v", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("want %q in: %.500s", part, text)
	}
}
