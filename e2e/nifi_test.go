package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/testserver"
)

const shopURL = "jdbc:mariadb://db.invalid:3306/shop"

func importNineSteps(t *testing.T) (*site, nifi.Report) {
	t.Parallel()
	s := newSite(t, testserver.MariaDB, ordersTable, "")
	shop := s.login()
	s.environment = []string{"SHOP_PASSWORD=" + shop.password}
	return s, s.importFlow("nine-steps.xml",
		"kafka.invalid:9092", s.brokers, "shop-orders", s.topic, shopURL, shop.jdbc, "User: nifi", "User: "+shop.user)
}

func TestNiFisNineStepsGoOnFromItsConsumerGroup(t *testing.T) {
	s, _ := importNineSteps(t)
	s.publishOrders(orders(0, 50, 1000), json.Marshal)
	s.consumeAsGroup("nifi-"+s.topic, 50)
	later := orders(50, 1000, 100)
	s.publishOrders(later, json.Marshal)
	s.runImported()
	s.wantRows("SELECT * FROM orders", latest(later, order.nineStepRow)...)
}

// consumeAsGroup reads and commits some messages, as NiFi did before the cut-over.
func (s *site) consumeAsGroup(group string, count int) {
	s.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(s.brokers), kgo.ConsumerGroup(group), kgo.ConsumeTopics(s.topic))
	s.must(err)
	defer client.Close()
	for count > 0 {
		fetches := client.PollFetches(s.Context())
		s.must(fetches.Err())
		count -= fetches.NumRecords()
	}
	s.must(client.CommitUncommittedOffsets(s.Context()))
}

func TestNiFisNineStepsStartAtCarriedOffsets(t *testing.T) {
	s, report := importNineSteps(t)
	var next [3]int64
	for _, message := range s.publishOrders(orders(0, 50, 1000), json.Marshal) {
		next[message.Partition] = max(next[message.Partition], message.Offset+1)
	}
	later := orders(50, 100, 20)
	s.publishOrders(later, json.Marshal)
	s.carryPosition(report, "CURRENT-OFFSET",
		"shop-orders/0=OFFSET", fmt.Sprintf("%[1]s/0=%[2]d,%[1]s/1=%[3]d,%[1]s/2=%[4]d", s.topic, next[0], next[1], next[2]))
	s.runImported()
	s.wantRows("SELECT * FROM orders", latest(later, order.nineStepRow)...)
}

func (s *site) fillPeople(target *site) {
	const table = "CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(40), balance DECIMAL(19,2), born DATE)"
	s.exec(table)
	target.exec(table)
	s.exec(`INSERT INTO people VALUES (1, 'Ann', 1, NULL), (2, 'Bo', 2, NULL),
		(3, 'Zoë O''Neil', 12345678901234567.89, '1969-12-31'), (4, NULL, NULL, NULL), (5, '007', -0.01, '2024-02-29')`)
}

const peopleAsText = "SELECT id, name, balance, born::text FROM people"

func lastPeople() []string {
	return []string{"3|Zoë O'Neil|12345678901234567.89|1969-12-31", "4|NULL|NULL|NULL", "5|007|-0.01|2024-02-29"}
}

func TestNiFisTableCopyGoesOnFromItsState(t *testing.T) {
	source, target, connections := fromMariaDB(t)
	source.fillPeople(target)
	report := source.importFlow("copy-table.json", append(connections, shopURL, source.login().jdbc)...)
	source.carryPosition(report, "people@!@id", "VALUE", "2")
	source.runImported()
	target.wantRows(peopleAsText, lastPeople()...)
}

func TestNiFisTableCopyRunsStraightFromItsFile(t *testing.T) {
	source, target, _ := fromMariaDB(t)
	source.fillPeople(target)
	from, to := source.login(), target.login()
	run := func() {
		source.start("run", nifiFile(t, "copy-table.json"), "--until-idle", "-p", "source.url="+from.jdbc, "-p", "source.user="+from.user,
			"-p", "target.url="+to.jdbc, "-p", "target.user="+to.user).wantExit(0)
	}
	run()
	target.wantRows(peopleAsText, append(lastPeople(), "1|Ann|1.00|NULL", "2|Bo|2.00|NULL")...)

	// As in NiFi, one bad row keeps out the whole of its FlowFile, which holds two.
	target.exec("DELETE FROM people; ALTER TABLE people ADD CHECK (id <> 7)")
	source.exec("INSERT INTO people (id) VALUES (6), (7), (8)")
	run()
	target.wantRows("SELECT id FROM people", "8")
}

func TestNiFisColumnCopyGoesOnFromItsState(t *testing.T) {
	source, target, connections := fromMariaDB(t)
	source.exec("CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(40), changed DATETIME(3) NOT NULL)")
	target.exec("CREATE TABLE members (member_no INT PRIMARY KEY, full_name VARCHAR(40), seen TIMESTAMP)")
	source.exec(`INSERT INTO people VALUES (1, 'Ann', '2024-03-01 07:00:00'), (2, 'Bo', '2024-03-01 08:00:00'),
		(3, 'Zoë O''Neil', '2024-03-01 08:00:00.001'), (4, '007', '2024-03-02 00:00:00')`)
	report := source.importFlow("copy-columns.json", append(connections, shopURL, source.login().jdbc)...)
	source.carryPosition(report, "people@!@changed", "VALUE", "2024-03-01 08:00:00.0") // as Java prints a Timestamp
	source.runImported()
	target.wantRows("SELECT member_no, full_name, seen::text FROM members", "3|Zoë O'Neil|2024-03-01 08:00:00.001", "4|007|2024-03-02 00:00:00")
}

