package sql_test

import (
	"fmt"
	"strings"
	"testing"
)

// These are values that a database would take, and store as something else.

// refusedEveryWay wants each record to fail, with a reason that names its one field's column.
func refusedEveryWay(d *db, inputs ...string) {
	d.Helper()
	var reasons []string
	converter := d.convert("INSERT")
	for _, input := range inputs {
		field, _, _ := strings.Cut(input[1:], ":")
		reasons = append(reasons, "column "+field)
		converter.Put(input)
	}
	d.wantFailures(d.putRecords("INSERT").Put(strings.Join(inputs, "\n")).Run(), reasons...)
	d.wantFailures(converter.Run(), reasons...)
}

func TestANumberIsNoLabelAndNoShortYear(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (e ENUM('a','b','10'), s SET('r','w','7'), y YEAR)")
		refusedEveryWay(d, `{"e":2}`, `{"e":"1"}`, `{"e":" 1"}`, `{"e":0}`, `{"s":3}`, `{"y":24}`, `{"y":"99"}`)
		everyWay(d, `{"e":10,"s":7,"y":1999}`, "SELECT * FROM t", "10|7|1999")
	}, mariadb)
}

func TestSQLiteChangesNoValue(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (a STRING, b STRING, c UUID, j JSON, r REAL)")
		refusedEveryWay(d, `{"a":"007"}`, `{"a":"1e3"}`, `{"a":"1.10"}`, `{"a":" 1"}`, `{"a":"100000000000000000000"}`,
			`{"j":123456789012345678901234}`, `{"r":"NaN"}`)
		everyWay(d, `{"a":"7","b":"1.5","c":"1e3-4","j":1.50,"r":0.5}`, "SELECT * FROM t", "7|1.5|1e3-4|1.5|0.5")
	}, sqlite)
}

func TestAnArraysItemsKeepTheRulesOfTheirType(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE DOMAIN code AS VARCHAR(3)",
			"CREATE TABLE t (n NUMERIC(5,2)[], l TIMESTAMP[], d DATE[], j JSONB[], b BYTEA[], c code[], e INT[])")
		refusedEveryWay(d, `{"n":[1,1.234]}`, `{"n":[[1.234]]}`, `{"d":["2024-03-01T10:00:00"]}`, `{"d":["01/02/2024"]}`, `{"c":["four"]}`)
		everyWay(d, `{"n":[1.5,null],"l":["2024-03-01T00:30:00+08:00"],"d":["2024-03-01"],"j":[[1,2],"s"],"b":[[1,2],[]],"c":["abc"],"e":[]}`,
			"SELECT n::text, l[1]::text, d::text, j[1], j[2], b[1]::text, b[2]::text, c::text, e::text FROM t",
			`{1.50,NULL}|2024-02-29 16:30:00|{2024-03-01}|[1, 2]|"s"|\x0102|\x|{abc}|{}`)
	}, postgres)
}

func TestAnUpsertNeverChangesTheRowOfAnotherKey(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (a INT, b VARCHAR(9), email VARCHAR(9) UNIQUE, v INT, PRIMARY KEY (a, b))")
		row := func(a int, b, email string, v int) string {
			return fmt.Sprintf(`{"a":%d,"b":%q,"email":%q,"v":%d}`, a, b, email, v)
		}
		clash := d.pick("unique index", "unique constraint", "UNIQUE constraint")
		input := row(1, "p", "x", 1) + row(1, "q", "x", 2) + row(2, "p", "y", 3) + row(2, "p", "z", 4) + row(3, "p", "z", 5)
		failed := d.wantFailures(d.putRecords("UPSERT").Put(input).Run(), clash, clash)
		equal(d, failed[0].Content, row(1, "q", "x", 2))
		d.want("SELECT * FROM t ORDER BY a", "1|p|x|1", "2|p|z|4")

		byEmail := props{"Update Keys": "email"}
		d.wantFailures(d.putRecords("UPSERT", byEmail).Put(row(1, "p", "new", 6)+row(7, "p", "z", 7)).Run(), clash)
		d.wantFailures(d.putRecords("INSERT_IGNORE", byEmail).Put(row(1, "p", "new", 8)+row(9, "p", "z", 9)).Run(), clash)
		d.want("SELECT * FROM t ORDER BY a", "1|p|x|1", "7|p|z|7")
	})
}

func numberedKey(d *db) string {
	return d.pick("id INT AUTO_INCREMENT PRIMARY KEY", "id SERIAL PRIMARY KEY", "id INTEGER PRIMARY KEY")
}

func TestAnUpsertWithoutThePrimaryKeyUsesTheUniqueOneThatItHas(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (" + numberedKey(d) + ", email VARCHAR(9) UNIQUE, v INT)")
		d.wantFailures(d.putRecords("UPSERT").Put(`{"email":"x","v":1} {"email":"x","v":2} {"v":3}`).Run())
		d.want("SELECT email, v FROM t ORDER BY id", "x|2", "NULL|3")
	})
}

func TestZeroIsAKeyLikeAnyOther(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (" + numberedKey(d) + ", v VARCHAR(10))")
		r := d.putRecords("Use statement.type Attribute", props{"Field Containing SQL": "sql"})
		r.Put(`{"id":1,"v":"a"} {"id":0,"v":"b"} {"id":0,"v":"c"}`, "statement.type", "UPSERT").Put(`{"id":0,"v":"d"}`, "statement.type", "INSERT_IGNORE")
		// In a user's own SQL, MySQL's 0 still asks for a number.
		r.Put(`{"sql":"INSERT INTO t VALUES (`+d.pick("0", "9", "9")+`, 'e')"}`, "statement.type", "SQL")
		d.wantFailures(r.Run())
		d.want("SELECT sign(id), v FROM t ORDER BY id", "0|c", "1|a", "1|e")
	})
}

func TestPutSQLReadsTimesInTheServerTimezone(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (" + d.pick("l DATETIME, i TIMESTAMP NULL)", "l TIMESTAMP, i TIMESTAMPTZ)"))
		plain := d.url
		for _, zone := range []string{"Asia/Shanghai", "GMT%2B8"} {
			d.exec("DELETE FROM t")
			d.url = plain + "?serverTimezone=" + zone
			d.wantFailures(d.putSQL().Put("INSERT INTO t VALUES (?, ?)", "sql.args.1.type", "93", "sql.args.1.value", "1709251200000",
				"sql.args.2.type", "93", "sql.args.2.value", "1970-01-02 08:00:00").Run())
			d.want(d.pick("SELECT l, UNIX_TIMESTAMP(i) FROM t", "SELECT l::text, extract(epoch FROM i)::int FROM t"), "2024-03-01 08:00:00|86400")
		}
	}, mariadb, postgres)
}
