package main

import (
	"context"
	"database/sql/driver"
	"maps"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/twmb/franz-go/pkg/kgo"
)

const statementRows = 1000

// write goes straight to the driver, since database/sql would copy and check every value again.
func write(ctx context.Context, client *kgo.Client, dsn string, tidy bool, batches <-chan *batch) error {
	conn, err := mysql.MySQLDriver{}.Open(dsn)
	if err != nil {
		return err
	}
	t := table{conn: conn, tidy: tidy, prepared: map[int]driver.StmtExecContext{}}
	for b := range batches {
		if err := t.store(ctx, b.values); err != nil {
			return err
		}
		if err := client.CommitRecords(ctx, slices.Collect(maps.Values(b.last))...); err != nil {
			return err
		}
		spare.Put(b)
	}
	return conn.Close()
}

type table struct {
	conn     driver.Conn
	tidy     bool
	prepared map[int]driver.StmtExecContext // by rows
}

func (t *table) store(ctx context.Context, values []driver.NamedValue) error {
	tx, err := t.conn.(driver.ConnBeginTx).BeginTx(ctx, driver.TxOptions{})
	if err != nil {
		return err
	}
	for part := range slices.Chunk(values, statementRows*width(t.tidy)) {
		statement, err := t.statement(len(part) / width(t.tidy))
		if err != nil {
			return err
		}
		if _, err := statement.ExecContext(ctx, part); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (t *table) statement(rows int) (driver.StmtExecContext, error) {
	if t.prepared[rows] == nil {
		row := "(?" + strings.Repeat(",?", width(t.tidy)-1) + ")"
		text := " INTO orders VALUES " + row + strings.Repeat(","+row, rows-1)
		if t.tidy {
			text = "REPLACE" + text
		} else {
			text = "INSERT" + text +
				" ON DUPLICATE KEY UPDATE MODELFAMILY=VALUES(MODELFAMILY), SO=VALUES(SO), QTY=VALUES(QTY), NOTE=VALUES(NOTE)"
		}
		statement, err := t.conn.Prepare(text)
		if err != nil {
			return nil, err
		}
		t.prepared[rows] = statement.(driver.StmtExecContext)
	}
	return t.prepared[rows], nil
}
