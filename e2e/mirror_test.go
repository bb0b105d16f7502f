package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/testserver"
)

const (
	orderColumns = "id, customer, sku, quantity"
	ordersTable  = `CREATE TABLE orders (id BIGINT PRIMARY KEY, customer VARCHAR(80), sku VARCHAR(20), quantity INT,
		source VARCHAR(20), message TEXT)`
	orderSchema = `{"type": "record", "name": "order", "fields": [{"name": "id", "type": "long"},` +
		`{"name": "customer", "type": "string"}, {"name": "sku", "type": "string"}, {"name": "quantity", "type": "int"}]}`
	jsonReader = "json: {type: JsonTreeReader}"
)

type order struct {
	ID       int64  `json:"id" avro:"id"`
	Customer string `json:"customer" avro:"customer"`
	SKU      string `json:"sku" avro:"sku"`
	Quantity int32  `json:"quantity" avro:"quantity"`
}

// orders returns inserts and updates. Their quantities count up from first, so each version of a row is different.
func orders(first, count, keys int) (all []order) {
	random := rand.New(rand.NewPCG(uint64(first), 1))
	customers := []string{"Zoë", "河流 🙂", `O'Neil "Jr"`, `back\slash`, "$1 ? -- 50%", "INSERT"}
	for n := first; n < first+count; n++ {
		all = append(all, order{
			ID: 1<<53 + int64(random.IntN(keys)), Customer: customers[random.IntN(len(customers))],
			SKU: fmt.Sprintf("%06d", 1+random.IntN(9999)), Quantity: int32(n),
		})
	}
	return all
}

func (o order) row() string { return fmt.Sprintf("%d|%s|%s|%d", o.ID, o.Customer, o.SKU, o.Quantity) }

func (o order) nineStepRow() string {
	message, _ := json.Marshal(o)
	o.SKU = strings.TrimLeft(o.SKU, "0")
	return o.row() + "|shop|" + string(message)
}

func latest(sent []order, row func(order) string) (rows []string) {
	last := map[int64]order{}
	for _, o := range sent {
		last[o.ID] = o
	}
	for _, o := range last {
		rows = append(rows, row(o))
	}
	return rows
}

func (s *site) publishOrders(all []order, encode func(any) ([]byte, error)) []*kgo.Record {
	s.Helper()
	var messages []*kgo.Record
	for _, o := range all {
		value, err := encode(&o)
		s.must(err)
		messages = append(messages, kgo.KeySliceRecord(strconv.AppendInt(nil, o.ID, 10), value))
	}
	s.publish(messages...)
	return messages
}

func avroReader(schema string) string {
	return "json: {type: AvroReader, properties: {Schema Access Strategy: schema-text-property, Schema Text: '" + schema + "'}}"
}

func encodeAvro(o any) ([]byte, error) { return parsedOrderSchema.Encode(o) }

var parsedOrderSchema = avro.MustParse(orderSchema)

func TestTwoStepsMirrorATopicAcrossRuns(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, _ string, open openDatabase) {
		s := newSite(t, open, ordersTable, example(t, "kafka-to-table"))
		var sent []order
		for range 2 {
			more := orders(len(sent), 5000, 700)
			s.publishOrders(more, json.Marshal)
			sent = append(sent, more...)
			s.runFlow(0)
			s.wantRows("SELECT "+orderColumns+" FROM orders", latest(sent, order.row)...)
		}

		s.exec("DELETE FROM orders")
		s.runFlow(0)
		s.wantRows("SELECT id FROM orders")
	})
}

func TestNineStepsKeepTheLastVersionOfEachRow(t *testing.T) {
	t.Parallel()
	for format, c := range map[string]struct {
		reader string
		encode func(any) ([]byte, error)
	}{
		"json": {jsonReader, json.Marshal},
		"avro": {avroReader(orderSchema), encodeAvro},
	} {
		for name, open := range map[string]openDatabase{"mariadb": testserver.MariaDB, "sqlite": testserver.SQLite} {
			t.Run(format+"/"+name, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, open, ordersTable, example(t, "nine-steps", jsonReader, c.reader, `Database User: "#{user}"`, ""))
				var sent []order
				for range 2 {
					more := orders(len(sent), 5000, 300)
					s.publishOrders(more, c.encode)
					sent = append(sent, more...)
					s.runFlow(0)
					s.wantRows("SELECT * FROM orders", latest(sent, order.nineStepRow)...)
				}
			})
		}
	}
}

func TestABadMessageIsKeptWithItsOriginAndCanBeRetried(t *testing.T) {
	t.Parallel()
	s := newSite(t, testserver.Postgres, ordersTable, example(t, "kafka-to-table"))
	good, long := orders(0, 200, 1000), order{ID: 1, Customer: "Ann", SKU: strings.Repeat("9", 21), Quantity: 1}
	s.publishOrders(good[:100], json.Marshal)
	cut := kgo.KeyStringRecord("cut", `{"id": 2, "customer": `)
	s.publish(cut)
	refused := s.publishOrders([]order{long}, json.Marshal)[0]
	s.publishOrders(good[100:], json.Marshal)

	s.runFlow(3)
	s.wantRows("SELECT "+orderColumns+" FROM orders", latest(good, order.row)...)
	entries := s.errorQueue()
	if len(entries) != 2 {
		t.Fatalf("the error queue holds %+v, want 2 entries", entries)
	}
	for _, entry := range entries {
		message := map[string]*kgo.Record{"consume": cut, "store": refused}[entry.Step]
		if o := entry.Origin; o == nil || o.Stream != s.topic || o.Partition != message.Partition || o.Offset != message.Offset {
			t.Errorf("the entry of %s has origin %+v, want partition %d, offset %d", entry.Step, o, message.Partition, message.Offset)
		}
		if shown := s.start("errors", "show", entry.ID).wantExit(0).stdout.String(); !strings.Contains(shown, string(message.Value)) {
			t.Errorf("the entry of %s lacks its message:\n%s", entry.Step, shown)
		}
		if entry.Step == "store" && !strings.Contains(entry.Reason, "sku") {
			t.Errorf("the reason %q does not name the column", entry.Reason)
		}
	}

	s.exec("ALTER TABLE orders ALTER COLUMN sku TYPE VARCHAR(40)")
	s.start("errors", "retry", "--step", "store").wantExit(0)
	s.runFlow(3)
	s.wantRows("SELECT id, customer, sku::text, quantity FROM orders", latest(append(good, long), order.row)...)
	if entries := s.errorQueue(); len(entries) != 1 || entries[0].Step != "consume" {
		t.Errorf("the error queue holds %+v, want only the cut message", entries)
	}
}
