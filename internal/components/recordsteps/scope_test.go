package recordsteps_test

import (
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestOnlyAnUnreadableRecordFailsAValidatedFlowFile(t *testing.T) {
	const bad = `{"id":1}` + "\n" + `{"id":oops}`
	r := sdktest.Start(t, validate, jsonIn, jsonOut, schemaText(`{"name":"id","type":"long"}`), props{"Failure Scope": "flowfile"})
	r.Put(bad).Put(`{"id":2}{"id":"x"}`).Run().Want("failure", bad).Want("valid", `[{"id":2}]`).Want("invalid", `[{"id":"x"}]`)
}
