package e2e

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/testserver"
)

// withMapping returns the edits that put a step before the sink, which brings records into a schema.
func withMapping(schema string) []string {
	return []string{
		"services:\n", "services:\n  mapped: {type: JsonTreeReader, properties: " +
			"{Schema Access Strategy: schema-text-property, Schema Text: '" + schema + "'}}\n",
		"routes: {success: store}", "routes: {success: map}\n" +
			"  map: {type: ConvertRecord, properties: {Record Reader: mapped, Record Writer: json-out}, routes: {success: store}}",
	}
}

func TestK1ATombstonePassesARenameStep(t *testing.T) {
	const renaming = `{"type": "record", "name": "r", "fields": [{"name": "id", "type": "long"},` +
		`{"name": "amount", "type": "int", "aliases": ["n"]}]}`
	onEachDatabase(t, func(t *testing.T, _ string, open openDatabase) {
		for deletes, want := range map[string][]string{"true": {"8|2"}, "false": {"7|1", "8|2"}} {
			s := newSite(t, open, "CREATE TABLE orders (id BIGINT PRIMARY KEY, amount INT)", example(t, "kafka-to-table",
				append(withMapping(renaming), "Statement Type: UPSERT", "Statement Type: UPSERT\n      Delete On Tombstone: "+deletes)...))
			s.publish(
				kgo.KeyStringRecord("7", `{"id": 7, "n": 1}`), kgo.KeyStringRecord("8", `{"id": 8, "n": 2}`),
				&kgo.Record{Key: []byte("7")}, &kgo.Record{Key: []byte("8"), Value: []byte{}},
			)
			s.runFlow(0)
			status := s.start("status", "--json").wantExit(0).stdout.String()
			s.wantRows("SELECT * FROM orders", want...)
			if counted := strings.Contains(status, `"tombstones skipped":1`); counted != (deletes == "false") {
				t.Errorf("with deletes %s the status is %s", deletes, status)
			}
		}
	})
}

func TestK5AvroLogicalTypesReachTheTableAsValues(t *testing.T) {
	t.Parallel()
	const schema = `{"type": "record", "name": "r", "fields": [{"name": "id", "type": "long"},` +
		`{"name": "amount", "type": ["null", {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}]},` +
		`{"name": "seen", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}]}]}`
	// Id 1, then each union's second branch. Avro's long is Go's varint.
	message := binary.AppendVarint([]byte{2, 2, 4, 0xFB, 0x2E, 2}, 1700000000123456)
	flows := map[string][]string{
		"as Avro": {jsonReader, avroReader(schema), "json-out: {type: JsonRecordSetWriter}",
			"json-out: {type: AvroRecordSetWriter}\n  stored: {type: AvroReader}", "      Record Reader: json", "      Record Reader: stored"},
		"as JSON": {jsonReader, avroReader(schema) + "\n  stored: {type: JsonTreeReader}", "      Record Reader: json", "      Record Reader: stored"},
	}
	for carried, edits := range flows {
		for name, c := range map[string]struct {
			open       openDatabase
			seen, read string
		}{
			"mariadb":  {testserver.MariaDB, "DATETIME(6)", "seen"},
			"postgres": {testserver.Postgres, "TIMESTAMPTZ", "(seen AT TIME ZONE 'UTC')::text"},
		} {
			t.Run(carried+"/"+name, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, c.open, "CREATE TABLE orders (id BIGINT PRIMARY KEY, amount DECIMAL(9,2), seen "+c.seen+")",
					example(t, "kafka-to-table", edits...))
				s.environment = []string{"TZ=Asia/Shanghai"}
				s.publish(kgo.SliceRecord(message))
				s.runFlow(0)
				s.wantRows("SELECT amount, "+c.read+" FROM orders", "-12.34|2023-11-14 22:13:20.123456")
			})
		}
	}
}

func TestS12EveryDigitSurvivesAMappingStep(t *testing.T) {
	t.Parallel()
	const schema = `{"type": "record", "name": "r", "fields": [{"name": "id", "type": "long"}, {"name": "amount", ` +
		`"aliases": ["amt"], "type": {"type": "bytes", "logicalType": "decimal", "precision": 19, "scale": 2}}]}`
	for name, open := range map[string]openDatabase{"mariadb": testserver.MariaDB, "postgres": testserver.Postgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, open, "CREATE TABLE orders (id BIGINT PRIMARY KEY, amount DECIMAL(19,2))",
				example(t, "kafka-to-table", withMapping(schema)...))
			s.publish(kgo.StringRecord(`{"id":9007199254740993,"amt":12345678901234567.89}`))
			s.runFlow(0)
			s.wantRows("SELECT * FROM orders", "9007199254740993|12345678901234567.89")
		})
	}
}

func TestS13TheMachinesZoneChangesNoValue(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		open          openDatabase
		columns, read string
	}{
		"mariadb":  {testserver.MariaDB, "wall DATETIME(6), moment DATETIME", "day, wall, moment"},
		"postgres": {testserver.Postgres, "wall TIMESTAMP, moment TIMESTAMPTZ", "day::text, wall::text, (moment AT TIME ZONE 'UTC')::text"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, c.open, "CREATE TABLE orders (id INT PRIMARY KEY, day DATE, "+c.columns+")", example(t, "kafka-to-table"))
			for _, zone := range []string{"UTC", "America/New_York", "Asia/Shanghai"} {
				s.environment = []string{"TZ=" + zone}
				s.exec("DELETE FROM orders")
				s.publish(kgo.StringRecord(`{"id": 1, "day": "2024-03-01", "wall": "2024-03-10 02:30:00.123456", "moment": "2024-03-01T00:30:00+08:00"}`))
				s.runFlow(0)
				s.wantRows("SELECT "+c.read+" FROM orders", "2024-03-01|2024-03-10 02:30:00.123456|2024-02-29 16:30:00")
			}
		})
	}
}
