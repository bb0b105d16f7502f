package connectortest_test

import (
	"database/sql"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/cdc"
	weirsql "github.com/weirflow/weir/internal/components/sql"
	"github.com/weirflow/weir/internal/components/sqlread"
	"github.com/weirflow/weir/internal/components/tables"
	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// A table is the empty table t at a MariaDB that can be stopped.
type table struct {
	db     *sql.DB
	pool   any
	server connectortest.Server
}

func newTable(t *testing.T, server *testserver.Private) table {
	address, db := server.Database(t)
	_, err := db.Exec("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, item VARCHAR(9))")
	must(t, err)
	return table{
		db: db, pool: sdktest.Service(sdk.Service[weirsql.DBCPConnectionPool](), props{"Database Connection URL": address}),
		server: connectortest.Switch{Off: server.Stop, On: func() { server.Start() }},
	}
}

func TestDatabaseSources(t *testing.T) {
	testserver.Slow(t)
	const pool = "Database Connection Pooling Service"
	cursor := props{"Table Name": "t", "Maximum-value Columns": "id"}
	for name, c := range map[string]struct {
		component sdk.Component
		settings  []sdktest.Setting
		delivery  connectortest.Delivery
	}{
		"CaptureChangeMySQL":       {sdk.Source[cdc.CaptureChangeMySQL](), settings(props{"Output Format": "changes", "Snapshot": "initial"}), connectortest.ExactlyOnce},
		"ReadTables":               {sdk.Source[tables.ReadTables](), settings(props{"Cursor": "id", "Poll Interval": "100 ms"}), connectortest.ExactlyOnce},
		"QueryDatabaseTable":       {sdk.Source[sqlread.QueryDatabaseTable](), settings(cursor), connectortest.ExactlyOnce},
		"QueryDatabaseTableRecord": {sdk.Source[sqlread.QueryDatabaseTableRecord](), settings(cursor, props{"Record Writer": jsonWriter}), connectortest.ExactlyOnce},
		"ExecuteSQLRecord": {
			sdk.Source[sqlread.ExecuteSQLRecord](), settings(props{"SQL Query": "SELECT * FROM t ORDER BY id", "Record Writer": jsonWriter}, sdktest.Every(100*time.Millisecond)), connectortest.Rereads,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testserver.PrivateMariaDB(t)
			connectortest.Sources(t, func(t *testing.T) connectortest.Source {
				table := newTable(t, server)
				return connectortest.Source{
					Component: c.component, Settings: append(c.settings, props{pool: table.pool}), Delivery: c.delivery, Server: table.server,
					Produce: func(item string) error {
						_, err := table.db.Exec("INSERT INTO t (item) VALUES (?)", item)
						return err
					},
				}
			})
		})
	}
}

func TestDatabaseSinks(t *testing.T) {
	testserver.Slow(t)
	insert := func(item string) sdktest.File {
		return sdktest.File{Content: "INSERT INTO t (item) VALUES ('" + item + "')"}
	}
	for name, c := range map[string]struct {
		component sdk.Component
		pool      string
		settings  props
		file      func(item string) sdktest.File
	}{
		"PutDatabaseRecord": {
			sdk.Sink[weirsql.PutDatabaseRecord](), "Database Connection Pooling Service",
			props{"Record Reader": jsonReader, "Statement Type": "INSERT", "Table Name": "t"}, asRecord,
		},
		"PutSQL": {sdk.Sink[weirsql.PutSQL](), "JDBC Connection Pool", props{}, insert},
	} {
		for _, delivery := range []string{"at-least-once", "exactly-once"} {
			t.Run(name+" "+delivery, func(t *testing.T) {
				t.Parallel()
				server := testserver.PrivateMariaDB(t)
				connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
					table := newTable(t, server)
					return connectortest.Sink{
						Component: c.component, Settings: settings(c.settings, props{c.pool: table.pool, "Delivery": delivery}),
						Good: c.file, Bad: c.file("far too long"), Idempotent: delivery == "exactly-once", Server: table.server,
						ByRecord: name == "PutDatabaseRecord",
						Stored: func() []string {
							var items string
							must(t, table.db.QueryRow("SELECT group_concat(item ORDER BY id) FROM t").Scan(&items))
							return strings.Split(items, ",")
						},
					}
				})
			})
		}
	}
}
