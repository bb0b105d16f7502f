package demo

import (
	"context"
	"database/sql"
	"errors"
	"strconv"

	_ "modernc.org/sqlite" // the driver
)

func (s *Shop) createTable(ctx context.Context) error {
	db, err := sql.Open("sqlite", s.Database)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `CREATE TABLE orders (
		id INTEGER PRIMARY KEY, item TEXT NOT NULL, quantity INTEGER NOT NULL, status TEXT NOT NULL, updated TEXT NOT NULL
	) STRICT`)
	return errors.Join(err, db.Close())
}

// Audit is the table, held against the messages that were published.
type Audit struct {
	Orders  int64 // that were published
	Rows    int64
	Current int64      // rows that equal the last message about their order
	Sample  [][]string // the column names, then a few rows from the first to the last
}

// Audit reads the whole table.
func (s *Shop) Audit(ctx context.Context) (Audit, error) {
	db, err := sql.Open("sqlite", s.Database)
	if err != nil {
		return Audit{}, err
	}
	defer func() { _ = db.Close() }()
	rows, err := db.QueryContext(ctx, "SELECT id, item, quantity, status, updated FROM orders ORDER BY id")
	if err != nil {
		return Audit{}, err
	}
	defer rows.Close()
	latest := s.orders.latest
	audit := Audit{Orders: int64(len(latest)), Sample: [][]string{{"id", "item", "quantity", "status", "updated"}}}
	for rows.Next() {
		var row order
		if err := rows.Scan(&row.ID, &row.Item, &row.Quantity, &row.Status, &row.Updated); err != nil {
			return Audit{}, err
		}
		audit.Rows++
		if row.ID >= 1 && row.ID <= len(latest) {
			if row.stage = latest[row.ID-1].stage; row == latest[row.ID-1] {
				audit.Current++
			}
		}
		if fromEnd := len(latest) - row.ID; row.ID <= 2 || fromEnd == 100 || fromEnd == 50 || fromEnd == 0 {
			audit.Sample = append(audit.Sample, []string{strconv.Itoa(row.ID), row.Item, strconv.Itoa(row.Quantity), row.Status, row.Updated})
		}
	}
	return audit, rows.Err()
}
