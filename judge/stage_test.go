package judge

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
)

// stage is the folder and the database that a trial works on. Both sides get the same ones, emptied in between.
type stage struct {
	folder string
	db     *database // nil unless the case names some
}

type database struct {
	*sql.DB
	name, url, driver, user string
	emptying                string
}

var databaseServers = map[string]func(*testing.T) *database{
	"mariadb": func(t *testing.T) *database {
		address, db := testserver.MariaDB(t)
		d := newDatabase(t, db, address, "mariadb", "org.mariadb.jdbc.Driver")
		d.emptying = fmt.Sprintf("DROP DATABASE %[1]s; CREATE DATABASE %[1]s CHARACTER SET utf8mb4; USE %[1]s", d.name)
		return d
	},
	"postgres": func(t *testing.T) *database {
		address, db := testserver.Postgres(t)
		d := newDatabase(t, db, address, "postgresql", "org.postgresql.Driver")
		d.emptying = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
		return d
	},
}

func newDatabase(t *testing.T, db *sql.DB, address, scheme, driver string) *database {
	server, err := url.Parse(address)
	must(t, err)
	db.SetMaxOpenConns(1) // USE holds for one connection
	return &database{
		DB: db, name: server.Path[1:], url: "jdbc:" + scheme + "://" + server.Host + server.Path,
		driver: driver, user: server.User.Username(),
	}
}

// names returns what a case can refer to as {{name}}.
func (s stage) names() map[string]string {
	names := map[string]string{"folder": s.folder, "url": "", "driver": "", "user": "", "database": ""}
	if d := s.db; d != nil {
		names["url"], names["driver"], names["user"], names["database"] = d.url, d.driver, d.user, d.name
	}
	return names
}

// anonymous puts the names back, so that a recorded difference holds on any machine.
func (s stage) anonymous(text string) string {
	if s.db != nil {
		text = strings.ReplaceAll(text, s.db.name, "{{database}}")
	}
	return strings.ReplaceAll(text, s.folder, "{{folder}}")
}

func (s stage) empty(t *testing.T) {
	must(t, os.RemoveAll(s.folder))
	must(t, os.Mkdir(s.folder, 0o777))
	if s.db != nil {
		s.execute(t, s.db.emptying)
	}
}

func (s stage) execute(t *testing.T, statement string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // a transaction that was left open would block it for ever
	defer cancel()
	_, err := s.db.ExecContext(ctx, statement)
	must(t, err)
}

func (s stage) rows(t *testing.T, query string) string {
	rows, err := s.db.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(t, err)
	var all []string
	for rows.Next() {
		values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		must(t, rows.Scan(targets...))
		cells := make([]string, len(columns))
		for i, value := range values {
			if cells[i] = "NULL"; value.Valid {
				cells[i] = "'" + value.String + "'"
			}
		}
		all = append(all, "("+strings.Join(cells, ", ")+")")
	}
	must(t, rows.Err())
	return strings.Join(all, " ")
}

// writeFile makes a file that is a minute newer with each step of the case, and far in the past.
func (s stage) writeFile(t *testing.T, name, content string, stepNumber int) {
	path, modified := filepath.Join(s.folder, name), time.Date(2024, 3, 1, 12, stepNumber, 0, 0, time.UTC)
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
	must(t, os.Chtimes(path, modified, modified))
}

// files returns the mode and content of each file, and its time unless that is the present.
func (s stage) files(t *testing.T) map[string]string {
	found, root := map[string]string{}, os.DirFS(s.folder)
	must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		content, err := fs.ReadFile(root, name)
		found[name] = fmt.Sprintf("%v %s %s", info.Mode(), info.ModTime().UTC().Format(time.RFC3339), content)
		return err
	}))
	return found
}
