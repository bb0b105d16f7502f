package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/record"
)

// metered counts how often a run asks whether to stop, which it does at each callback, and stops it at a limit.
type metered struct {
	context.Context
	calls, limit int
	stop         context.CancelFunc
}

func meter(t testing.TB, limit int) *metered {
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	return &metered{Context: ctx, limit: limit, stop: stop}
}

func (m *metered) Err() error {
	if m.calls++; m.calls == m.limit {
		m.stop()
	}
	return m.Context.Err()
}

func numbered(t testing.TB, count int, format string) []record.Record {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return parse(t, text.String())
}

func TestEqualitiesAreIndexed(t *testing.T) {
	const rows = 500
	left, right, pool := numbered(t, rows, `{"id":%d}`), numbered(t, rows, `{"id":"%d"}`), newPool(t)
	for _, from := range []string{
		"FLOWFILE f JOIN other o ON f.id = o.id",
		"FLOWFILE f LEFT JOIN other o ON o.id > -1 AND CAST(o.id AS INT) = f.id",
		"FLOWFILE f FULL JOIN other o ON f.id = o.id",
		"FLOWFILE f, other o WHERE f.id = o.id",
		"FLOWFILE f JOIN (SELECT id FROM other GROUP BY id) o ON f.id = o.id JOIN other p ON p.id = o.id",
		"FLOWFILE WHERE id IN (SELECT id FROM other)",
		"FLOWFILE f WHERE EXISTS (SELECT 1 FROM other o WHERE o.id = f.id)",
		"FLOWFILE f WHERE id = (SELECT MAX(o.id) FROM other o WHERE o.id = f.id)",
		"FLOWFILE WHERE id <= (SELECT MAX(id) FROM FLOWFILE)",
	} {
		got := show(inSQLite(meter(t, 20*rows), pool, "SELECT COUNT(*) c FROM "+from, true, left, right))
		if want := fmt.Sprintf(`{"c":%d}`, rows); got != want {
			t.Errorf("%s: got %s, want %s within 20 callbacks a row", from, got, want)
		}
	}
}

func TestEveryLongQueryCanBeStopped(t *testing.T) {
	all, pool := numbered(t, 300, `{"id":%d}`), newPool(t)
	const product = "FLOWFILE a, FLOWFILE b, FLOWFILE c, FLOWFILE d, FLOWFILE e"
	for _, sql := range []string{
		"SELECT COUNT(*) FROM " + product,
		"SELECT 1 UNION ALL SELECT COUNT(*) FROM " + product,
		"SELECT a.id FROM " + product + " OFFSET 9000000000000000000",
		"SELECT 1 FROM FLOWFILE WHERE id = (SELECT COUNT(*) FROM " + product + ")",
	} {
		if _, err := inSQLite(meter(t, 5000), pool, sql, true, all, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", sql, err)
		}
	}
	if got := show(inSQLite(t.Context(), pool, "SELECT COUNT(*) c FROM FLOWFILE", true, all[:2], nil)); got != `{"c":2}` {
		t.Errorf("after those runs the same database gave %s", got)
	}
}

func TestRecordsOfManyShapesComeBackWhole(t *testing.T) {
	all := numbered(t, maxSchemas+10, `{"id":%[1]d,"inner":{"field%[1]d":[%[1]d.50]}}`)
	results, err := inSQLite(t.Context(), newPool(t), "SELECT * FROM FLOWFILE ORDER BY id", false, all, nil)
	if got, want := show(results, err), show(all, nil); got != want {
		t.Fatalf("got %.300s", got)
	}
	if last := len(all) - 1; string(results[last].JSON) != string(all[last].JSON) {
		t.Errorf("the record's own text came back as %s", results[last].JSON)
	}
}

func TestLimits(t *testing.T) {
	series := func(count int, format string) string {
		return listOf(make([]struct{}, count), func(i int, _ struct{}) string { return strings.ReplaceAll(format, "#", fmt.Sprint(i)) })
	}
	doubling := "WITH t0 AS (SELECT 1 a)"
	for i := range 40 {
		doubling += fmt.Sprintf(", t%d AS (SELECT x.a FROM t%d x, t%[2]d y)", i+1, i)
	}
	chain := "a" + strings.Repeat("+a", 10_000)
	for want, sql := range map[string]string{
		"1 MB":                    "SELECT '" + strings.Repeat("x", 1<<20) + "'",
		"100000 words":            "SELECT 1" + strings.Repeat("+1", 50_000),
		"100 levels":              "SELECT " + strings.Repeat("(", 10_000),
		"900 fields":              "SELECT " + series(901, "a#") + " FROM FLOWFILE",
		"900 columns":             "SELECT " + series(901, "#") + " FROM FLOWFILE",
		"900 keys":                "SELECT a FROM FLOWFILE ORDER BY " + series(901, "a"),
		"60 tables":               "SELECT 1 FROM " + series(61, "FLOWFILE t#"),
		"400 parts":               doubling + " SELECT * FROM t40",
		"4 MB":                    "SELECT 1 FROM FLOWFILE WHERE " + strings.Repeat("a IN (SELECT a FROM FLOWFILE WHERE ", 20) + "TRUE" + strings.Repeat(")", 20),
		"1000000 steps":           "SELECT " + chain + "+b FROM FLOWFILE GROUP BY b+" + chain,
		"64 MB":                   "SELECT REPLACE(CAST('' AS CHAR(60000)), ' ', CAST('' AS CHAR(60000)))",
		"at most 65536 character": "SELECT CAST('' AS CHAR(99999999999))",
	} {
		if _, err := Compile(sql, "FLOWFILE"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want the limit of %s", err, want)
		}
	}
}

// FuzzQuery checks that what compiles is SQL that SQLite takes, and that both ways to run a query agree.
func FuzzQuery(f *testing.F) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, "SELECT") || line[0] == '=' {
				f.Add(sqlOfCase(strings.TrimSpace(line)))
			}
		}
	}
	all := parse(f, `{"id":1,"name":"Ann","team":"red","pay":10.5,"tags":["a"],"boss":{"age":3},"s":"x","d":"2024-01-31"} {"id":2,"pay":9}`)
	pool := newPool(f)
	f.Fuzz(func(t *testing.T, sql string) {
		got := show(inSQLite(meter(t, 10_000), pool, sql, false, all, all))
		if strings.HasPrefix(got, "error: SQL") {
			t.Fatal(got)
		}
		q, err := Compile(sql, "FLOWFILE")
		if err != nil || !q.RowWise() || q.statement.Star || strings.Contains(strings.ToUpper(sql), "RAND") {
			return
		}
		if direct := show(scanned(q, all)); direct != got && (!strings.HasPrefix(direct, "error") || !strings.HasPrefix(got, "error")) {
			t.Errorf("in SQLite: %s\nrow-wise:  %s", got, direct)
		}
	})
}
