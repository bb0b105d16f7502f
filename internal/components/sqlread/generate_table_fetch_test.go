package sqlread_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestPagesNeitherMissNorRepeatWhileTheTableChanges(t *testing.T) {
	on(t, func(d *db) {
		for _, settings := range []props{
			{}, {propCursors: "n"}, {"Column for Value Partitioning": "n"}, {"Custom ORDER BY Column": "n"},
			{propCursors: "n", "Column for Value Partitioning": "id"},
		} {
			random := rand.New(rand.NewPCG(1, 2))
			d.exec("DROP TABLE IF EXISTS t", "CREATE TABLE t (part INT, id BIGINT, n INT, PRIMARY KEY (part, id))")
			d.fill(1, 40, "# % 3, # * 1000000000000, NULLIF(# % 7, 0)")
			pages := d.start(fetch, settings, props{"Table Name": "t", "Columns to Return": "id", "Partition Size": 7}).Run().Files("success")
			if len(pages) < 6 || len(pages) > 7 {
				d.Fatalf("%v gives %d pages", settings, len(pages))
			}
			r, reads, gone := d.start(execute), map[string]int{}, map[string]bool{}
			for i, page := range pages {
				if strings.Contains(page.Content, "OFFSET") {
					d.Fatal(page.Content)
				}
				for _, id := range d.rows(r.PutFile(page).Run()) {
					reads[id]++
				}
				id := fmt.Sprint((1 + random.Int64N(40)) * 1e12)
				gone[id] = true
				d.exec("DELETE FROM t WHERE id = "+id, fmt.Sprintf("INSERT INTO t VALUES (0, %d, 1), (0, %d, 1)", 2*i, 2*i+1))
			}
			for n := range int64(40) {
				if id := fmt.Sprint((n + 1) * 1e12); reads[id] > 1 || reads[id] == 0 && !gone[id] {
					d.Errorf("with %v, row %s was read %d times", settings, id, reads[id])
				}
			}
		}
	})
}

func TestPageAttributesSelectThePagesRows(t *testing.T) {
	on(t, func(d *db) {
		d.numbered(5)
		pages := d.follow(fetch, "id", props{"Partition Size": 2, "Columns to Return": "id"}).Run()
		d.same(attribute(pages, "fragment.index"), "0", "1", "2")
		d.same(attribute(pages, "fragment.count"), "3", "3", "3")
		d.want(d.start(execute, props{"SQL Query": strings.NewReplacer("{", "${generatetablefetch.").Replace(
			"SELECT {columnNames} FROM {tableName} WHERE {whereClause} ORDER BY {maxColumnNames} LIMIT {limit} OFFSET {offset}"),
		}).PutFile(pages.Files("success")...).Run(), numbers(1, 5)...)
	})
}

func TestPagesWithoutRanges(t *testing.T) {
	on(t, func(d *db) {
		d.exec("CREATE TABLE t (n INT)")
		table := props{"Table Name": "t", "Partition Size": 2}
		d.start(fetch, table).Run().WantNothing()
		d.same(attribute(d.start(fetch, table, props{"Output Empty FlowFile on Zero Results": true}).Run().Want("success", ""), "fragment.count"), "0")

		d.fill(1, 5, "#")
		d.same(attribute(d.want(d.run(d.start(fetch, table).Run()), numbers(1, 5)...), "fragment.count"), "1")
		pages := d.start(fetch, table, props{"Custom ORDER BY Column": "n DESC"}).Run()
		d.same(attribute(d.want(d.run(pages), "5", "4", "3", "2", "1"), "generatetablefetch.offset"), "0", "2", "4")

		d.exec("INSERT INTO t VALUES (NULL)")
		whole := d.follow(fetch, "n", props{"Partition Size": 0})
		pages = whole.Run()
		d.fill(6, 6, "#")
		d.same(slices.Sorted(slices.Values(d.rows(d.run(pages)))), "1", "2", "3", "4", "5", "NULL")
		d.want(d.run(whole.Run()), "6")
	})
}

func TestEachInputHasItsOwnTableAndPosition(t *testing.T) {
	on(t, func(d *db) {
		d.numbered(2)
		d.exec("CREATE TABLE u (n INT)", "INSERT INTO u VALUES (1), (7)")
		r := d.start(fetch, props{"Table Name": "${table}", propCursors: "${cursor}", "initial.maxvalue.n": 1})
		both := func() *sdktest.Result {
			return d.run(r.Put("", "table", "t", "cursor", "id").Put("", "table", "u", "cursor", "n").Run())
		}
		d.same(attribute(d.want(both(), "1", "2", "7"), "table"), "t", "u")
		d.fill(3, 3, "#")
		d.want(both(), "3")

		_, err := r.Seek("5")
		d.wantError(err, "start:TABLE", "t, u")
		if _, err := r.Seek("start:u"); err != nil {
			d.Fatal(err)
		}
		d.want(both(), "1", "7")

		for _, name := range []string{"absent", "t WHERE 1 = 1 UNION SELECT 9"} {
			d.wantFailure(r.Put("", "table", name).Run(), "generatetablefetch.sql.error", "does not exist")
		}
	})
}

func TestATableFromAnInputCanBeMovedBeforeItIsFirstNamed(t *testing.T) {
	on(t, func(d *db) {
		d.numbered(4)
		r := d.start(fetch, props{"Table Name": "${table}", propCursors: "id"})
		read := func() *sdktest.Result { return r.Put("", "table", "t").Run() }
		seek := func(to string) {
			if _, err := r.Seek(to); err != nil {
				d.Fatal(err)
			}
		}
		seek("after:T=2")
		d.want(d.run(read()), "3", "4")
		d.want(d.run(read()))
		seek("after:t=three")
		d.wantFailure(read(), "generatetablefetch.sql.error", "is no value of id")
		seek("start:t")
		d.want(d.run(read()), "1", "2", "3", "4")
	}, mariadb, postgres)
}
