package sql_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestAWidenedColumnIsUsedAtOnce(t *testing.T) {
	on(t, func(d *db) {
		for _, start := range []func(string, ...props) *sdktest.Runner{d.putRecords, d.convert} {
			d.exec("DROP TABLE IF EXISTS t", keyed)
			r := start("INSERT")
			live := r.Put(`{"id":1}`).Go()
			done := func(r *sdktest.Result) bool {
				return len(r.Files("success"))+len(r.Files("sql"))+len(r.Files("failure")) > 0
			}
			live.Await(done)
			d.exec(d.pick("ALTER TABLE t MODIFY v VARCHAR(20)", "ALTER TABLE t ALTER v TYPE VARCHAR(20)"))
			time.Sleep(25 * time.Millisecond) // a description that was read just now is not doubted
			r.Put(`{"id":2,"v":"12345678901"}`)
			result := live.Await(done)
			d.wantFailures(result)
			equal(d, len(result.Files("success"))+len(result.Files("sql")), 1)
			if _, err := live.Stop(); err != nil {
				d.Fatal(err)
			}
		}
	}, mariadb, postgres)
}

func TestADroppedColumnFailsNoRecord(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (id INT, v VARCHAR(10), w INT)")
		r := d.putRecords("INSERT", props{"Table Name": "${table}"})
		live := r.Put(`{"id":1,"w":1}`, "table", "t").Go()
		live.Await(successes(1))
		d.exec("ALTER TABLE t DROP COLUMN w")
		r.Put(`{"id":2,"v":"a"} {"id":3,"w":3}`, "table", "t")
		d.wantFailures(live.Await(successes(1)))
		d.want(content, "1|NULL", "2|a", "3|NULL")
	})
}

func TestARenamedKeyColumnIsNotTakenForText(t *testing.T) {
	for name, c := range map[string]struct{ statement, keys, change string }{
		"update":        {"UPDATE", "id", `{"id":%d,"v":"b"}`},
		"delete by one": {"DELETE", "id", `{"id":%d}`},
		"delete by two": {"DELETE", "id,v", `{"id":%d,"v":"a"}`},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, func(d *db) {
				d.exec("CREATE TABLE t (id INT NOT NULL, v VARCHAR(10))")
				d.exec("INSERT INTO t VALUES (1, 'a'), (2, 'a')")
				keys := map[string]string{"UPDATE": "Update Keys", "DELETE": "Delete Keys"}[c.statement]
				r := d.putRecords(c.statement, props{"Table Name": "${table}", keys: c.keys})
				live := r.Put(fmt.Sprintf(c.change, 1), "table", "t").Go()
				live.Await(successes(1))
				d.exec("ALTER TABLE t RENAME COLUMN id TO code")
				r.Put(fmt.Sprintf(c.change, 2), "table", "t")
				if failures := live.Await(successes(1)).Files("failure"); len(failures) != 1 {
					d.Errorf("the change matched no row, and %d failed", len(failures))
				}
			})
		})
	}
}

func TestABulkLoadIsNotMisreadAfterAChangeOfType(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (id BIGINT, v TEXT)")
		r := d.putRecords("INSERT")
		live := r.Put(numbered(100)).Go()
		live.Await(successes(1))
		d.exec("ALTER TABLE t ALTER id TYPE DOUBLE PRECISION")
		r.Put(numbered(100))
		d.wantFailures(live.Await(successes(1)))
		d.want("SELECT count(*), count(DISTINCT id), sum(id)::int FROM t", "200|100|10100")
	}, postgres)
}

// haltingReader is one that must not be used any more.
type haltingReader struct{ record.ReaderService }

func (haltingReader) NewReader(context.Context, record.Input) (record.Reader, error) {
	return nil, sdk.Halt(errors.New("the schemas were replaced"))
}

func TestAReaderCanStopTheFlow(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		for _, settings := range []props{
			{"Record Reader": haltingReader{}},
			{"Key Record Reader": haltingReader{}, "Delete On Tombstone": true},
		} {
			result, err := d.putRecords("INSERT", settings).PutFile(messages("1", `{"id":1}`, "2", "")).Try()
			contains(d, err, "the schemas were replaced")
			d.wantFailures(result)
			d.want("SELECT count(*) FROM t", "0")
		}
	}, sqlite)
}

func TestWorkersKeepTheOrderOfEachKey(t *testing.T) {
	on(t, func(d *db) {
		const keys, versions = 8, 200
		d.exec("CREATE TABLE t (id INT PRIMARY KEY, v INT, odd INT)")
		r := sdktest.Start(d, putRecord, d.recordProps("UPSERT"), sdktest.Workers(4, "${k}"))
		for v := 1; v <= versions; v++ {
			for id := range keys {
				r.Put(fmt.Sprintf(`{"id":%d,"v":%d%s}`, id, v, map[int]string{1: `,"odd":` + strconv.Itoa(v)}[v%2]), "k", strconv.Itoa(id))
			}
		}
		d.wantFailures(r.Run())
		d.want("SELECT count(*), min(v), min(odd) FROM t", fmt.Sprintf("%d|%d|%d", keys, versions, versions-1))
	})
}
