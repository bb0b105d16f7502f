package query_test

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/query"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func jsonReader() any { return sdktest.Service(sdk.Service[records.JsonTreeReader]()) }

func jsonLines() any {
	return sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), sdktest.Props{"Output Grouping": "output-oneline"})
}

// fromAvro returns Avro content as JSON lines.
func fromAvro(t *testing.T, f sdktest.File) string {
	read := formattest.ReadAll(t, formattest.Service[records.AvroReader](t), f.Content)
	return formattest.WriteAll(t, formattest.Service[records.JsonRecordSetWriter](t, sdktest.Props{"Output Grouping": "output-oneline"}), read...)
}

func startQueries(t testing.TB, props sdktest.Props, more ...sdktest.Setting) *sdktest.Runner {
	all := sdktest.Props{"Record Reader": jsonReader(), "Record Writer": jsonLines()}
	maps.Copy(all, props)
	return sdktest.Start(t, sdk.Transform[query.QueryRecord](), append(more, all)...)
}

// changes is three records of a topic, with a delete after the first.
var changes = []record.Origin{
	{Stream: "t", Key: []byte("7"), Offset: 0}, {Stream: "t", Key: []byte("7"), Offset: 1, Delete: true},
	{Stream: "t", Key: []byte("8"), Offset: 2}, {Stream: "t", Key: []byte("9"), Offset: 3},
}

const changed = `{"n":1} {"n":2} {"n":3}`

func wantOrigins(t *testing.T, f sdktest.File, offsets ...int) {
	t.Helper()
	var want []record.Origin
	for _, offset := range offsets {
		want = append(want, changes[offset])
	}
	if len(f.Origins)+len(want) > 0 && !reflect.DeepEqual(f.Origins, want) {
		t.Errorf("%s has the origins %v, want %v", f.Relationship, f.Origins, want)
	}
}

func wantSkipped(t *testing.T, r *sdktest.Runner, want int64) {
	t.Helper()
	if got := r.Counter(sdk.CountTombstonesSkipped); got != want {
		t.Errorf("%d tombstones were counted as skipped, want %d", got, want)
	}
}

func TestRowWiseQueriesPassTombstonesInTheirPlaces(t *testing.T) {
	r := startQueries(t, sdktest.Props{
		"Include Zero Record FlowFiles": "false",
		"renamed":                       "SELECT n AS m FROM FLOWFILE WHERE 6 / (n - 2) <> 0",
		"none":                          "SELECT * FROM FLOWFILE WHERE n > 9",
	})
	result := r.PutFile(sdktest.File{Content: changed, Origins: changes}).Run().Want("renamed", "{\"m\":1}\n{\"m\":3}").Want("none", "")
	wantOrigins(t, result.One("renamed"), 0, 1, 3)
	wantOrigins(t, result.One("none"), 1)
	wantOrigins(t, result.One("failure"), 2)
	wantSkipped(t, r, 0)
}

func TestOtherQueriesCountTheTombstonesThatTheyLeaveOut(t *testing.T) {
	r := startQueries(t, sdktest.Props{
		"sorted": "SELECT n FROM (SELECT * FROM FLOWFILE) ORDER BY n DESC",
		"sum":    "SELECT SUM(n) AS n FROM FLOWFILE",
		"all":    "SELECT * FROM FLOWFILE",
	})
	result := r.PutFile(sdktest.File{Content: changed, Origins: changes}).Run().Want("sum", `{"n":6}`)
	wantOrigins(t, result.One("sorted"), 3, 2, 0)
	wantOrigins(t, result.One("sum"))
	wantOrigins(t, result.One("all"), 0, 1, 2, 3)
	wantOrigins(t, result.One("original"), 0, 1, 2, 3)
	if wantSkipped(t, r, 2); !strings.Contains(r.Log(), "tombstones go only to original") {
		t.Errorf("the log does not tell of them: %s", r.Log())
	}
}

