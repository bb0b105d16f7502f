package vfs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// What a Database's errors may wrap, beside syscall.ENOSPC.
var (
	ErrNotDatabase = errors.New("not a SQLite database")
	ErrCorrupt     = errors.New("SQLite found corruption")
)

const (
	// An exclusive lock spares the log its shared-memory file.
	everyOpening = `PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
		PRAGMA wal_autocheckpoint = 500; PRAGMA journal_size_limit = 1048576; PRAGMA cache_size = -1024;
		PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF`
	// A commit writes whole pages, and most commits change a few small rows.
	firstOpening = `PRAGMA page_size = 1024; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL`
)

// SQLite is a Database on one connection.
type SQLite struct {
	pool *sql.DB
	Conn *sql.Conn
}

// Connect opens the database that a SQLite URI names.
func Connect(uri string) (*SQLite, error) {
	pool, err := sql.Open("sqlite", uri)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(classify(err), pool.Close())
	}
	return &SQLite{pool: pool, Conn: conn}, nil
}

func openSQLite(path string) (Database, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=rw"}
	db, err := Connect(uri.String())
	if err != nil {
		return nil, err
	}
	if err := db.configure(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// configure changes no file that holds anything, since it may turn out to be somebody else's.
func (db *SQLite) configure() error {
	if err := db.exec(everyOpening); err != nil {
		return err
	}
	var tables int
	err := db.Conn.QueryRowContext(context.Background(), `SELECT count(*) FROM sqlite_schema`).Scan(&tables)
	if err != nil || tables > 0 {
		return classify(err)
	}
	return db.exec(firstOpening)
}

func (db *SQLite) exec(statements string) error {
	_, err := db.Conn.ExecContext(context.Background(), statements)
	return classify(err)
}

// Transact implements Database.
func (db *SQLite) Transact(change func(*sql.Tx) error) error {
	tx, err := db.Conn.BeginTx(context.Background(), nil)
	if err != nil {
		return classify(err)
	}
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return classify(err)
	}
	return classify(tx.Commit())
}

// Shrink implements Database.
func (db *SQLite) Shrink() error { return db.exec(`PRAGMA wal_checkpoint(TRUNCATE)`) }

// Close implements Database.
func (db *SQLite) Close() error { return errors.Join(db.Conn.Close(), db.pool.Close()) }

func classify(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch failure.Code() & 0xff { // the primary result code
	case sqlite3.SQLITE_FULL:
		return fmt.Errorf("%w: %w", syscall.ENOSPC, err)
	case sqlite3.SQLITE_NOTADB:
		return ErrNotDatabase
	case sqlite3.SQLITE_CORRUPT:
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return err
}
