package engine

import (
	"cmp"
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

var noon = time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)

func parse(t testing.TB, text string) []record.Record {
	t.Helper()
	return formattest.ReadAll(t, formattest.Service[records.JsonTreeReader](t), text)
}

func inputOf(all []record.Record, inMemory bool) Input {
	return Input{InMemory: inMemory, Schema: func() (*record.Schema, error) {
		var merger convert.Merger
		for _, r := range all {
			merger.Add(r)
		}
		return merger.Schema(), nil
	}}
}

func newPool(t testing.TB) *Pool {
	pool := &Pool{}
	t.Cleanup(func() {
		if err := pool.Close(); err != nil {
			t.Error(err)
		}
	})
	return pool
}

// inSQLite runs any query in SQLite, over the tables FLOWFILE and other.
func inSQLite(ctx context.Context, pool *Pool, sql string, inMemory bool, flowFile, other []record.Record) (results []record.Record, err error) {
	q, err := Compile(sql, "FLOWFILE", "other")
	if err != nil {
		return nil, err
	}
	run, err := pool.Start(ctx, q, noon, inputOf(flowFile, inMemory), inputOf(other, inMemory))
	if err != nil {
		return nil, err
	}
	defer run.Close()
	for table, all := range [][]record.Record{flowFile, other} {
		for _, r := range all {
			err = cmp.Or(err, run.Add(table, r))
		}
	}
	if _, finishErr := run.Finish(); err != nil || finishErr != nil {
		return nil, cmp.Or(err, finishErr)
	}
	err = run.Each(func(r record.Record) error {
		results = append(results, r)
		return nil
	})
	return results, err
}

func scanned(q *Query, all []record.Record) (results []record.Record, err error) {
	scanner := q.Scan(inputOf(all, true), noon)
	for i := 0; i < len(all) && err == nil; i++ {
		results, err = scanner.Apply(results, all[i])
	}
	return results, err
}

// show gives records as JSON on one line, or else the error.
func show(results []record.Record, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var texts []string
	for _, r := range results {
		text, err := new(convert.JSONStyle).AppendRecord(nil, &r)
		if err != nil {
			return err.Error()
		}
		texts = append(texts, string(text))
	}
	return cmp.Or(strings.Join(texts, " "), "nothing")
}
