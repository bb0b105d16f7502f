package sql_test

import "testing"

func TestSameKeyTwiceInABatch(t *testing.T) { // S1
	on(t, func(d *db) {
		d.exec(keyed)
		d.wantFailures(d.putRecords("UPSERT").Put(`{"id":1,"v":"a"} {"id":2,"v":"x"} {"id":1,"v":"b"}`).Run())
		d.want(content, "1|b", "2|x")
		r := d.convert("INSERT").Put(`{"id":3,"v":"z"}`).Run()
		d.wantFailures(d.putSQL().PutFile(r.One("sql")).Run())
		d.wantFailures(d.putRecords("INSERT", props{"Delivery": "exactly-once"}).Put(numbered(100)).Run(), "", "", "")
		d.want(counts, "100|100")
	})
}
