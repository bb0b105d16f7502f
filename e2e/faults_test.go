package e2e

import (
	"encoding/json"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/weirflow/weir/internal/testserver"
)

const unkeyedTable = "CREATE TABLE orders (id BIGINT, customer VARCHAR(80), sku VARCHAR(20), quantity INT, source VARCHAR(20), message TEXT)"

func everyRow(sent []order, row func(order) string) (rows []string) {
	for _, o := range sent {
		rows = append(rows, row(o))
	}
	return rows
}

// killWhileWriting sends orders, and kills the flow each time it has written some more.
func (s *site) killWhileWriting(kills, ordersPerKill, keys int, progress func() string) (sent []order) {
	for range kills {
		more := orders(len(sent), ordersPerKill, keys)
		s.publishOrders(more, json.Marshal)
		sent = append(sent, more...)
		before, weir := progress(), s.startFlow()
		weir.await("it wrote a row", func() bool { return progress() != before })
		weir.kill()
	}
	return sent
}

func TestExactlyOnceWritesEachRowOnceThroughKills(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, _ string, open openDatabase) {
		for name, c := range map[string]struct {
			flow, columns string
			row           func(order) string
		}{
			"PutDatabaseRecord": {
				example(t, "kafka-to-table", "Statement Type: UPSERT", "Statement Type: INSERT\n      Delivery: exactly-once"),
				orderColumns, order.row,
			},
			"PutSQL": {
				example(t, "nine-steps", `Database User: "#{user}"`, "", "routes: {sql: to-replace}", "routes: {sql: store}",
					"properties: {JDBC Connection Pool: db}", "properties: {JDBC Connection Pool: db, Delivery: exactly-once}"),
				"*", order.nineStepRow,
			},
		} {
			t.Run(name, func(t *testing.T) {
				s := newSite(t, open, unkeyedTable, c.flow)
				sent := s.killWhileWriting(4, 12_000, 1000, func() string { return s.rows("SELECT count(*) FROM orders")[0] })
				s.runFlow(0)
				s.wantRows("SELECT "+c.columns+" FROM orders", everyRow(sent, c.row)...)
			})
		}
	})
}

func TestAnUpsertEndsAtTheLastVersionThroughKills(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, _ string, open openDatabase) {
		s := newSite(t, open, ordersTable, example(t, "kafka-to-table"))
		sent := s.killWhileWriting(3, 20_000, 5000, func() string { return s.rows("SELECT sum(quantity) FROM orders")[0] })
		s.runFlow(0)
		s.wantRows("SELECT "+orderColumns+" FROM orders", latest(sent, order.row)...)
	})
}

func TestQ3VersionsStayInOrderThroughAQueueOnDisk(t *testing.T) {
	t.Parallel()
	s := newSite(t, testserver.MariaDB, ordersTable, example(t, "nine-steps", `Database User: "#{user}"`, "",
		"routes: {success: store}", "routes: {success: {to: store, limit: 100000}}"))
	s.exec(`CREATE TRIGGER in_order BEFORE INSERT ON orders FOR EACH ROW
		IF NEW.quantity <> coalesce(@last, 0) + 1 THEN SIGNAL SQLSTATE '45000'; ELSE SET @last = NEW.quantity; END IF`)
	s.runFlow(0)
	sent := orders(1, 50_000, 1)
	s.publishOrders(sent, json.Marshal)

	s.start("pause", "store").wantExit(0)
	s.runFlow(1, "--memory", "4 MB")
	s.wantRows("SELECT id FROM orders")
	s.start("resume", "store").wantExit(0)
	s.runFlow(0, "--memory", "4 MB")
	s.wantRows("SELECT * FROM orders", sent[len(sent)-1].nineStepRow())
}

func TestADatabaseThatIsDownIsWaitedFor(t *testing.T) {
	t.Parallel()
	s := newSite(t, testserver.Postgres, unkeyedTable,
		example(t, "kafka-to-table", "Statement Type: UPSERT", "Statement Type: INSERT"))
	var proxy *testserver.Proxy
	s.url, proxy = testserver.ProxyDatabase(t, s.url)
	proxy.Refuse()
	sent := orders(0, 1000, 100)
	s.publishOrders(sent, json.Marshal)

	if log := s.runFlow(1, "--give-up", "1 sec").log(); !strings.Contains(log, "gave up") || !strings.Contains(log, proxy.Addr()) {
		t.Errorf("the run does not name the server that it gave up on:\n%s", log)
	}
	weir := s.startFlow()
	weir.await("it named the fault", func() bool { return strings.Contains(weir.log(), proxy.Addr()) })
	proxy.Resume()
	weir.await("it wrote the rows", func() bool { return s.count() >= len(sent) })
	s.must(weir.command.Process.Signal(syscall.SIGTERM))
	weir.wantExit(0)

	s.runFlow(0)
	s.wantRows("SELECT "+orderColumns+" FROM orders", everyRow(sent, order.row)...)
}

func TestAPasswordNeverPrints(t *testing.T) {
	t.Parallel()
	const password = "open-sesame-7"
	s := newSite(t, testserver.MariaDB, ordersTable, example(t, "kafka-to-table"))
	s.publishOrders(orders(0, 1, 1), json.Marshal)
	address, err := url.Parse(s.url)
	s.must(err)

	for _, inURL := range []bool{false, true} {
		address.User, s.environment = url.User("nobody"), []string{"DB_PASSWORD=" + password}
		if inURL {
			address.User, s.environment = url.UserPassword("nobody", password), nil
		}
		s.url = address.String()
		run := s.runFlow(1, "--give-up", "1 sec", "--log-level", "debug")
		status := s.start("status", "--json")
		<-status.ended
		if said := run.log() + run.stdout.String() + status.log() + status.stdout.String(); strings.Contains(said, password) ||
			!strings.Contains(said, "nobody") {
			t.Errorf("want the user named and the password hidden:\n%s", said)
		}
	}
}
