package merge

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/sql"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	asArray = props{"Delimiter Strategy": "Text", "Header": "[", "Demarcator": ",", "Footer": "]"}
	asLines = props{"Delimiter Strategy": "Text", "Demarcator": "\n"}
)

// Hazard K1.
func TestAfterAMergeATombstoneDeletesAndARejectedRowNamesItsOffset(t *testing.T) {
	keyed := func(f sdktest.File, key string) sdktest.File {
		f.Origins[0].Key = []byte(key)
		return f
	}
	messages := []sdktest.File{
		message(`{"id":7,"n":1}`, 1), message(`{"id":8,"n":1}`, 2), keyed(tombstone(3), "7"), keyed(tombstone(4), "8"),
		message(`{"id":9,"n":"many"}`, 5), message(`{"id":8,"n":2}`, 6),
	}
	for _, r := range []*sdktest.Runner{merging(t, asArray), merging(t, asLines), merging(t), mergingRecords(t, jsonReader(), jsonWriter())} {
		url, db := testserver.SQLite(t)
		must(db.Exec("CREATE TABLE t (id INT PRIMARY KEY, n INT)"))
		sink := sdktest.Start(t, sdk.Sink[sql.PutDatabaseRecord](), props{
			"Record Reader": jsonReader(), "Statement Type": "UPSERT", "Table Name": "t", "Delete On Tombstone": true,
			"Database Connection Pooling Service": sdktest.Service(sdk.Service[sql.DBCPConnectionPool](), props{"Database Connection URL": url}),
		})
		equal(t, offsets(sink.PutFile(r.PutFile(messages...).Run().One("merged")).Run().One("failure")), "5")
		var rows string
		must(0, db.QueryRow("SELECT group_concat(id || '=' || n) FROM t").Scan(&rows))
		equal(t, rows, "8=2")
	}
}

func TestOriginsAreKeptOnlyWhereTheyCannotMislead(t *testing.T) {
	const none = ""
	bundle := sdktest.File{Content: "{}\n{}\n", Origins: []record.Origin{origin(2), origin(3)}}
	for name, c := range map[string]struct {
		props  props
		middle sdktest.File
		want   string
	}{
		"a nested object":             {asArray, message(`{"a":{"b":"}"},"c":[{},{}]}`, 2), "1 2 8x 9"},
		"two objects in an array":     {asArray, message(`{},{}`, 2), none},
		"an empty value in an array":  {asArray, message("", 2), none},
		"an empty value":              {asLines, message("", 2), "1 8x 9"},
		"several records":             {asLines, message(`[{},{}]`, 2), "1 2 2 8x 9"},
		"several messages":            {asLines, bundle, "1 2 3 8x 9"},
		"a sidecar that is too long":  {asLines, sdktest.File{Content: "{}", Origins: bundle.Origins}, none},
		"no origin":                   {asLines, sdktest.File{Content: "{}"}, "1 0 8x 9"},
		"a malformed line":            {asLines, message(`not json`, 2), "1 2 8x 9"},
		"malformed lines":             {asLines, message("{\n\"a\":", 2), none},
		"malformed beside the others": {nil, message(`{"a":tru}`, 2), none},
		"other delimiters":            {plus, message("{}", 2), none},
		"an archive":                  {props{"Merge Format": "TAR"}, message("{}", 2), none},
	} {
		t.Run(name, func(t *testing.T) {
			r := merging(t, c.props)
			equal(t, offsets(r.PutFile(message("{}", 1), c.middle, tombstone(8), message("{}", 9)).Run().One("merged")), c.want)
			equal(t, r.Counter(sdk.CountTombstonesSkipped) == 1, c.want == none)
		})
	}

	r := merging(t, asLines)
	equal(t, offsets(r.PutFile(message("id,n", 1), message("7,1", 2)).Run().One("merged")), none)
	equal(t, offsets(r.PutFile(message("parts of", 4), message("one message", 4)).Run().One("merged")), "4")
	equal(t, offsets(merging(t, asArray).PutFile(tombstone(1), tombstone(2)).Run().Want("merged", "[]").One("merged")), "1x 2x")
}

// checkFraming holds what is said of each input against what the reader makes of them all. An input's records say which
// it is, and one that is bad must lie within it.
func checkFraming(fail func(string, ...any), f framing, inputs []string) {
	var owners []int
	for i, text := range inputs {
		inputs[i] = strings.ReplaceAll(text, "#", string(rune('0'+i)))
		count, certain := f.records(record.Input{Data: []byte(inputs[i])})
		if !certain {
			return
		}
		for range count {
			owners = append(owners, i)
		}
	}
	content := strings.Join(inputs, map[framing]string{jsonArray: ",", jsonLines: "\n"}[f])
	if f == jsonArray {
		content = "[" + content + "]"
	}
	reader := jsonReaders().Open(record.Input{Data: []byte(content)}, nil)
	var found []string
	for {
		r, err := reader.Next()
		if bad, ok := errors.AsType[*record.BadError](err); ok {
			r.JSON = bad.Content
		} else if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return // the FlowFile fails whole
		}
		found = append(found, string(r.JSON))
	}
	if len(found) != len(owners) {
		fail("%q has the records %q, and origins for %v", content, found, owners)
		return
	}
	for i, text := range found {
		if !strings.Contains(inputs[owners[i]], strings.TrimSpace(text)) {
			fail("in %q the record %q has the origin of %q", content, text, inputs[owners[i]])
		}
	}
}

func TestKeptOriginsAreAlwaysInStep(t *testing.T) {
	piece := rapid.SampledFrom([]string{`{"i":#}`, `{"i":#}`, `{"i":{"j":#}}`, "{", "}", "[", "]", ",", `"`, `"k":`, "\n", " ", "#", "x", `\`, "null"})
	input := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			checkFraming(t.Fatalf, rapid.SampledFrom([]framing{jsonArray, jsonLines, jsonLines, jsonInARow}).Draw(t, "framing"), rapid.SliceOfN(input, 1, 3).Draw(t, "inputs"))
		}
	})
}

func FuzzFraming(f *testing.F) {
	f.Add(`{"a":{"b":1}`, `{"c":1}}`, `{}`)
	f.Add(`{"a":`, `[{}]`, `not json`)
	f.Add(`{"a":`, `{"b":1}}`, `{}`)
	f.Add(`{"a":`, `1}`, `{}`)
	f.Add(`{`, `1`, `{}`)
	f.Fuzz(func(t *testing.T, a, b, c string) {
		for _, f := range []framing{jsonArray, jsonLines, jsonInARow} {
			checkFraming(t.Fatalf, f, []string{`{}`, a, b, c})
		}
	})
}

func jsonReader(settings ...sdktest.Setting) any {
	return sdktest.Service(sdk.Service[records.JsonTreeReader](), settings...)
}

func jsonWriter(settings ...sdktest.Setting) any {
	return sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), settings...)
}

func TestAMergeSharesNoKeyWithItsParts(t *testing.T) {
	parts := []byte("aab")
	origins := withOwnKeys([]record.Origin{{Key: parts[:1]}, {Key: parts[1:2]}, {}, {Key: parts[2:]}, {Key: parts[:0]}})
	clear(parts)
	want := []record.Origin{{Key: []byte("a")}, {Key: []byte("a")}, {}, {Key: []byte("b")}, {Key: []byte{}}}
	if !reflect.DeepEqual(origins, want) {
		t.Errorf("got %v", origins)
	}
}
