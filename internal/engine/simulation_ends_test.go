package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/sdk"
)

// broker is a source's server. It deletes what is acknowledged, so an early acknowledgement shows as a loss.
type broker struct {
	name   string
	tokens []string
	// positioned says that the source keeps its position in the checkpoint. If not, it repeats what is unacknowledged.
	positioned bool
	deleted    atomic.Int64
}

func (w *world) newBroker(name string, count int) *broker {
	b := &broker{name: name, positioned: !w.shape.oneIn(4)}
	for i := range count {
		b.tokens = append(b.tokens, fmt.Sprint(name, i))
	}
	w.brokers = append(w.brokers, b)

	var next int
	w.add(name, sourceType, &script{
		open: func(context.Context, *sdk.Env) error {
			next = 0
			return w.dawdle(true)
		},
		poll: func(_ context.Context, tx *sdk.Tx, state *sdk.State[int]) error {
			time.Sleep(time.Duration(w.luck.below(100)) * time.Millisecond)
			if err := w.dawdle(true); err != nil {
				return err
			}
			if b.positioned {
				next, _ = state.Get(tx, "next")
			}
			next = max(next, int(b.deleted.Load()))
			fetched := b.tokens[next:min(next+1+w.luck.below(15), count)]
			for _, token := range fetched {
				f := tx.Receive(name, []byte(token))
				f.Set("source", name)
				f.Route(success)
			}
			if next += len(fetched); len(fetched) > 0 {
				state.Set(tx, "next", next)
				tx.AfterDurable(next)
			}
			return nil
		},
		durable: func(_ context.Context, notes []int) error {
			b.deleted.Store(max(b.deleted.Load(), int64(slices.Max(notes))))
			return nil
		},
	})
	return b
}

// database is a sink's server. With a ledger, it writes each delivery's id together with its row.
type database struct {
	name   string
	want   strand
	ledger map[int]bool

	mu   sync.Mutex
	rows []string
	ids  map[int]string // every delivery ever seen
}

func (w *world) newDatabase(want strand) *database {
	db := &database{name: w.nextID("sink"), want: want, ids: map[int]string{}}
	if !w.shape.oneIn(3) {
		db.ledger = map[int]bool{}
	}
	w.databases = append(w.databases, db)

	step := w.add(db.name, sinkType, &script{
		traits: sdk.Traits{DurableInput: db.ledger != nil, Batch: pick(w.shape, 5, 0)},
		batch: func(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
			for _, f := range files {
				if row := token(f); row == "" {
					return errFlaky // the content file could not be read
				} else if err := db.write(int(f.DeliveryID()), row); err != nil {
					w.Error(err)
				}
			}
			if err := w.dawdle(true); err != nil {
				return err // the rows are written, and the answer is lost
			}
			for _, f := range files {
				tx.AfterDurable(f.DeliveryID())
			}
			return nil
		},
		durable: func(_ context.Context, ids []int) error {
			db.mu.Lock()
			defer db.mu.Unlock()
			for _, id := range ids {
				delete(db.ledger, id)
			}
			return nil
		},
	})
	if w.shape.oneIn(3) {
		step.Workers, step.Key = 3, "${source}"
	}
	return db
}

func (db *database) write(id int, row string) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if before, seen := db.ids[id]; seen && before != row {
		return fmt.Errorf("%s got both %s and %s as delivery %d", db.name, before, row, id)
	} else if seen && db.ledger != nil && !db.ledger[id] {
		return fmt.Errorf("%s got %s again after a checkpoint had recorded its removal", db.name, row)
	}
	if db.ids[id] = row; !db.ledger[id] {
		db.rows = append(db.rows, row)
	}
	if db.ledger != nil {
		db.ledger[id] = true
	}
	return nil
}

// compare checks the tokens that came from each source: all of them, once if so promised, and in order if so promised.
func (w *world) compare(place string, got, want []string, once, ordered bool) {
	w.Helper()
	for _, b := range w.brokers {
		foreign := func(token string) bool { return !strings.HasPrefix(token, b.name) }
		got, want := slices.DeleteFunc(slices.Clone(got), foreign), slices.DeleteFunc(slices.Clone(want), foreign)
		if lost := slices.DeleteFunc(slices.Clone(want), func(token string) bool { return slices.Contains(got, token) }); len(lost) > 0 {
			w.Fatalf("%s lacks %d of %d tokens, though %s had %d acknowledged: %s", place, len(lost), len(want), b.name, b.deleted.Load(), brief(lost))
		}
		if !once || !b.positioned {
			seen := map[string]bool{}
			got = slices.DeleteFunc(got, func(token string) (repeated bool) {
				repeated, seen[token] = seen[token], true
				return repeated
			})
		}
		if !ordered {
			slices.Sort(got)
			slices.Sort(want)
		}
		holds(w.rig, place+" from "+b.name, got, want...)
	}
}
