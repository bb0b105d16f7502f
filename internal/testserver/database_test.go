package testserver

import (
	"database/sql"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
)

func queryText(t *testing.T, db *sql.DB, query string, args ...any) string {
	t.Helper()
	var text string
	must(t, query, db.QueryRowContext(t.Context(), query, args...).Scan(&text))
	return text
}

func parseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(text)
	must(t, "parse", err)
	return parsed
}

// connect opens a URL as Weir would, apart from the test's own handle.
func connect(t *testing.T, databaseURL string) *sql.DB {
	t.Helper()
	if path, ok := strings.CutPrefix(databaseURL, "sqlite:"); ok {
		return open(t, "sqlite", path)
	}
	at := parseURL(t, databaseURL)
	if at.Scheme == "postgres" {
		return open(t, "pgx", databaseURL)
	}
	return open(t, "mysql", at.User.String()+"@tcp("+at.Host+")"+at.Path)
}

type scratch func(testing.TB) (string, *sql.DB)

func TestURLAndHandleReachOneDatabase(t *testing.T) {
	for name, create := range map[string]scratch{"MariaDB": MariaDB, "Postgres": Postgres, "SQLite": SQLite} {
		t.Run(name, func(t *testing.T) {
			databaseURL, db := create(t)
			execute(t, db, "CREATE TABLE notes (note TEXT); INSERT INTO notes VALUES ('急件 🙂')")
			if got := queryText(t, connect(t, databaseURL), "SELECT note FROM notes"); got != "急件 🙂" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestDatabaseIsDroppedDespiteAnOpenTransaction(t *testing.T) {
	for name, c := range map[string]struct {
		create scratch
		count  string
	}{
		"MariaDB":  {MariaDB, "SELECT count(*) FROM information_schema.schemata WHERE schema_name = ?"},
		"Postgres": {Postgres, "SELECT count(*) FROM pg_database WHERE datname = $1"},
	} {
		t.Run(name, func(t *testing.T) {
			_, observer := c.create(t)
			outerContext, database := t.Context(), ""
			t.Run("use", func(t *testing.T) {
				databaseURL, db := c.create(t)
				database = parseURL(t, databaseURL).Path[1:]
				execute(t, db, "CREATE TABLE numbers (n INT)")
				tx, err := db.BeginTx(outerContext, nil)
				must(t, "begin", err)
				_, err = tx.Exec("INSERT INTO numbers VALUES (1)")
				must(t, "insert", err)
			})
			if queryText(t, observer, c.count, database) != "0" {
				t.Errorf("%s is still there", database)
			}
		})
	}
}

func TestCommitOfUnknownOutcome(t *testing.T) {
	for commit, create := range map[string]scratch{"COMMIT": MariaDB, "commit": Postgres} {
		t.Run(commit, func(t *testing.T) {
			databaseURL, db := create(t)
			execute(t, db, "CREATE TABLE numbers (n INT)")
			through, proxy := ProxyDatabase(t, databaseURL)
			tx, err := connect(t, through).Begin()
			must(t, "begin", err)
			dropped := proxy.DropReplyAfter(commit)
			_, err = tx.Exec("INSERT INTO numbers VALUES (1)")
			must(t, "insert", err)
			if tx.Commit() == nil {
				t.Fatal("the client saw the reply")
			}
			<-dropped
			if got := queryText(t, db, "SELECT count(*) FROM numbers"); got != "1" {
				t.Errorf("got %s rows, want the committed one", got)
			}
		})
	}
}

func TestMariaDBHasARowBinlog(t *testing.T) {
	_, db := MariaDB(t)
	const query = "SELECT concat_ws(' ', @@log_bin + 0, @@binlog_format, @@character_set_server, @@innodb_flush_log_at_trx_commit)"
	if got, want := queryText(t, db, query), "1 ROW utf8mb4 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDatabasesOfferVerifiedTLS(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "localhost"} {
		t.Run("MariaDB at "+host, func(t *testing.T) {
			at := serverURL(t, "WEIR_TEST_MARIADB", "mariadb")
			must(t, "register", mysql.RegisterTLSConfig("test-ca", Certs(t).ClientTLS(t)))
			db := open(t, "mysql", at.User.String()+"@tcp("+net.JoinHostPort(host, at.Port())+")/?tls=test-ca")
			if queryText(t, db, "SELECT variable_value FROM information_schema.session_status WHERE variable_name = 'Ssl_cipher'") == "" {
				t.Error("the connection is not encrypted")
			}
		})
		t.Run("Postgres at "+host, func(t *testing.T) {
			at := serverURL(t, "WEIR_TEST_POSTGRES", "postgres")
			at.Host = net.JoinHostPort(host, at.Port())
			at.RawQuery = url.Values{"sslmode": {"verify-full"}, "sslrootcert": {Certs(t).CA}}.Encode()
			if queryText(t, open(t, "pgx", at.String()), "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()") != "true" {
				t.Error("the connection is not encrypted")
			}
		})
	}
}
