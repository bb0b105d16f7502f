package sqlread

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/database"
	"github.com/weirflow/weir/internal/database/keyset"
	"github.com/weirflow/weir/internal/kit/pools"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// tracking holds what the processors that follow a table share.
type tracking struct {
	pools.Typed
	// The table or view, perhaps with its schema.
	Table sdk.Expr[string] `prop:"Table Name"`
	// Names or SQL expressions, with commas between. By default, all columns.
	Columns sdk.Expr[string] `prop:"Columns to Return,optional"`
	// A condition in SQL that the rows must meet.
	Where sdk.Expr[string] `prop:"Additional WHERE Clause,optional" was:"db-fetch-where-clause|Additional WHERE clause"`
	// A column that rises with each new or changed row, so that only those are read. Any more, and then the table's key,
	// order the rows that tie. Without one, every row is read each time.
	Cursors sdk.Expr[string] `prop:"Maximum-value Columns,optional"`
	// How long to wait between seeing new rows and reading them, so that earlier rows which commit late are not passed
	// over. Make it longer than the table's longest transaction.
	Delay time.Duration `prop:"Commit Delay" default:"0 seconds"`
	// How long a query may take to give its first row. 0 is no limit.
	MaxWait sdk.Expr[time.Duration] `prop:"Max Wait Time" default:"0 seconds"`
	// initial.maxvalue.COLUMN is the value after which reading starts, until a position is saved.
	Initial sdk.Dynamic[sdk.Expr[string]]

	// The last row that was handed on, for each table.
	Marks sdk.State[mark] `state:"position,cluster"`
}

// A mark is a saved position. Without values, it is the table's start.
type mark struct {
	Columns  []string        `json:"columns"`
	Position keyset.Position `json:"position"`
	// After is a value as a person gave it, while the table and its cursor were not yet known.
	After string `json:"after,omitempty"`
}

const (
	propCursors   = "Maximum-value Columns"
	initialPrefix = "initial.maxvalue."
)

func (t *tracking) validate(all ...*database.Pool) error {
	problems := []error{t.Agrees(all...)}
	for _, initial := range t.Initial {
		if !strings.HasPrefix(initial.Name, initialPrefix) {
			problems = append(problems, sdk.Invalid(initial.Name, "is neither a property nor %sCOLUMN", initialPrefix))
		} else if !t.follows() {
			problems = append(problems, sdk.Invalid(initial.Name, "needs %s", propCursors))
		}
	}
	if t.Delay > 0 && !t.follows() {
		problems = append(problems, sdk.Warning("Commit Delay", "has no effect without %s", propCursors))
	}
	return errors.Join(problems...)
}

func (t *tracking) follows() bool {
	names, constant := t.Cursors.Constant()
	return !constant || strings.TrimSpace(names) != ""
}

func (t *tracking) period() time.Duration {
	if t.follows() {
		return newRowsPeriod
	}
	return repeatPeriod
}

// A trail is a relation with the settings for one reading of it.
type trail struct {
	*relation
	name, key  string // as the Table Name has it, and in the state
	returned   string // as Columns to Return has it
	cursors    []*database.Column
	order      []*database.Column // the cursors that can be paged by, and a key; nil without cursors
	unique     bool
	firstValue keyset.Position
}

// trail describes the table, or customQuery if that is set.
func (t *tracking) trail(s *session, attributes sdk.Attributes, customQuery string) (_ *trail, err error) {
	values := &evaluator{attributes: attributes}
	w := &trail{name: strings.TrimSpace(eval(values, t.Table)), returned: eval(values, t.Columns)}
	where, cursors := eval(values, t.Where), eval(values, t.Cursors)
	w.key, s.maxWait = w.name, eval(values, t.MaxWait)
	initial := argumentsOf(values, t.Initial).properties
	if _, constant := t.Table.Constant(); values.err != nil {
		err = values.err
	} else if strings.TrimSpace(customQuery) != "" {
		w.relation, err = customRelation(s, w.name, customQuery)
	} else {
		w.relation, err = findRelation(s, w.name, constant)
	}
	if err != nil {
		return nil, err
	}
	w.filter(where)
	if w.cursors, err = w.columns("Maximum-value Column", cursors); err != nil || w.cursors == nil {
		return w, err
	}
	breaksTies := slices.DeleteFunc(slices.Clone(w.cursors[1:]), func(c *database.Column) bool { return c.Nullable || c == w.cursors[0] })
	w.order, w.unique = keyset.Unique(w.Table, append(w.cursors[:1:1], breaksTies...))
	_, fixed := t.Cursors.Constant()
	return w, w.startAt(initial, fixed)
}

