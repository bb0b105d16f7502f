package sql_test

import (
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func wantAttributes(d *db, f sdktest.File, want map[string]string) {
	d.Helper()
	for name, value := range want {
		if got, set := f.Attributes[name]; got != value || set != (value != "") {
			d.Errorf("attribute %s is %q (set: %t), want %q", name, got, set, value)
		}
	}
}

func TestStatementsHaveNiFisLayout(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		const input = `[{"v":"a","ID":1,"extra":0},{"id":"2","v":null}]`
		result := d.convert("INSERT").Put(input, "kept", "yes", "sql.args.2.value", "from an earlier statement").Run()
		result.Want("sql", "INSERT INTO t (v, id) VALUES (?, ?)", "INSERT INTO t (id, v) VALUES (?, ?)").Want("original", input)
		made, id := result.Files("sql"), result.One("original").Attributes["fragment.identifier"]
		integer := d.pick("4", "4", "-5")
		wantAttributes(d, made[0], map[string]string{
			"sql.args.1.type": "12", "sql.args.1.value": "a", "sql.args.2.type": integer, "sql.args.2.value": "1", "sql.table": "t",
			"mime.type": "text/plain", "fragment.identifier": id, "fragment.count": "2", "fragment.index": "0", "kept": "yes", "sql.catalog": "",
		})
		wantAttributes(d, made[1], map[string]string{"sql.args.2.type": "12", "sql.args.2.value": "", "fragment.index": "1", "fragment.identifier": id})
		wantAttributes(d, result.One("original"), map[string]string{"fragment.count": "2"})

		const row = `{"id":1,"v":"b"}`
		d.convert("UPDATE").Put(row).Run().Want("sql", "UPDATE t SET v = ? WHERE id = ?")
		d.convert("UPDATE", props{"Update Keys": "v"}).Put(row).Run().Want("sql", "UPDATE t SET id = ? WHERE v = ?")
		d.convert("DELETE").Put(row).Run().Want("sql", "DELETE FROM t WHERE id = ?")
		quoted := d.convert("INSERT", props{"jts-quoted-identifiers": true, "Quote Table Identifiers": true, "jts-sql-param-attr-prefix": "hiveql"}).Put(row).Run()
		quoted.Want("sql", d.spell(`INSERT INTO "t" ("id", "v") VALUES (?, ?)`))
		wantAttributes(d, quoted.One("sql"), map[string]string{"hiveql.args.2.value": "b", "hiveql.table": "t", "sql.args.1.type": ""})
	})
}

func TestADeleteWithoutAKeyMatchesNulls(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyless, "INSERT INTO t VALUES (1, NULL), (1, 'a')")
		d.wantFailures(d.putSQL().PutFile(d.convert("DELETE").Put(`{"id":1,"v":null}`).Run().One("sql")).Run())
		d.want(content, "1|a")
	})
}

func TestJSONThatDoesNotFitFailsWhole(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		r := d.convert("INSERT", props{"Unmatched Field Behavior": "Fail"})
		for _, input := range []string{`[{"id":1},{"id":2,"v":"12345678901"}]`, `{"id":`, `[1]`, ``, `{"v":"a"}`, `{"id":1,"x":1}`, `[]`} {
			r.Put(input)
		}
		result := r.Run().Want("sql").Want("original", "[]")
		d.wantFailures(result, `object 2: column "v"`, "", "JSON object", "empty", `required column "id"`, `field "x"`)
	}, mariadb, postgres)
}

func TestEachStatementKeepsItsOrigin(t *testing.T) {
	on(t, func(d *db) {
		d.exec(keyed)
		r := d.convert("INSERT").PutFile(messages("1", `{"id":1}`, "1", "", "2", `{"id":2}`))
		made := r.Run().Files("sql")
		equal(d, made[0].Origins[0].Offset, 0)
		equal(d, made[1].Origins[0].Offset, 2)
		equal(d, r.Counter(sdk.CountTombstonesSkipped), 1)
	}, sqlite)
}

func TestEveryKeywordWorksAsAName(t *testing.T) {
	on(t, func(d *db) {
		words := d.rows(d.pick("SELECT DISTINCT lower(word) FROM information_schema.KEYWORDS WHERE word RLIKE '^[a-z_0-9]+$'", "SELECT word FROM pg_get_keywords()"))
		d.exec("CREATE TABLE t (" + lines(len(words), func(n int) string { return `"` + words[n-1] + `" SMALLINT,` }) + "the_key INT PRIMARY KEY)")
		input := "{" + lines(len(words), func(n int) string { return `"` + words[n-1] + `":1,` }) + `"the_key":1}`
		r := d.convert("Use statement.type Attribute", props{"Translate Field Names": false})
		made := r.Put(input, "statement.type", "INSERT").Put(input, "statement.type", "UPDATE").Run().Files("sql")
		equal(d, len(d.putSQL().PutFile(made...).Run().Files("success")), 2)
	}, mariadb, postgres)
}

func TestADeleteCanMatchAllFields(t *testing.T) {
	on(t, func(d *db) {
		byFields := props{"Delete Matching": "all-fields"}
		d.exec(keyed, "INSERT INTO t (id, v) VALUES (1, 'a'), (2, 'b'), (3, NULL)")
		d.convert("DELETE", byFields).Put(`{"id":1,"v":"b"}`).Run().Want("sql", "DELETE FROM t WHERE id = ? AND v = ?")
		d.wantFailures(d.putRecords("DELETE", byFields).Put(`{"id":1,"v":"changed"}{"id":2,"v":"b"}{"id":3,"v":null}`).Run())
		d.want("SELECT id, v FROM t", "1|a")
	})
}
