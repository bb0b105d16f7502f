//go:build linux

package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
)

// order is one message. Its fields are the table's columns.
type order struct {
	MO          string
	MODELFAMILY string
	SO          string
	QTY         int64
	NOTE        *string
}

// makeOrders returns inserts and updates, the same in every run.
func makeOrders(count, keys int) []order {
	random := rand.New(rand.NewPCG(1, 2))
	families := []string{"Heron", "挖掘机", "Åland"}
	notes := []*string{
		nil, new("加急 📦"), new(`don't ship "as is"`), new("10% = $5 ? -- maybe"), new(`C:\depot`),
		new(strings.Repeat("handle with care ", 18)),
	}
	orders := make([]order, count)
	for n := range orders {
		orders[n] = order{
			MO:          fmt.Sprintf("MO%08d", random.IntN(keys)),
			MODELFAMILY: families[random.IntN(len(families))],
			SO:          fmt.Sprintf("%010d", 1+random.IntN(999_999)),
			QTY:         1<<53 + int64(n),
			NOTE:        notes[random.IntN(len(notes))],
		}
	}
	return orders
}

func (o order) message() []byte {
	text, _ := json.Marshal(o) // nothing in an order can fail
	return text
}

// job is what the table should hold. A tidy one trims SO, and adds a constant and the message itself.
type job struct{ tidy bool }

func (j job) createTable() string {
	columns := "MO VARCHAR(20) PRIMARY KEY, MODELFAMILY VARCHAR(40), SO VARCHAR(20), QTY BIGINT, NOTE VARCHAR(400)"
	if j.tidy {
		columns += ", PROVIDER VARCHAR(10), JSONDATA TEXT"
	}
	return "CREATE TABLE orders (" + columns + ")"
}

// verify compares every row with the last order of its key.
func (j job) verify(ctx context.Context, db *sql.DB, sent []order) error {
	latest := map[string]order{}
	for _, o := range sent {
		latest[o.MO] = o
	}
	rows, err := db.QueryContext(ctx, "SELECT * FROM orders")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var got order
		var provider, document string
		into := []any{&got.MO, &got.MODELFAMILY, &got.SO, &got.QTY, &got.NOTE}
		if j.tidy {
			into = append(into, &provider, &document)
		}
		if err := rows.Scan(into...); err != nil {
			return err
		}
		want := latest[got.MO]
		delete(latest, got.MO)
		if j.tidy {
			if provider != "SAP" || document != string(want.message()) {
				return fmt.Errorf("the row for %s has %q and %s", want.message(), provider, document)
			}
			if want.SO = strings.TrimLeft(want.SO, "0"); want.NOTE == nil {
				want.NOTE = new("")
			}
		}
		if string(got.message()) != string(want.message()) {
			return fmt.Errorf("got row %s, want %s", got.message(), want.message())
		}
	}
	if err := rows.Err(); err != nil || len(latest) == 0 {
		return err
	}
	return fmt.Errorf("%d rows are missing", len(latest))
}