// startAt applies initial.maxvalue.*. Where the cursors are not fixed, one may be meant for another table.
func (w *trail) startAt(initial []record.Attribute, fixed bool) error {
	for _, property := range initial {
		c := w.column(strings.TrimPrefix(property.Name, initialPrefix))
		if known := slices.Contains(w.cursors, c); !known && fixed {
			return fmt.Errorf("the property %s names none of the %s", property.Name, propCursors)
		} else if !known || strings.TrimSpace(property.Value) == "" {
			continue
		}
		value, err := w.parse(c, property.Value)
		if err != nil {
			return fmt.Errorf("the property %s: %w", property.Name, err)
		}
		if c == w.cursors[0] {
			w.firstValue = value
		} else {
			w.filters = append(w.filters, keyset.Spell(w.dialect, []*database.Column{c}, keyset.AtLeast, value))
		}
	}
	return nil
}

func (w *trail) parse(c *database.Column, text string) (keyset.Position, error) {
	value, err := (&database.Rules{Profile: w.dialect.Profile()}).Accept(c, record.String(strings.TrimSpace(text)))
	if err == nil && value.Kind() == record.KindNull {
		err = errors.New("the value is empty")
	}
	return keyset.Position{value}, err
}

// unread returns the rows after the saved position, and tells whether there is one for this cursor.
func (t *tracking) unread(tx *sdk.Tx, w *trail) (_ []stretch, saved bool) {
	m, _ := t.Marks.Get(tx, w.key)
	shared := 0
	for shared < min(len(m.Columns), len(w.order)) && m.Columns[shared] == w.order[shared].Name {
		shared++
	}
	switch {
	case shared == 0:
		return stretchesFrom(w.order, keyset.Above, w.firstValue), false
	case shared < len(m.Position): // the key has changed, so nothing says which of the ties were read
		return stretchesFrom(w.order, keyset.AtLeast, m.Position[:shared]), true
	}
	return stretchesFrom(w.order, keyset.Above, m.Position), true
}

func (t *tracking) save(tx *sdk.Tx, w *trail, position keyset.Position) {
	m := mark{Position: position}
	for _, c := range w.order[:max(1, len(position))] {
		m.Columns = append(m.Columns, c.Name)
	}
	t.Marks.Set(tx, w.key, m)
}

// awaitCommits waits out the Commit Delay.
func (t *tracking) awaitCommits(ctx context.Context) error {
	select {
	case <-time.After(t.Delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

const seekStart = "start"

// seek moves the position in one table to its start, or to just after a value.
func (t *tracking) seek(tx *sdk.Tx, w *trail, to string) (string, error) {
	if w.order == nil {
		return "", fmt.Errorf("there is no position, since without %s every row is read each time", propCursors)
	}
	was := "no position was saved"
	if m, _ := t.Marks.Get(tx, w.key); len(m.Position) > 0 {
		was = fmt.Sprintf("it was at %s = %s", strings.Join(m.Columns, ", "), m.Position)
	}
	if to == seekStart {
		t.save(tx, w, nil)
		return fmt.Sprintf("every row of %s will be read; %s", w.name, was), nil
	}
	position, err := w.parse(w.order[0], to)
	if err != nil {
		return "", fmt.Errorf("the position must be %q or a value of the cursor: %w", seekStart, err)
	}
	t.save(tx, w, position)
	return fmt.Sprintf("the rows of %s with %s after %s will be read, and no others; %s", w.name, w.order[0].Name, position, was), nil
}
