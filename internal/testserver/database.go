package testserver

import (
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver
	_ "modernc.org/sqlite"             // the "sqlite" driver
)

// MariaDB creates a scratch database, and drops it at clean-up. It returns the URL for Weir and a handle for
// the test, which takes several statements in one Exec.
func MariaDB(t testing.TB) (string, *sql.DB) {
	t.Helper()
	return scratchMySQL(t, serverURL(t, "WEIR_TEST_MARIADB", "mariadb"))
}

// HasMySQL tells whether MySQL itself runs. It is outside the default set of servers.
func HasMySQL() bool { return os.Getenv("WEIR_TEST_MYSQL") != "" }

// MySQL is like MariaDB.
func MySQL(t testing.TB) (string, *sql.DB) {
	t.Helper()
	return scratchMySQL(t, serverURL(t, "WEIR_TEST_MYSQL", "mysql"))
}

func scratchMySQL(t testing.TB, server *url.URL) (string, *sql.DB) {
	t.Helper()
	name := uniqueName()
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User = "tcp", server.Host, server.User.Username()
	config.Passwd, _ = server.User.Password()
	config.MultiStatements = true

	admin := open(t, "mysql", config.FormatDSN())
	execute(t, admin, "CREATE DATABASE "+name+" CHARACTER SET utf8mb4")
	t.Cleanup(func() {
		// A transaction that the test left open would block the DROP.
		must(t, "end the connections to "+name, killConnections(admin, name))
		execute(t, admin, "DROP DATABASE IF EXISTS "+name)
	})
	config.DBName, server.Path = name, "/"+name
	return server.String(), open(t, "mysql", config.FormatDSN())
}

func killConnections(admin *sql.DB, database string) error {
	ctx, cancel := adminContext()
	defer cancel()
	rows, err := admin.QueryContext(ctx, "SELECT id FROM information_schema.processlist WHERE db = ?", database)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return err
		}
		_, _ = admin.ExecContext(ctx, "KILL "+id) // It may have left since it was listed.
	}
	return rows.Err()
}

// Postgres creates a scratch database, and drops it at clean-up. It returns the URL for Weir and a handle for
// the test.
func Postgres(t testing.TB) (string, *sql.DB) {
	t.Helper()
	server, name := serverURL(t, "WEIR_TEST_POSTGRES", "postgres"), uniqueName()
	admin := open(t, "pgx", server.String())
	execute(t, admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { execute(t, admin, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	server.Path = "/" + name
	return server.String(), open(t, "pgx", server.String())
}

// SQLite creates a scratch database in a temporary folder. It returns the URL for Weir and a handle for the
// test, which waits while Weir holds a lock.
func SQLite(t testing.TB) (string, *sql.DB) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scratch.db")
	source := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(30000)"}
	return "sqlite:" + path, open(t, "sqlite", source.String())
}

// ProxyDatabase puts a proxy before a MariaDB or Postgres URL, and returns the URL that goes through it. That
// URL turns PostgreSQL's TLS off, so that DropReplyAfter can see the statements.
func ProxyDatabase(t testing.TB, databaseURL string) (string, *Proxy) {
	t.Helper()
	through, err := url.Parse(databaseURL)
	must(t, "parse the database URL", err)
	proxy := NewProxy(t, through.Host)
	through.Host = proxy.Addr()
	if through.Scheme == "postgres" {
		options := through.Query()
		options.Set("sslmode", "disable")
		through.RawQuery = options.Encode()
	}
	return through.String(), proxy
}

func serverURL(t testing.TB, variable, service string) *url.URL {
	t.Helper()
	server, err := url.Parse(lookup(t, variable, service))
	must(t, "parse "+variable, err)
	return server
}

func open(t testing.TB, driver, source string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, source)
	must(t, "open a "+driver+" database", err)
	t.Cleanup(func() { _ = db.Close() })
	ctx, cancel := adminContext()
	defer cancel()
	must(t, "connect to a "+driver+" database", db.PingContext(ctx))
	return db
}

func execute(t testing.TB, db *sql.DB, statement string) {
	t.Helper()
	ctx, cancel := adminContext()
	defer cancel()
	_, err := db.ExecContext(ctx, statement)
	must(t, statement, err)
}
