package records

import (
	"fmt"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestReaderLookupChoosesForEachFlowFile(t *testing.T) {
	readers := props{"json": use[JsonTreeReader](), "avro": use[AvroReader](withSchema(schemaOf(`"string"`)))}
	r := converter(t, use[ReaderLookup](readers), use[JsonRecordSetWriter](withSchema(schemaOf(`"int"`))))
	r.Put(`{"v":1} {"v":"x"}`, "recordreader.name", "json").Put("\x022\x02y", "recordreader.name", "avro")
	r.Run().Want("success", `[{"v":1}]`, `[{"v":2}]`).Want("failure", `{"v":"x"}`, "\x02y")

	wantWords(t, r.Put("{}", "recordreader.name", "csv").Run().One("failure").Reason, `is "csv", which is none of avro, json`)
	wantWords(t, r.Put("{}").Run().One("failure").Reason, `${recordreader.name} is ""`)
}

func TestReaderLookupIsCheckedBeforeTheStart(t *testing.T) {
	for says, settings := range map[string]props{
		"has nothing to choose from":      {},
		`is "csv", which is none of json`: {"json": use[JsonTreeReader](), "Service to Use": "csv"},
		"which is not a ReaderService":    {"json": use[JsonRecordSetWriter]()},
	} {
		wantWords(t, fmt.Sprint(sdktest.Check(sdk.Service[ReaderLookup](), settings)), says)
	}
}
