package csv

import (
	"database/sql"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/recordsteps"
	weirsql "github.com/weirflow/weir/internal/components/sql"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func toJSON(t *testing.T, settings ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[records.ConvertRecord](), props{
		"Record Reader": sdktest.Service(sdk.Service[CSVReader](), settings...),
		"Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter]()),
	})
}

func TestF1CSVSavedByASpreadsheet(t *testing.T) {
	toJSON(t).Put("\xef\xbb\xbf\"id\",name\r\n1,Zoë\r\n").Run().Want("success", `[{"id":1,"name":"Zoë"}]`)
}

func TestF2LineBreaksAndQuotesInAField(t *testing.T) {
	const (
		row   = "1,\"one\n\"\"two\"\", three\"\n"
		count = 5000
		part  = 999
	)
	parts := sdktest.Start(t, sdk.Transform[recordsteps.SplitRecord](), props{
		"Record Reader":     sdktest.Service(sdk.Service[CSVReader]()),
		"Record Writer":     sdktest.Service(sdk.Service[CSVRecordSetWriter](), props{"Include Header Line": false}),
		"Records Per Split": part,
	}).Put(strings.Repeat(row, count)).Run().Files("splits")

	read, total := reader(t), 0
	for _, split := range parts {
		if split.Content != strings.Repeat(row, min(part, count-total)) {
			t.Fatalf("a part is %.200q", split.Content)
		}
		for _, r := range formattest.ReadAll(t, read, split.Content) {
			if total++; len(r.Values) != 2 || r.Values[0].Int() != 1 || r.Values[1].Text() != "one\n\"two\", three" {
				t.Fatalf("got %s", formattest.Show(r))
			}
		}
	}
	if total != count {
		t.Errorf("the parts hold %d records", total)
	}
}

func TestI1CodesThatLookLikeNumbers(t *testing.T) {
	toJSON(t).Put("zip\n31000\n00420\n7\n").Run().Want("success", `[{"zip":"31000"},{"zip":"00420"},{"zip":"7"}]`)
}

func TestI2TheShapeChangesAfterTheSample(t *testing.T) {
	const count = 30_000
	start := "k,v\n" + strings.Repeat("k,1\n", count)
	runs := map[string][2]string{
		"k,1.5\nk,\n":        {`{"k":"k","v":1} {"k":"k","v":1.5} {"k":"k","v":null}`},
		"k,1.5\nk,007\nk,\n": {`{"k":"k","v":"1"} {"k":"k","v":"1.5"} {"k":"k","v":"007"} {"k":"k","v":null}`},
		"k,2,9\n":            {`{"k":"k","v":1}`, "line 30002: the row has 3 values"},
	}
	for end, want := range runs {
		got := formattest.Read(reader(t), formattest.Streamed(start+end))
		if shown := formattest.Show(got.Records[count-1:]...); shown != want[0] || !strings.HasPrefix(got.Reasons(), want[1]) || want[1] == "" && got.Reasons() != "" {
			t.Errorf("%q gave %s %s", end, shown, got.Reasons())
		}
	}
}

func TestK1ATombstonePassesCSVAndARenameStep(t *testing.T) {
	origins := []record.Origin{
		{Stream: "t", Offset: 0, Key: []byte("7")},
		{Stream: "t", Offset: 1, Key: []byte("7"), Delete: true},
		{Stream: "t", Offset: 2, Key: []byte("9")},
	}
	rename := sdktest.Start(t, sdk.Transform[recordsteps.UpdateRecord](), props{
		"Record Reader":              sdktest.Service(sdk.Service[CSVReader]()),
		"Record Writer":              sdktest.Service(sdk.Service[CSVRecordSetWriter]()),
		"Replacement Value Strategy": "record-path-value", "/": "recordOf('count', /n)",
	})
	for _, c := range []struct {
		content, want string
		origins       []record.Origin
	}{{"n\n1\n2\n", "count\n1\n2\n", origins}, {"", "", origins[1:2]}} {
		got := rename.PutFile(sdktest.File{Content: c.content, Origins: c.origins}).Run().Want("success", c.want).One("success")
		if !reflect.DeepEqual(got.Origins, c.origins) {
			t.Errorf("%q has the origins %v, want %v", c.content, got.Origins, c.origins)
		}
	}
}

func TestS14TextIntoTypedColumns(t *testing.T) {
	for name, c := range map[string]struct {
		open       func(testing.TB) (string, *sql.DB)
		flag, want string
	}{
		"MariaDB":    {testserver.MariaDB, "TINYINT(1)", "1 42 1, 2 NULL 0, "},
		"PostgreSQL": {testserver.Postgres, "boolean", "1 42 true, 2 NULL false, "},
	} {
		for _, strategy := range []string{"infer-schema", "csv-header-derived"} {
			t.Run(name+" "+strategy, func(t *testing.T) {
				t.Parallel()
				url, db := c.open(t)
				if _, err := db.Exec("CREATE TABLE t (id INT PRIMARY KEY, n INT, flag " + c.flag + ")"); err != nil {
					t.Fatal(err)
				}
				result := sdktest.Start(t, sdk.Sink[weirsql.PutDatabaseRecord](), props{
					"Record Reader":                       sdktest.Service(sdk.Service[CSVReader](), props{"Schema Access Strategy": strategy}),
					"Database Connection Pooling Service": sdktest.Service(sdk.Service[weirsql.DBCPConnectionPool](), props{"Database Connection URL": url}),
					"Statement Type":                      "INSERT", "Table Name": "t",
				}).Put("id,n,flag\n1,42,true\n2,,false\n3,4x,true\n").Run().Want("failure", "id,n,flag\n3,4x,true\n")

				if reason := result.One("failure").Reason; !strings.Contains(reason, "4x") {
					t.Errorf("the reason is %q", reason)
				}
				if got := stored(t, db); got != c.want {
					t.Errorf("the table holds %q, want %q", got, c.want)
				}
			})
		}
	}
}

func stored(t *testing.T, db *sql.DB) string {
	rows, err := db.Query("SELECT id, COALESCE(CAST(n AS CHAR(9)), 'NULL'), flag FROM t ORDER BY id")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	var all strings.Builder
	for rows.Next() {
		var id, n, flag string
		if err := rows.Scan(&id, &n, &flag); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&all, "%s %s %s, ", id, strings.TrimSpace(n), flag)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return all.String()
}

func TestAColumnKeepsItsTypeInAPartWhereItIsEmpty(t *testing.T) {
	parts := sdktest.Start(t, sdk.Transform[recordsteps.SplitRecord](), props{
		"Record Reader":     sdktest.Service(sdk.Service[CSVReader]()),
		"Record Writer":     sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), props{"Schema Write Strategy": "full-schema-attribute"}),
		"Records Per Split": 1,
	}).Put("id,n,day\n1,5,2024-03-01\n2,,\n").Run().Files("splits")
	if full, empty := parts[0].Attributes["avro.schema"], parts[1].Attributes["avro.schema"]; full != empty || !strings.Contains(empty, `"date"`) {
		t.Errorf("the parts have the schemas\n%s\n%s", full, empty)
	}
}

func TestABadRowLeavesByFailureUnderItsHeader(t *testing.T) {
	result := toJSON(t).Put("Prices\n\nid;price\n1;2,5\n2;3;4\n").Run().Want("success", `[{"id":1,"price":2.5}]`).Want("failure", "id;price\n2;3;4\n")
	if reason := result.One("failure").Reason; !strings.Contains(reason, "line 5") {
		t.Errorf("the reason is %q", reason)
	}
}
