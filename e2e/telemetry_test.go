package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/testserver"
)

const (
	readingsTables = `CREATE TABLE pump_readings (device TEXT, seq BIGINT, rpm INT CHECK (rpm >= 0), celsius NUMERIC(6,2), arrival SERIAL);
		CREATE TABLE truck_readings (LIKE pump_readings INCLUDING ALL);
		CREATE VIEW readings AS SELECT 'pump' AS kind, * FROM pump_readings UNION ALL SELECT 'truck', * FROM truck_readings`
	readingColumns = "kind, device, seq, rpm, celsius"
	binSize        = 20
)

var devices = []string{"pump.m1-0001", "pump.m2-0002", "truck.m1-0003", "truck.m2-0004"}

// fleet is a site with the telemetry example. Its bins close when they are full, and never by age.
type fleet struct {
	*site
	sent int
	want []string
}

func newFleet(t *testing.T, delivery string) *fleet {
	return &fleet{site: newSite(t, testserver.Postgres, readingsTables, example(t, "telemetry",
		"Minimum Number of Entries: 200", fmt.Sprintf("Minimum Number of Entries: %d\n      Maximum Number of Entries: %[1]d", binSize),
		"Max Bin Age: 2 sec", "Max Bin Age: 1 hour",
		"Statement Type: INSERT", "Statement Type: INSERT\n      Delivery: "+delivery))}
}

// report sends readings from each device, whose fields vary, and notes the rows that they must become.
func (f *fleet) report(each int) {
	var messages []*kgo.Record
	for range each {
		f.sent++
		for _, device := range devices {
			kind, _, _ := strings.Cut(device, ".")
			rpm, celsius := f.sent, "21.50"
			if strings.Contains(device, "m2") {
				rpm, celsius = 2*f.sent, "NULL"
			}
			messages = append(messages, kgo.KeyStringRecord(device,
				fmt.Sprintf(`{"s%d": 0, "device": %q, "seq": %d, "A": %[3]d, "B": %d, "T1": 21.5}`, f.sent%7, device, f.sent, 2*f.sent)))
			f.want = append(f.want, fmt.Sprintf("%s|%s|%d|%d|%s", kind, device, f.sent, rpm, celsius))
		}
	}
	f.publish(messages...)
}

// killWithOpenBins kills the flow each time it has written more, with readings that cannot fill a bin among those sent.
func (f *fleet) killWithOpenBins(kills, binsPerKill int) {
	for range kills {
		f.report(binsPerKill*binSize + 1)
		written := func() string { return f.rows("SELECT count(*) FROM readings")[0] }
		before, weir := written(), f.startFlow()
		weir.await("it wrote a row", func() bool { return written() != before })
		weir.kill()
	}
}

func loadThroughKills(t *testing.T, kills, binsPerKill int) {
	t.Parallel()
	for delivery, rows := range map[string]string{"at-least-once": "SELECT DISTINCT ", "exactly-once": "SELECT "} {
		t.Run(delivery, func(t *testing.T) {
			t.Parallel()
			f := newFleet(t, delivery)
			f.killWithOpenBins(kills, binsPerKill)
			f.runFlow(0)
			f.wantRows(rows+readingColumns+" FROM readings", f.want...)
			f.wantRows(`SELECT device, seq FROM (
				SELECT device, seq, min(arrival) < lag(min(arrival)) OVER (PARTITION BY device ORDER BY seq) AS overtook
				FROM readings GROUP BY device, seq) AS firsts WHERE overtook`)
		})
	}
}

func TestTelemetryLoadsEveryReadingInOrderThroughKills(t *testing.T) { loadThroughKills(t, 2, 10) }

func TestTelemetryLoadsEveryReadingInOrderThroughManyKills(t *testing.T) {
	testserver.Slow(t)
	loadThroughKills(t, 10, 200)
}

func TestARejectedReadingNamesItsOwnMessage(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "exactly-once")
	rejecters := map[*kgo.Record]string{}
	for i, bad := range []struct{ step, fields string }{
		{"normalise", `"A": "stalled", "B": "stalled"}`}, {"normalise", `"A": oops}`}, {"store", `"A": -1, "B": -1}`},
	} {
		f.report(2)
		for _, device := range []string{devices[0], devices[1+i]} {
			message := kgo.KeyStringRecord(device, fmt.Sprintf(`{"device": %q, "seq": 0, %s`, device, bad.fields))
			f.publish(message)
			rejecters[message] = bad.step
		}
	}
	f.report(2)
	f.runFlow(3)
	f.wantRows("SELECT "+readingColumns+" FROM readings", f.want...)

	got := map[string]string{}
	for _, entry := range f.errorQueue() {
		if entry.Origin == nil {
			t.Fatalf("an entry has no origin: %+v", entry)
		}
		got[fmt.Sprint(entry.Origin.Key, entry.Origin.Partition, entry.Origin.Offset)] += entry.Step
	}
	for message, step := range rejecters {
		if place := fmt.Sprint(string(message.Key), message.Partition, message.Offset); got[place] != step || len(got) != len(rejecters) {
			t.Errorf("%s should have rejected %s; the error queue has %v", step, place, got)
		}
	}
}
