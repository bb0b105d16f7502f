package engine

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/record"
)

var update = flag.Bool("update", false, "rewrite the results in testdata")

// TestCases runs the files in testdata. A line "FLOWFILE: JSON" or "other: JSON" fills a table, and any other is a
// query, with its result on the next line after "->". A line that starts with "=" has expressions to show the values of.
// Each query runs in every way that it can, and all must agree.
func TestCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { runCases(t, file) })
	}
}

func runCases(t *testing.T, file string) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	pool, tables := newPool(t), map[string][]record.Record{"FLOWFILE": parse(t, "{}"), "other": nil}
	lines, rewritten := strings.Split(string(text), "\n"), []string{}
	for i, line := range lines {
		if strings.HasPrefix(line, "->") {
			continue
		}
		rewritten = append(rewritten, line)
		name, data, _ := strings.Cut(line, ":")
		if _, isTable := tables[name]; isTable {
			tables[name] = parse(t, data)
		} else if line != "" && line[0] != '#' {
			got := "-> " + answer(t, pool, line, tables["FLOWFILE"], tables["other"])
			if rewritten = append(rewritten, got); !*update && got != lines[i+1] {
				t.Errorf("%s:%d: %s\ngot  %s\nwant %s", file, i+1, line, got, lines[i+1])
			}
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(strings.Join(rewritten, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func sqlOfCase(line string) string {
	if expressions, ok := strings.CutPrefix(line, "= "); ok {
		return "SELECT ARRAY[" + expressions + "] v FROM FLOWFILE"
	}
	return line
}

func answer(t *testing.T, pool *Pool, line string, flowFile, other []record.Record) string {
	sql := sqlOfCase(line)
	got := show(inSQLite(t.Context(), pool, sql, true, flowFile, other))
	if encoded := show(inSQLite(t.Context(), pool, sql, false, flowFile, other)); encoded != got {
		t.Errorf("%s\nheld in memory: %s\nencoded:        %s", sql, got, encoded)
	}
	if q, err := Compile(sql, "FLOWFILE"); err == nil && q.RowWise() {
		// Only a row-wise query gives a * the fields of each record, where the other gives it those of all.
		if direct := show(scanned(q, flowFile)); direct != got && !q.statement.Star {
			t.Errorf("%s\nin SQLite: %s\nrow-wise:  %s", sql, got, direct)
		} else {
			got = direct
		}
	}
	if sql != line {
		got = strings.NewReplacer(`{"v":[`, "", "]} ", "; ").Replace(strings.TrimSuffix(got, "]}"))
	}
	return got
}
