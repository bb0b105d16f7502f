package sqlread_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestOnlyNewAndChangedRowsAreRead(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (id INT PRIMARY KEY, version INT, name VARCHAR(9))", "INSERT INTO t VALUES (1, 5, 'a'), (2, NULL, 'b'), (3, 4, 'skip')")
		r := d.follow(queryRecord, "VERSION, id", props{
			"Record Writer": jsonWriter, "Columns to Return": "upper(name) AS version", "Additional WHERE Clause": "name <> 'skip' OR id = 0 -- not 3",
			"Set Auto Commit": false,
		})
		result := r.Run().Want("success", `[{"version":"B"},{"version":"A"}]`)
		for name, want := range map[string]string{"tablename": "t", "querydbtable.row.count": "2", "maxvalue.version": "5", "maxvalue.id": "1"} {
			d.same(attribute(result, name), want)
		}
		r.Run().WantNothing()
		d.exec("UPDATE t SET version = 6, name = 'c' WHERE id = 2")
		r.Restart().Run().Want("success", `[{"version":"C"}]`)
	})
}

func TestWithoutACursorEachRunReadsAll(t *testing.T) {
	on(t, func(d *db) {
		d.numbered(5)
		for _, batches := range []int{0, 1} {
			r := d.start(queryTable, props{"Table Name": "t", propMaxRows: 2, "Output Batch Size": batches, "Transaction Isolation Level": 8})
			d.want(r.Run(), numbers(1, 5)...)
			if result := d.want(r.Run(), numbers(1, 5)...); batches == 0 {
				d.same(attribute(result, "fragment.count"), "3", "3", "3")
			}
			_, err := r.Seek("start")
			d.wantError(err, propCursors)
		}
	})
}

func TestCustomQueryAndSQLAsATable(t *testing.T) {
	on(t, func(d *db) {
		d.numbered(3)
		custom := d.start(queryTable, props{
			"Table Name": "app.Doubled", "Custom Query": "SELECT id * 2 AS n FROM t; -- twice", propCursors: "n", "Additional WHERE Clause": "Doubled.n > 2",
		})
		joined := d.start(fetch, props{"Table Name": "t JOIN (SELECT 7 AS seven) s ON 1 = 1", propCursors: "id", "Partition Size": 2})
		d.want(custom.Run(), "4", "6")
		d.want(d.run(joined.Run()), "1|7", "2|7", "3|7")
		d.fill(4, 4, "#")
		d.want(custom.Run(), "8")
		d.want(d.run(joined.Run()), "4|7")
	})
}

func TestWhereReadingStarts(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (id INT PRIMARY KEY, at " + d.timeType() + ")")
		onlyID, atEnd := props{"Columns to Return": "id"}, props{"Initial Load Strategy": "Start at Current Maximum Values"}
		whileEmpty := d.follow(queryTable, "at", onlyID, atEnd)
		d.want(whileEmpty.Run())
		d.fill(1, 4, "#, '2024-01-0# 00:00:00'")
		d.want(whileEmpty.Run(), "1", "2", "3", "4")

		initial := props{"initial.maxvalue.AT": "2024-01-02 00:00:00.0"}
		late, from := d.follow(queryTable, "at", onlyID, atEnd), d.follow(queryTable, "at", onlyID, initial)
		d.want(late.Run())
		d.want(from.Run(), "3", "4")
		d.want(d.run(d.follow(fetch, "at, id", onlyID, initial, props{"initial.maxvalue.id": 4}).Run()), "4")
		d.fill(5, 5, "#, '2024-01-0# 00:00:00'")
		d.want(late.Run(), "5")
		d.want(from.Run(), "5")

		for _, r := range []*sdktest.Runner{late, from} {
			if said, err := r.Seek("start"); err != nil || !strings.Contains(said, "it was at at, id = 2024-01-05 00:00:00, 5") {
				d.Fatal(said, err)
			}
			d.want(r.Run(), numbers(1, 5)...)
			if _, err := r.Seek("2024-01-04"); err != nil {
				d.Fatal(err)
			}
			d.want(r.Run(), "5")
			_, err := r.Seek("yesterday")
			d.wantError(err, `"start"`, "yesterday")
		}
	})
}

