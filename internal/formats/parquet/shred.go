package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

var (
	errRequired = errors.New("it is null or missing, and the schema requires a value")
	errNullItem = errors.New("it is null, which the list cannot hold: that needs nullable items, and Avro Write Old List Structure set to false")
)

// shredder takes records apart into the entries of their columns.
type shredder struct {
	columns []columnWriter
	formats convert.Formats
}

// skip gives each column of n the one entry that stands for a null or an empty list.
func (s *shredder) skip(n *node, repetition, definition uint8) {
	for i := n.first; i < n.end; i++ {
		s.columns[i].addLevels(repetition, definition)
	}
}

// add adds a value of n, whose first entries get the given repetition level.
func (s *shredder) add(n *node, v record.Value, repetition uint8) (err error) {
	if n.column != nil {
		want := &n.typ
		if n.column.physical == format.Int96 && (v.Kind() == record.KindBytes || v.Kind() == record.KindArray) {
			want = &record.Type{Kind: record.KindBytes} // as NiFi carries one
		}
		if v, err = s.formats.To(v, want); err != nil {
			return err
		}
	}
	switch kind := n.typ.Kind; {
	case v.Kind() == record.KindNull && n.optional:
		s.skip(n, repetition, n.defined-1)
		return nil
	case v.Kind() == record.KindNull:
		return errRequired
	case n.column != nil:
		c := &s.columns[n.first]
		c.addLevels(repetition, n.defined)
		c.values, err = c.appendPlain(c.values, v)
		return err
	case kind == record.KindChoice:
		return s.choice(n, v, repetition)
	case kind == record.KindArray && v.Kind() == kind:
		return s.items(n, v.Array(), repetition)
	case kind == record.KindMap:
		if entries, ok := convert.Entries(v); ok {
			return s.entries(n, entries, repetition)
		}
	case kind == record.KindRecord:
		if r, ok := convert.AsRecord(v); ok {
			return s.fields(n, r, repetition)
		}
	}
	// What is left is an error, or blank text that stands for null.
	if v, err = s.formats.To(v, &n.typ); err != nil {
		return err
	}
	return s.add(n, v, repetition)
}

func (s *shredder) fields(n *node, r *record.Record, repetition uint8) error {
	schema, finder := n.typ.Schema, convert.NewFinder(r.Schema)
	for i, kid := range n.kids {
		if err := s.add(kid, finder.Value(&schema.Fields[i], r.Values), repetition); err != nil {
			return convert.InField(kid.name, err)
		}
	}
	return nil
}

func (s *shredder) choice(n *node, v record.Value, repetition uint8) error {
	chosen, err := s.formats.Choose(v, n.typ.Choices)
	for i := 0; i < len(n.kids) && err == nil; i++ {
		if i == chosen {
			err = s.add(n.kids[i], v, repetition)
		} else {
			s.skip(n.kids[i], repetition, n.defined)
		}
	}
	return err
}

func (s *shredder) items(n *node, items []record.Value, repetition uint8) error {
	if len(items) == 0 {
		s.skip(n, repetition, n.defined)
	}
	for i, item := range items {
		if item.Kind() == record.KindNull && !n.kids[0].optional {
			return convert.InItem(i, errNullItem)
		}
		if err := s.add(n.kids[0], item, repetition); err != nil {
			return convert.InItem(i, err)
		}
		repetition = n.repeats
	}
	return nil
}

func (s *shredder) entries(n *node, entries []record.Entry, repetition uint8) error {
	if len(entries) == 0 {
		s.skip(n, repetition, n.defined)
	}
	for _, entry := range entries {
		err := s.add(n.kids[0], record.String(entry.Key), repetition)
		if err == nil {
			err = s.add(n.kids[1], entry.Value, repetition)
		}
		if err != nil {
			return convert.InField(entry.Key, err)
		}
		repetition = n.repeats
	}
	return nil
}
