package json_test

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/json"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestEvaluateJsonPathReadsContentThatIsNotInMemory(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[json.EvaluateJsonPath](), sdktest.Props{"b": "$.b"})
	r.Put(`{"a":"`+strings.Repeat("x", 5<<20)+`","b":2}`).Run().Want("matched", "2")
}

func TestAttributesToJSONWritesALongValue(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	r := sdktest.Start(t, sdk.Transform[json.AttributesToJSON](), sdktest.Props{"Attributes List": "a,b", "Destination": "flowfile-content"})
	r.Put("", "a", long, "b", "1").Run().Want("success", `{"a":"`+long+`","b":"1"}`)
}
