package parquet

import (
	"fmt"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// assembler puts records together from the entries of their columns.
//
// A node's first column says whether it is null, and whether a list goes on. Every entry that is taken must have the
// levels that this leads to expect, so columns that disagree are an error, and never a shifted value.
type assembler struct {
	columns       []columnReader
	arena         formats.Arena
	values, bytes int // of the present record
}

func inColumn(c *column, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", c, err)
}

func (c *columnReader) expect(repetition, definition uint8) error {
	if c.left == 0 || c.repetition != repetition || c.definition != definition {
		return damaged("its entries do not match those of the other columns, or the count of rows")
	}
	return nil
}

// skip takes the one entry that each column has for a null or an empty list.
func (a *assembler) skip(n *node, repetition, definition uint8) error {
	for i := n.first; i < n.end; i++ {
		c := &a.columns[i]
		err := c.expect(repetition, definition)
		if err == nil {
			err = c.advance()
		}
		if err != nil {
			return inColumn(c.column, err)
		}
	}
	return nil
}

// read returns the next value of n, whose first entries have the given repetition level.
func (a *assembler) read(n *node, repetition uint8) (v record.Value, err error) {
	if a.values++; a.values > formats.MaxValues {
		return v, formats.ErrTooManyValues
	}
	switch {
	case n.optional && a.columns[n.first].definition < n.defined:
		return v, a.skip(n, repetition, n.defined-1)
	case n.column != nil:
		v, err = a.leaf(&a.columns[n.first], repetition)
		return v, inColumn(n.column, err)
	case n.typ.Kind == record.KindRecord:
		values, err := a.fields(n, repetition)
		return a.arena.Nested(n.typ.Schema, values), err
	case n.typ.Kind == record.KindChoice:
		return a.choice(n, repetition)
	case n.typ.Kind == record.KindArray:
		var items []record.Value
		err = a.each(n, repetition, func(repetition uint8) error {
			item, err := a.read(n.kids[0], repetition)
			items = append(items, item)
			return err
		})
		return record.Array(items), err
	}
	return a.entries(n, repetition)
}

func (a *assembler) leaf(c *columnReader, repetition uint8) (record.Value, error) {
	if err := c.expect(repetition, c.defined); err != nil {
		return record.Value{}, err
	}
	v, size, err := c.current()
	if a.bytes += size; err != nil {
		return v, err
	} else if a.bytes > formats.MaxHeld {
		return v, formats.ErrTooLarge
	}
	return v, c.advance()
}

func (a *assembler) fields(n *node, repetition uint8) (values []record.Value, err error) {
	values = a.arena.Values.Take(len(n.kids))
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = a.read(n.kids[i], repetition)
	}
	return values, err
}

func (a *assembler) choice(n *node, repetition uint8) (chosen record.Value, _ error) {
	members, err := a.fields(n, repetition)
	for _, v := range members {
		if v.Kind() != record.KindNull && chosen.Kind() != record.KindNull {
			return v, damaged("the union %q has two values", n.name)
		} else if v.Kind() != record.KindNull {
			chosen = v
		}
	}
	return chosen, err
}

// each calls item for each item of an array or map.
func (a *assembler) each(n *node, repetition uint8, item func(repetition uint8) error) error {
	first := &a.columns[n.first]
	if first.definition <= n.defined {
		return a.skip(n, repetition, n.defined)
	}
	err := item(repetition)
	for err == nil && first.repetition == n.repeats {
		err = item(n.repeats)
	}
	return err
}

func (a *assembler) entries(n *node, repetition uint8) (record.Value, error) {
	var entries []record.Entry
	err := a.each(n, repetition, func(repetition uint8) error {
		key, err := a.read(n.kids[0], repetition)
		if err != nil {
			return err
		}
		var entry record.Entry
		if entry.Key, err = new(convert.Formats).Text(key); err != nil {
			return fmt.Errorf("a key of the map %q: %w", n.name, err)
		}
		entry.Value, err = a.read(n.kids[1], repetition)
		entries = append(entries, entry)
		return err
	})
	return record.Map(entries), err
}
