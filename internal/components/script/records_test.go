package script

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestTombstonesAndOriginsPassThrough(t *testing.T) {
	first, gone, last := record.Origin{Offset: 1}, record.Origin{Offset: 2, Key: []byte("7"), Delete: true}, record.Origin{Offset: 3}
	in := sdktest.File{Content: `{"n":1} {"n":2}`, Origins: []record.Origin{first, gone, last}}

	made := sdktest.Start(t, sdk.Transform[ScriptedTransformRecord](), overJSON(), body(`record.n == 1 ? null : [record, {n: 3}]`))
	if got := made.PutFile(in).Run().One("success").Origins; !reflect.DeepEqual(got, []record.Origin{gone, last, last}) {
		t.Errorf("transformed: %v", got)
	}
	if got := [...]int64{made.Counter("Records Transformed"), made.Counter("Records Dropped")}; got != [...]int64{1, 1} {
		t.Errorf("counted %v", got)
	}
	kept := sdktest.Start(t, sdk.Transform[ScriptedFilterRecord](), overJSON(), body(`false`))
	if got := kept.PutFile(in).Run().One("success").Origins; !reflect.DeepEqual(got, []record.Origin{gone}) {
		t.Errorf("filtered: %v", got)
	}
}

func TestThePassThatFindsTheSchemaDisturbsNoState(t *testing.T) {
	props := overJSON()
	props["Record Writer"] = sdktest.Service(sdk.Service[records.AvroRecordSetWriter]())
	r := sdktest.Start(t, sdk.Transform[ScriptedTransformRecord](), props,
		body(`var sum = (sum || 0) + 1; log.warn('called'); ({sum, index: recordIndex, half: sum / 2})`))
	content := r.Put(strings.Repeat(`{"pad":"`+strings.Repeat("x", 2<<20)+`"}`, 3)).Run().One("success").Content

	got := formattest.Show(formattest.ReadAll(t, formattest.Service[records.AvroReader](t), content)...)
	if want := `{"sum":1,"index":0,"half":0.5} {"sum":2,"index":1,"half":1.0} {"sum":3,"index":2,"half":1.5}`; got != want {
		t.Errorf("got %s", got)
	}
	if calls := strings.Count(r.Log(), "called"); calls != 3 {
		t.Errorf("logged %d times", calls)
	}
}

func TestWorkersShareNothing(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[ScriptedTransformRecord](), overJSON(), sdktest.Workers(4, ""),
		body(`var sum = (sum || 0) + record.n; recordIndex ? {sum} : null`))
	var want []string
	for n := range 100 {
		r.Put(fmt.Sprintf(`{"n":%d} {"n":%d}`, n, n))
		want = append(want, fmt.Sprintf(`{"sum":%d}`, 2*n))
	}
	r.Run().Want("success", want...)
}

func TestScriptFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.js")
	start := func(source string) *sdktest.Runner {
		if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		return sdktest.Start(t, sdk.Transform[ScriptedTransformRecord](), overJSON(), sdktest.Props{"Script Engine": "JavaScript", "Script File": path})
	}
	start("\ufeffrecord.a = 'é' // saved on Windows\r\nrecord\r\n").Put(`{}`).Run().Want("success", `{"a":"é"}`)
	for source, want := range map[string]string{
		"record\r\nvar 1":                "a.js cannot be used: line 2: ",
		"'\xe9'":                         "not UTF-8",
		strings.Repeat(" ", 1<<20) + "1": "longer than the limit of 1 MB",
	} {
		r := start(source)
		_, runErr := r.Put(`{}`).Try()
		for _, err := range []error{r.Verify(), runErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}