func TestChangedKeyOrCursorLosesNoRow(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL)", "INSERT INTO t VALUES (1, 1), (2, 2), (3, 2)")
		r := d.follow(queryTable, "n")
		d.want(r.Run(), "1|1", "2|2", "3|2")
		d.exec("ALTER TABLE t RENAME COLUMN id TO number")
		d.want(r.Run(), "2|2", "3|2")
		d.want(r.Configure(d.props(props{"Table Name": "t", propCursors: "number"})).Run(), "1|1", "2|2", "3|2")
	})
}

func TestWrongSettingStopsBeforeDataMoves(t *testing.T) {
	on(t, func(d *db) {
		d.numbered(1)
		for _, c := range []struct {
			settings props
			want     []string
		}{
			{props{"Table Name": "absent"}, []string{`table "absent" does not exist`, "Table Name"}},
			{props{propCursors: "idd"}, []string{`Maximum-value Column "idd" is none of the columns of t: id`}},
			{props{"Columns to Return": "id, absent"}, []string{"absent"}},
			{props{"Additional WHERE Clause": "absent = 1"}, []string{"absent"}},
			{props{"initial.maxvalue.id": "one"}, []string{"initial.maxvalue.id", `"one"`}},
			{props{"initial.maxvalue.idd": "1"}, []string{"initial.maxvalue.idd", propCursors}},
		} {
			for _, component := range []sdk.Component{queryTable, fetch} {
				r := d.follow(component, "id", c.settings)
				d.wantError(r.Verify(), c.want...)
				result, err := r.Try()
				d.wantError(err, c.want...)
				result.WantNothing()
			}
		}
		if err := d.follow(queryTable, "id").Verify(); err != nil {
			d.Error(err)
		}
	})
}

func TestSettingsThatAreRefused(t *testing.T) {
	d := &db{TB: t, url: "jdbc:postgresql://127.0.0.1/shop"}
	for want, settings := range map[string]props{
		"the URL is for":      {"db-fetch-db-type": "MS SQL 2012+"},
		"initial.max.id":      {propCursors: "id", "initial.max.id": 1},
		"needs Maximum-value": {"initial.maxvalue.id": 1},
		"contradicts":         {propCursors: "id", "initial.maxvalue.id": 1, "initial-load-strategy": "Start at Current Maximum Values"},
	} {
		_, err := sdktest.Check(queryTable, d.props(settings, props{"Table Name": "t"}))
		d.wantError(err, want)
	}
	_, err := sdktest.Check(execute, d.props(props{"SQL Querry": "SELECT 1"}))
	d.wantError(err, "SQL Querry")
	_, err = sdktest.Check(list, d.props(props{"Table Types": "TABLE, SYNONYM"}))
	d.wantError(err, "SYNONYM")
}

func TestSeekTakesTimesAsJavaPrintsThem(t *testing.T) {
	on(t, func(d *db) {
		for i, c := range []struct{ kind, earlier, later, to string }{
			{d.pick("DATETIME(3)", "TIMESTAMP"), "2024-03-01 08:00:00", "2024-03-01 08:00:00.001", "2024-03-01 08:00:00.0"},
			{"DATE", "2024-03-01", "2024-03-02", "2024-03-01"},
			{"TIME", "08:00:00", "08:00:01", "08:00:00.000"},
			{d.pick("TIMESTAMP", "TIMESTAMPTZ"), "2024-03-01 08:00:00", "2024-03-02 08:00:00", "2024-03-02 08:00:00.0+12:00"},
		} {
			table := fmt.Sprint("t", i)
			d.exec(fmt.Sprintf("CREATE TABLE %s (id INT PRIMARY KEY, at %s NOT NULL)", table, c.kind),
				fmt.Sprintf("INSERT INTO %s VALUES (1, '%s'), (2, '%s')", table, c.earlier, c.later))
			r := d.start(queryTable, props{"Table Name": table, "Columns to Return": "id", propCursors: "at"})
			if _, err := r.Seek(c.to); err != nil {
				d.Fatalf("%s: %v", c.kind, err)
			}
			d.want(r.Run(), "2")
		}
	}, mariadb, postgres)
}
