package sqlread_test

import (
	"strings"
	"testing"
)

func TestEachTableIsListedOnce(t *testing.T) {
	on(t, func(d *db) {
		d.numbered(3)
		d.exec("CREATE VIEW v AS SELECT * FROM t")
		r := d.start(list, props{"Include Count": true})
		result, name := r.Run(), d.url[strings.LastIndex(d.url, "/")+1:]
		name, _, _ = strings.Cut(name, "?")
		for part, want := range map[string]string{
			"name": "t", "type": "TABLE", "count": "3", "catalog": d.pick(name, name, "-"), "schema": d.pick("-", "public", "main"),
			"fullname": d.pick(name+".t", name+".public.t", "main.t"),
		} {
			d.same(attribute(result, "db.table."+part), want)
		}
		d.exec("CREATE TABLE u (n INT)")
		d.same(attribute(r.Restart().Run(), "db.table.name"), "u")
		r.Run().WantNothing()
		if _, err := r.Seek("start"); err != nil {
			d.Fatal(err)
		}
		d.same(attribute(r.Run(), "db.table.name"), "t", "u")

		r = d.start(list, props{"Refresh Interval": "1 nanos", "Table Types": "view"})
		d.same(attribute(r.Run(), "db.table.name"), "v")
		d.same(attribute(r.Run(), "db.table.name"), "v")
	})
}

func TestTablesAreChosenByPattern(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE SCHEMA shop", "CREATE TABLE a_b (n INT)", "CREATE TABLE shop.axb (n INT)", "COMMENT ON TABLE a_b IS 'noted'")
		d.same(attribute(d.start(list, props{"Table Name Pattern": "A_%"}).Run(), "db.table.name"), "a_b", "axb")
		d.same(attribute(d.start(list, props{"Schema Pattern": "sh%"}).Run(), "db.table.name"), "axb")
		listed := d.start(list, props{"Table Name Pattern": `a\_b`, "Record Writer": jsonWriter}).Run().One("success").Content
		if !strings.HasPrefix(listed, `[{"tableName":"a_b",`) || !strings.HasSuffix(listed, `"tableType":"TABLE","remarks":"noted","rowCount":null}]`) {
			d.Error(listed)
		}
		d.wantError(d.start(list, props{"Catalog": "other"}).Verify(), `Catalog is "other"`)
	}, postgres)
}

func TestSeekToTheEndListsOnlyLaterTables(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE earlier (id INT)")
		r := d.start(list, props{})
		if _, err := r.Seek("end"); err != nil {
			d.Fatal(err)
		}
		d.exec("CREATE TABLE later (id INT)")
		d.same(attribute(r.Run(), "db.table.name"), "later")
	}, mariadb, postgres)
}
