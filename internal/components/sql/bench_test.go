//go:build unix

package sql_test

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	weirsql "github.com/weirflow/weir/internal/components/sql"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// An op is one row. Use a fixed count, such as -benchtime 20000x, whose FlowFiles fit in the engine's memory.

const ordersTable = "CREATE TABLE t (mo VARCHAR(20) PRIMARY KEY, family VARCHAR(40), so VARCHAR(20), qty BIGINT, note VARCHAR(400))"

func orders(count int) (rows [][]any, objects []string) {
	notes := []any{nil, "急件 🙂", `it's "late"`, "50% off", `back\slash`, strings.Repeat("lorem ipsum ", 25)}
	for n := range count {
		row := []any{fmt.Sprintf("MO%08d", n*7919%10_000_019), "Falcon", fmt.Sprintf("%010d", n), int64(1<<53 + n), notes[n%len(notes)]}
		object, _ := json.Marshal(map[string]any{"mo": row[0], "family": row[1], "so": row[2], "qty": row[3], "note": row[4]})
		rows, objects = append(rows, row), append(objects, string(object))
	}
	return rows, objects
}

// A cost is what this process has spent, which leaves out a server's work.
type cost struct {
	wall, cpu   time.Duration
	allocations uint64
}

var started = time.Now()

func spent() cost {
	var usage syscall.Rusage
	var memory runtime.MemStats
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	runtime.ReadMemStats(&memory)
	return cost{time.Since(started), time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory.Mallocs}
}

func (c *cost) addSince(before cost) {
	now := spent()
	c.wall, c.cpu, c.allocations = c.wall+now.wall-before.wall, c.cpu+now.cpu-before.cpu, c.allocations+now.allocations-before.allocations
}

// metered is the cost of the calls below, without that of the test kit around them.
var metered cost

type meteredPutRecord struct{ weirsql.PutDatabaseRecord }

func (p *meteredPutRecord) Send(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	defer metered.addSince(spent())
	return p.PutDatabaseRecord.Send(ctx, tx, files)
}

type meteredPutSQL struct{ weirsql.PutSQL }

func (p *meteredPutSQL) Send(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	defer metered.addSince(spent())
	return p.PutSQL.Send(ctx, tx, files)
}

var converted int

type meteredConvert struct{ weirsql.ConvertJSONToSQL }

func (p *meteredConvert) Process(ctx context.Context, _ *sdk.Tx, files []*sdk.File) error {
	defer metered.addSince(spent())
	for _, f := range files {
		to, err := p.Transform(ctx, f)
		if err != nil {
			return err
		}
		f.Route(to)
		converted++
	}
	return nil
}

func measure(b *testing.B, r *sdktest.Runner) {
	metered = cost{}
	runtime.GC()
	r.Run(sdktest.CrashBeforeCommit) // so that no checkpoint and no other step runs meanwhile
	b.ReportMetric(float64(metered.wall)/float64(b.N), "ns/op")
	b.ReportMetric(float64(metered.cpu)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(float64(metered.allocations)/float64(b.N), "mallocs/op")
}

// compare reports the rate beside that of database/sql, sending rows that are already parsed in prepared statements.
func compare(b *testing.B, d *db, rows [][]any) {
	d.want("SELECT count(*) FROM t", fmt.Sprint(len(rows)))
	d.exec("DROP TABLE t", ordersTable)
	var plain cost
	before := spent()
	for batch := range slices.Chunk(rows, 1000) {
		marks := lines(len(batch), func(n int) string {
			if d.kind == postgres {
				return fmt.Sprintf(",($%d,$%d,$%d,$%d,$%d)", 5*n-4, 5*n-3, 5*n-2, 5*n-1, 5*n)
			}
			return ",(?,?,?,?,?)"
		})
		if _, err := d.handle.Exec("INSERT INTO t VALUES "+marks[1:], slices.Concat(batch...)...); err != nil {
			b.Fatal(err)
		}
	}
	plain.addSince(before)
	b.ReportMetric(float64(plain.wall)/float64(metered.wall), "x-driver-rate")
}

func BenchmarkPutDatabaseRecord(b *testing.B) {
	for _, name := range []string{"mariadb/UPSERT", "postgres/INSERT", "postgres/UPSERT", "sqlite/UPSERT"} {
		b.Run(name, func(b *testing.B) {
			kind, verb, _ := strings.Cut(name, "/")
			d := open(b, kind)
			d.exec(ordersTable)
			rows, objects := orders(b.N)
			r := sdktest.Start(b, sdk.Sink[meteredPutRecord](), d.recordProps(verb))
			for batch := range slices.Chunk(objects, 1000) {
				r.Put(strings.Join(batch, "\n"))
			}
			measure(b, r)
			compare(b, d, rows)
		})
	}
}

func BenchmarkConvertJSONToSQL(b *testing.B) {
	d := open(b, sqlite)
	d.exec(ordersTable)
	_, objects := orders(b.N)
	r := sdktest.Start(b, sdk.Processor[meteredConvert](), d.sqlProps(props{"Statement Type": "INSERT", "Table Name": "t"}))
	for _, object := range objects {
		r.Put(object)
	}
	converted = 0
	measure(b, r)
	equal(b, converted, b.N)
}

func BenchmarkPutSQL(b *testing.B) {
	for _, kind := range []string{mariadb, postgres} {
		b.Run(kind, func(b *testing.B) {
			d := open(b, kind)
			d.exec(ordersTable)
			rows, objects := orders(b.N)
			converter := d.convert("INSERT")
			for _, object := range objects {
				converter.Put(object)
			}
			measure(b, sdktest.Start(b, sdk.Sink[meteredPutSQL](), d.sqlProps()).PutFile(converter.Run().Files("sql")...))
			compare(b, d, rows)
		})
	}
}
