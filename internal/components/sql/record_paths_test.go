package sql_test

import (
	"testing"

	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var debezium = props{"Statement Type Record Path": "/op", "Data Record Path": "coalesce(/after, /before)"}

func TestChangeEventsAreAppliedInOrder(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		result := d.putRecords("Use Record Path", debezium).Put(`
			{"op":"r","before":null,"after":{"id":1,"v":"snapshot"}}
			{"op":"c","before":null,"after":{"id":2,"v":"a"}}
			{"op":"u","before":{"id":2,"v":"a"},"after":{"id":2,"v":"b"}}
			{"op":"d","before":{"id":1,"v":null},"after":null}
			{"op":"t"}
			{"op":"c","after":{"id":1,"v":"again"}}
			{"op":"c","after":{"id":2,"v":"twice"}}
			{"op":"Upsert","after":{"id":3,"v":"c"}}
			{"op":"INSERT_IGNORE","after":{"id":3,"v":"ignored"}}
			{"op":"c"}
			{"after":{"id":4}}`).Run()
		failed := d.wantFailures(result, `at /op is "t"`, "", "selects nothing", "at /op is null")
		equal(d, failed[1].Content, `{"op":"c","after":{"id":2,"v":"twice"}}`)
		d.want(content, "1|again", "2|b", "3|c")
	})
}

func TestEachStatementTypeOfARecordTakesItsOwnKeys(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (id INT, v VARCHAR(10), op VARCHAR(10))")
		settings := props{"Statement Type Record Path": "/op", "Update Keys": "id", "Delete Keys": "v"}
		d.wantFailures(d.putRecords("Use Record Path", settings).Put(`
			{"op":"insert","id":1,"v":"a"} {"op":"insert","id":2,"v":"b"}
			{"op":"delete","id":9,"v":"b"} {"op":"update","id":1,"v":"z"}`).Run())
		d.want("SELECT id, v, op FROM t", "1|z|update")
	})
}

func TestTheRowsOfOneRecordAreWrittenOrFailTogether(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		clash := `{"rows":[{"id":5},{"id":1},{"id":2},{"id":6}]}`
		result := d.putRecords("INSERT", props{"Data Record Path": "/rows[*]"}).Put(`
			{"rows":[{"id":1,"v":"a"},{"v":"b","id":2}]}
			{"rows":[{"id":3},{"id":"4x"}]}` + clash + `
			{"rows":[{"id":7},8]}
			{"rows":[{"id":9},{"id":10}]}`).Run()
		failed := d.wantFailures(result, `"id"`, "", "selects 8, and not a record")
		equal(d, failed[1].Content, clash)
		d.want(content, "1|a", "2|b", "9|NULL", "10|NULL")
	})
}

func TestADataPathThatMissesSaysWhatToWrite(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		r := d.putRecords("Use Record Path", debezium, props{"Data Record Path": "/after"})
		d.wantFailures(r.Put(`{"op":"d","before":{"id":1},"after":null} {"op":"c","after":[{"id":1}]}`).Run(), "coalesce(/after, /before)", "add [*]")
		d.want(content)
	}, sqlite)
}

func TestATombstoneNeedsNeitherPath(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed, "INSERT INTO t VALUES (1, 'a')")
		r := d.putRecords("Use Record Path", debezium, props{"Delete On Tombstone": true})
		origins := []record.Origin{{Key: []byte("1"), Delete: true}, {Key: []byte("2"), Offset: 1}}
		d.wantFailures(r.PutFile(sdktest.File{Content: `{"op":"c","after":{"id":2,"v":"b"}}`, Origins: origins}).Run())
		d.want(content, "2|b")
	})
}
