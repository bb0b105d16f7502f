package engine

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/record"
)

// queries makes random queries in the SQL that Calcite and PostgreSQL share. Tables have k, n, d and s.
type queries struct{ *rand.Rand }

// expand picks one of the forms, and fills its slots: #N for a number, #C for a condition, #T for a text, and @ for a table.
func (g queries) expand(depth int, tables string, forms ...string) string {
	var out strings.Builder
	form := forms[g.IntN(len(forms))]
	for i := 0; i < len(form); i++ {
		if form[i] == '@' {
			out.WriteByte(tables[g.IntN(len(tables))])
		} else if form[i] != '#' {
			out.WriteByte(form[i])
		} else if i++; depth == 0 || g.IntN(4) == 0 {
			out.WriteString(g.expand(0, tables, leaves[form[i]]...))
		} else {
			out.WriteString("(" + g.expand(depth-1, tables, branches[form[i]]...) + ")")
		}
	}
	return out.String()
}

var leaves = map[byte][]string{
	'N': {"@.n", "@.d", "@.d", "@.k", "2", "0.50"},
	'T': {"@.s", "@.s", "'ab'"},
	'C': {"@.k < 3", "@.d IS NULL", "@.s LIKE 'a%'", "@.d >= 1.5"},
}

var branches = map[byte][]string{
	'N': {
		"#N + #N", "#N - #N", "#N * #N", "ABS(#N)", "FLOOR(#N * 1.0)", "CEIL(#N * 0.01)", "ROUND(#N * 1.0, 1)", "MOD(#N, 1.5)",
		"COALESCE(#N, #N)", "NULLIF(#N, #N)", "CASE WHEN #C THEN #N ELSE #N END", "CHAR_LENGTH(#T)", "POSITION('b' IN #T)",
	},
	'T': {"#T || #T", "UPPER(#T)", "SUBSTRING(#T FROM @.k - 1 FOR 2)", "TRIM(LEADING 'a' FROM #T)", "REPLACE(#T, 'b', 'cc')"},
	'C': {
		"#N = #N", "#N < #N", "#T = #T", "#C AND #C", "#C OR #C", "NOT #C", "#N BETWEEN #N AND #N", "#N IN (#N, #N)", "#T LIKE '_b%'",
		"#N IS DISTINCT FROM #N", "#N IN (SELECT d FROM other)", "#N NOT IN (SELECT k FROM other z WHERE z.d > @.d)",
		"EXISTS (SELECT 1 FROM other z WHERE z.d = @.d)", "#N > (SELECT MIN(d) FROM other z WHERE z.k = @.k)",
	},
}

func (g queries) next() (sql string, ordered bool) {
	switch g.IntN(3) {
	case 0:
		return g.expand(3, "a", "SELECT a.id, #N x, #T y FROM FLOWFILE a WHERE #C ORDER BY x DESC, 0 - #N, a.id"), true
	case 1:
		join := []string{"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"}[g.IntN(4)]
		return g.expand(2, "ab",
			"SELECT a.id, b.id, #N FROM FLOWFILE a "+join+" other b ON a.d = b.d AND a.k <= b.k WHERE #C",
			"SELECT a.s, COUNT(b.id), SUM(#N) FROM FLOWFILE a "+join+" other b ON a.k = b.d GROUP BY a.s",
			"SELECT a.id, b.id FROM FLOWFILE a "+join+" other b ON a.s = b.s WHERE a.k = b.k AND #C",
		), false
	}
	return g.expand(2, "a",
		"SELECT COUNT(*), SUM(v), MIN(v), MAX(v), COUNT(DISTINCT v), SUM(DISTINCT v) FROM (SELECT #N g, #N v FROM FLOWFILE a) t GROUP BY g",
		"SELECT a.k, SUM(#N) FILTER (WHERE #C), ROUND(AVG(a.d), 6) FROM FLOWFILE a GROUP BY a.k HAVING MAX(#N) > 0",
		"SELECT DISTINCT #N, #T FROM FLOWFILE a",
		"SELECT #N FROM FLOWFILE a UNION SELECT #N FROM other a",
		"SELECT #N FROM FLOWFILE a EXCEPT SELECT #N FROM other a",
		"SELECT #N, a.k FROM FLOWFILE a INTERSECT SELECT #N, a.k FROM other a",
		"SELECT a.id, RANK() OVER (PARTITION BY a.k ORDER BY #N DESC), SUM(#N) OVER (ORDER BY a.d), LAG(#N) OVER (ORDER BY a.id) FROM FLOWFILE a",
		"SELECT a.id, SUM(#N) OVER w, MIN(#N) OVER w FROM FLOWFILE a WINDOW w AS (ORDER BY a.id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)",
	), false
}

func (g queries) table(t *testing.T, db *sql.DB, name string) []record.Record {
	var rows []string
	for id := range 12 {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"k":%s,"n":%s,"d":%s,"s":%s}`, id,
			g.expand(0, "", "1", "2", "3", "null"),
			g.expand(0, "", "0", "-3", "9223372036854775807", "-9223372036854775808", "9007199254740993", "null"),
			g.expand(0, "", "1", "1.0", "1.50", "1.5", "2.00", "-0.05", "10.25", "0.100000000000000000001", "null"),
			g.expand(0, "", `"a"`, `"ab"`, `"Ab"`, `"abb"`, `""`, "null")))
	}
	text := "[" + strings.Join(rows, ",") + "]"
	if _, err := db.Exec("CREATE TABLE " + name + " AS SELECT * FROM json_to_recordset('" + text + "') AS r (id int, k int, n numeric, d numeric, s text)"); err != nil {
		t.Fatal(err)
	}
	return parse(t, text)
}

// plain shows a row so that numbers which are equal look alike.
func plain(values []record.Value) string {
	return listOf(values, func(_ int, v record.Value) string {
		v, _ = scalar.Plain(scalar.Spelled(v))
		return convert.Describe(v)
	})
}

func askPostgres(t *testing.T, db *sql.DB, query string) (all []string) {
	rows, err := db.Query(query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	for rows.Next() {
		names, _ := rows.Columns()
		texts, targets, values := make([]*string, len(names)), []any{}, make([]record.Value, len(names))
		for i := range texts {
			targets = append(targets, &texts[i])
		}
		if err := rows.Scan(targets...); err != nil {
			t.Fatal(err)
		}
		for i, text := range texts {
			if text != nil {
				values[i] = record.String(*text)
			}
		}
		all = append(all, plain(values))
	}
	if err := rows.Err(); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return all
}

func TestAgreesWithPostgreSQL(t *testing.T) {
	const seed, count = 1, 100
	_, db := testserver.Postgres(t)
	g, pool := queries{rand.New(rand.NewPCG(seed, 0))}, newPool(t)
	flowFile, other := g.table(t, db, "FLOWFILE"), g.table(t, db, "other")
	for range count {
		query, ordered := g.next()
		results, err := inSQLite(t.Context(), pool, query, true, flowFile, other)
		var got []string
		for _, r := range results {
			got = append(got, plain(r.Values))
		}
		want := askPostgres(t, db, query)
		if !ordered {
			slices.Sort(got)
			slices.Sort(want)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("seed %d: %s\nerror %v\ngot  %q\nwant %q", seed, query, err, got, want)
		}
	}
}