func TestResultsFitTheSchemaThatAvroIsWrittenIn(t *testing.T) {
	r := startQueries(t, sdktest.Props{
		"Record Writer": sdktest.Service(sdk.Service[records.AvroRecordSetWriter]()),
		"rows":          "SELECT *, v * v, CAST(day AS DATE) AS on_day FROM FLOWFILE",
		"groups":        "SELECT MAX(id) AS id, SUM(v) / 8 AS part, ARRAY_AGG(v) AS vs FROM FLOWFILE",
	})
	result := r.Put(`{"id":9007199254740993,"v":2} {"id":1,"v":0.25,"day":"2024-02-29"}`).Run()
	for route, want := range map[string]string{
		"rows": `{"id":9007199254740993,"v":2.00,"day":null,"EXPR_1":4.0000,"on_day":null}` + "\n" +
			`{"id":1,"v":0.25,"day":"2024-02-29","EXPR_1":0.0625,"on_day":"2024-02-29"}`,
		"groups": `{"id":9007199254740993,"part":0.28125,"vs":[2.00,0.25]}`,
	} {
		if got := fromAvro(t, result.One(route)); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", route, got, want)
		}
	}
}

func TestUntouchedFieldsKeepTheirDeclaredTypes(t *testing.T) {
	const declared = `{"type":"record","name":"r","fields":[{"name":"id","type":"int"},
		{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},
		{"name":"day","type":["null",{"type":"int","logicalType":"date"}]}]}`
	const columns = "SELECT id, day, price, price * 2, price / 16, CAST(price AS DECIMAL(5, 1)), CAST(id AS INT) FROM FLOWFILE"
	result := startQueries(t, sdktest.Props{
		"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader](),
			sdktest.Props{"Schema Access Strategy": "schema-text-property", "Schema Text": declared}),
		"Record Writer":             sdktest.Service(sdk.Service[records.AvroRecordSetWriter]()),
		"Default Decimal Precision": "20", "Default Decimal Scale": "3",
		"rows": columns, "sorted": columns + " ORDER BY id",
	}).Put(`{"id":1,"price":1.25}`).Run()
	decimal := func(precision, scale int) record.Type {
		return record.Type{Kind: record.KindDecimal, Precision: precision, Scale: scale}
	}
	integer := record.Type{Kind: record.KindInt, Precision: 32}
	want := []record.Type{integer, {Kind: record.KindDate}, decimal(9, 2), decimal(20, 3), decimal(20, 6), decimal(5, 1), integer}
	for _, route := range []string{"rows", "sorted"} {
		var got []record.Type
		for _, field := range formattest.ReadAll(t, formattest.Service[records.AvroReader](t), result.One(route).Content)[0].Schema.Fields {
			got = append(got, field.Type)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %v\nwant %v", route, got, want)
		}
	}
}

func TestContentTooLargeForMemoryIsSortedOnDisk(t *testing.T) {
	const count = 1200 // of 10 KB, which is more than SQLite's cache
	line := func(i int) string { return fmt.Sprintf(`{"n": %d.5, "text": "%010000d"}`, i, i) }
	up, down := make([]string, count), make([]string, count)
	for i := range count {
		up[i], down[count-1-i] = line(i), line(i)
	}
	result := startQueries(t, sdktest.Props{"q": "SELECT * FROM FLOWFILE ORDER BY n DESC"}).Put(strings.Join(up, "\n")).Run()
	if got := result.One("q").Content; got != strings.Join(down, "\n") {
		t.Errorf("got %d bytes that start with %.40s", len(got), got)
	}
}

func TestWorkersDoNotSeeEachOthersRecords(t *testing.T) {
	r := startQueries(t, sdktest.Props{"q": "SELECT SUM(n) AS n FROM FLOWFILE", "r": "SELECT n FROM FLOWFILE"}, sdktest.Workers(4, ""))
	for i := range 100 {
		r.Put(fmt.Sprintf(`{"n":%d}`, i), "want", fmt.Sprintf(`{"n":%d}`, i))
	}
	result := r.Run()
	all := append(result.Files("q"), result.Files("r")...)
	for _, f := range all {
		if f.Content != f.Attributes["want"] {
			t.Errorf("got %s, want %s", f.Content, f.Attributes["want"])
		}
	}
	if len(all) != 200 {
		t.Errorf("got %d results", len(all))
	}
}
