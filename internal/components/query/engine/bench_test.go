package engine

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

// BenchmarkQuery times FlowFiles of records with 60 fields, already read, beside the time that reading them takes.
func BenchmarkQuery(b *testing.B) {
	var fields []string
	for i := range 58 {
		fields = append(fields, fmt.Sprintf(`"measurement_%d":%d.25`, i, i))
	}
	for _, count := range []int{1, 1000} {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, `{"id":%d,"device":"truck-%d",%s}`+"\n", i, i%10, strings.Join(fields, ","))
		}
		all := parse(b, text.String())
		measure := func(name string, work func() error) {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := work(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/record")
			})
		}
		reader := formattest.Service[records.JsonTreeReader](b)
		measure("read", func() error { formattest.ReadAll(b, reader, text.String()); return nil })
		for _, c := range [][2]string{
			{"filter", "SELECT * FROM FLOWFILE WHERE measurement_40 > 12.5 AND device LIKE 'truck%'"},
			{"project", "SELECT id, device, measurement_3 * 1.8 + 32 AS f FROM FLOWFILE"},
			{"divide", "SELECT id, measurement_3 / 3.6 AS f FROM FLOWFILE"},
			{"extend", "SELECT *, UPPER(device) AS name FROM FLOWFILE"},
			{"group", "SELECT device, SUM(measurement_3) FROM FLOWFILE GROUP BY device"},
			{"sort", "SELECT * FROM FLOWFILE ORDER BY id DESC"},
		} {
			q, err := Compile(c[1], "FLOWFILE")
			if err != nil {
				b.Fatal(err)
			}
			pool := newPool(b)
			measure(c[0], func() error { return discard(b, pool, q, all) })
		}
	}
}

func discard(b *testing.B, pool *Pool, q *Query, all []record.Record) (err error) {
	if q.RowWise() {
		scanner, results := q.Scan(inputOf(all, true), noon), make([]record.Record, 1)
		for i := 0; i < len(all) && err == nil; i++ {
			_, err = scanner.Apply(results[:0], all[i])
		}
		return err
	}
	run, err := pool.Start(b.Context(), q, noon, inputOf(all, true))
	if err != nil {
		return err
	}
	defer run.Close()
	for _, r := range all {
		err = cmp.Or(err, run.Add(0, r))
	}
	_, finishErr := run.Finish()
	return cmp.Or(err, finishErr, run.Each(func(record.Record) error { return nil }))
}