// NiFi's state has the end of a commit's event or, in some versions, its start.
func TestNiFisBinlogChainGoesOnFromItsState(t *testing.T) {
	t.Parallel()
	for name, column := range map[string]int{"end of a commit": 4, "start of a commit": 1} {
		t.Run(name, func(t *testing.T) {
			source, target, connections := fromMariaDB(t)
			const people = "CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(40))"
			source.exec(people)
			target.exec(people)
			shop := source.login()
			report := source.importFlow("binlog-chain.json", append(connections, "db.invalid:3306", shop.host, "database: shop", "database: "+shop.database)...)

			commit := source.commitEvent("INSERT INTO people VALUES (9, 'NiFi has sent it')")
			source.exec(`INSERT INTO people VALUES (1, 'Ann'), (2, 'Bo'), (3, 'Li'); UPDATE people SET id = id + 1 WHERE id < 9 ORDER BY id DESC;
				DELETE FROM people WHERE id = 3; UPDATE people SET name = 'Zoë O''Neil' WHERE id = 2; INSERT INTO people VALUES (3, NULL)`)
			source.carryPosition(report, "binlog.position", "FILE", commit[0], "POSITION", commit[column])
			source.runImported()
			target.wantRows("SELECT * FROM people", "2|Zoë O'Neil", "3|NULL", "4|Li")
		})
	}
}

func TestNiFisBinlogChainGoesOnFromItsGTIDs(t *testing.T) {
	source, target, connections := fromMariaDB(t)
	const people = "CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(40))"
	source.exec(people)
	target.exec(people)
	exported, err := os.ReadFile(nifiFile(t, "binlog-chain.json"))
	source.must(err)
	byGTID := filepath.Join(source.folder, "by-gtid.json")
	source.must(os.WriteFile(byGTID, []byte(strings.Replace(string(exported), `use-gtid": "false"`, `use-gtid": "true"`, 1)), 0o600))
	shop := source.login()
	report := source.importFile(byGTID, append(connections, "db.invalid:3306", shop.host, "database: shop", "database: "+shop.database)...)

	source.exec("INSERT INTO people VALUES (9, 'NiFi has sent it')")
	sent := source.rows("SELECT @@gtid_binlog_pos")[0]
	source.exec("INSERT INTO people VALUES (1, 'Ann')")
	source.carryPosition(report, "binlog.gtidset", "GTIDS", sent)
	source.runImported()
	target.wantRows("SELECT * FROM people", "1|Ann")
}

// commitEvent runs a statement, and returns the row of SHOW BINLOG EVENTS for its commit. Other tests write to the log too.
func (s *site) commitEvent(statement string) []string {
	s.Helper()
	status := strings.Split(s.rows("SHOW MASTER STATUS")[0], "|")
	s.exec(statement)
	rows, err := s.db.Query(fmt.Sprintf("SHOW BINLOG EVENTS IN '%s' FROM %s", status[0], status[1]))
	s.must(err)
	defer rows.Close()
	for ours := false; rows.Next(); {
		e := make([]string, 6)
		s.must(rows.Scan(&e[0], &e[1], &e[2], &e[3], &e[4], &e[5]))
		if ours = ours || strings.Contains(e[5], s.login().database+".people"); ours && e[2] == "Xid" {
			return e
		}
	}
	s.must(rows.Err())
	s.Fatal("the log has no commit of the statement")
	return nil
}

func TestNiFisStateIsCarriedWhileAnotherGroupWaitsForItsScript(t *testing.T) {
	t.Parallel()
	s := &site{T: t, folder: t.TempDir()}
	s.must(os.Mkdir(filepath.Join(s.folder, "in"), 0o700))
	for name, millis := range map[string]int64{"sent.csv": 1709280000123, "new.csv": 1709280000124} {
		path := filepath.Join(s.folder, "in", name)
		s.must(os.WriteFile(path, nil, 0o600))
		s.must(os.Chtimes(path, time.Time{}, time.UnixMilli(millis)))
	}
	var report nifi.Report
	s.must(json.Unmarshal(s.start("import", nifiFile(t, "numbered-files.json"), "-o", "my flow.yaml", "--json").wantExit(3).stdout.Bytes(), &report))
	s.carryPosition(report, "processed.timestamp", "MILLISECONDS", "1709280000123")
	s.carryPosition(report, "the same name", "count=VALUE", "count=41", "filename=VALUE", "filename=the last")
	s.start("run", "my flow.yaml", "--group", "files", "--until-idle").wantExit(0)
	if written, _ := os.ReadDir(filepath.Join(s.folder, "out")); len(written) != 1 || written[0].Name() != "41 after the last" {
		t.Errorf("written: %v", written)
	}
}
