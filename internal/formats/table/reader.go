package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// The header is looked for among the first rows, which are read ahead up to these limits.
const (
	headRows  = 2 * maxTitleRows
	headBytes = 256 << 10
)

// Reader streams the records of one table.
type Reader struct {
	ctx     context.Context
	source  Source
	options *Options
	hints   Hints
	names   *nameIndex

	rows      Rows
	head      []*Row
	headIsAll bool
	next      int // of head
	arena     formats.Arena

	header   *Row
	skip     int // rows that are no data
	width    int // cells that a row may fill
	schema   *record.Schema
	inferred bool
	typed    bool  // some field is not text
	places   []int // each field's column, or -1
	columns  []column
}

// NewReader starts to read. To infer types, it first reads the whole table once.
func NewReader(ctx context.Context, source Source, options *Options, hints Hints) (*Reader, error) {
	r := &Reader{ctx: ctx, source: source, options: options, hints: hints}
	if hints.Schema != nil && options.Header != HeaderAbsent {
		if r.names = options.names.Load(); r.names == nil || r.names.schema != hints.Schema {
			r.names = newNameIndex(hints.Schema)
			options.names.Store(r.names)
		}
	}
	if err := r.readHead(); err != nil {
		return nil, err
	}
	if err := r.layOut(); err != nil {
		return nil, err
	}
	r.next = r.skip
	r.typed = slices.ContainsFunc(r.schema.Fields, func(f record.Field) bool { return f.Type.Kind != record.KindString })
	return r, nil
}

func (r *Reader) readHead() (err error) {
	if r.rows, err = r.source.Open(); err != nil {
		return err
	}
	for size := 0; len(r.head) < headRows && size < headBytes; {
		row, err := r.rows.Next()
		if r.headIsAll = errors.Is(err, io.EOF); r.headIsAll {
			return nil
		} else if err != nil {
			return err
		}
		r.head, size = append(r.head, row.clone()), size+row.Size
	}
	return nil
}

// Next returns the next record. A row that is malformed, or does not fit the schema, fails alone.
func (r *Reader) Next() (record.Record, error) {
	row, err := r.nextData()
	if err != nil {
		return record.Record{}, err
	}
	values, reason := r.values(row)
	if reason != nil {
		return record.Record{}, r.refuse(row, reason)
	}
	return record.Record{Schema: r.schema, Values: values}, nil
}

// nextData passes over the headers of files that were joined. Where every column is text, such a row could be data.
func (r *Reader) nextData() (*Row, error) {
	row, err := r.nextRow()
	for err == nil && r.typed && r.repeatsHeader(row) {
		row, err = r.nextRow()
	}
	return row, err
}

// refuse returns the error of a row, which is a *record.BadError if the reason lies with that row alone.
func (r *Reader) refuse(row *Row, reason error) error {
	if failure, ok := errors.AsType[surveyError](reason); ok {
		return failure.error
	}
	reason = fmt.Errorf("%s: %w", r.source.Place(row.Number), reason)
	content, err := r.source.Excerpt(r.header, row)
	if err != nil {
		return errors.Join(reason, err)
	}
	return &record.BadError{Content: content, Err: reason}
}

func (r *Reader) nextRow() (*Row, error) {
	switch {
	case r.rows == nil:
		return nil, fs.ErrClosed
	case r.next < len(r.head):
		r.next++
		return r.head[r.next-1], nil
	case r.headIsAll:
		return nil, io.EOF
	}
	r.head = nil
	return r.rows.Next()
}

func (r *Reader) repeatsHeader(row *Row) bool {
	return r.header != nil && len(row.Cells) > 1 && slices.EqualFunc(row.Cells, r.header.Cells, convert.Equal)
}

func (r *Reader) tooWide(row *Row) bool { return len(row.Cells) > r.width && row.extent() > r.width }

func (r *Reader) values(row *Row) ([]record.Value, error) {
	if err := r.fault(row); err != nil {
		return nil, err
	}
	r.arena.Next(row.Size)
	values := r.arena.Values.Take(len(r.places))
	for i, at := range r.places {
		field := &r.schema.Fields[i]
		if at < 0 || at >= len(row.Cells) {
			values[i] = r.absent(field, at)
			continue
		}
		cell := row.Cells[at]
		if kind := cell.Kind(); kind == record.KindNull || kind == record.KindString && field.Type.Kind == kind && field.Type.Symbols == nil {
			values[i] = cell
			continue
		}
		var err error
		if values[i], err = r.value(cell, &field.Type, at); err != nil {
			return nil, convert.InField(field.Name, err)
		}
	}
	return values, nil
}

// absent returns the value of a field that has no column, or whose column lies past the end of the row.
func (r *Reader) absent(field *record.Field, column int) record.Value {
	switch {
	case column >= 0 && r.header != nil:
		return record.Value{} // as if the empty cells had been written out
	case field.Default.Kind() != record.KindNull:
		return field.Default
	}
	return record.Missing()
}

func (r *Reader) fault(row *Row) error {
	if row.Err != nil {
		return row.Err
	}
	if r.tooWide(row) {
		return fmt.Errorf("the row has %d values, but the table has %d columns; a value that holds the Value Separator needs quotes, "+
			"or an Escape Character to be set", row.extent(), r.width)
	}
	for _, fault := range row.Faults {
		if i := slices.Index(r.places, fault.Column); i >= 0 {
			return convert.InField(r.schema.Fields[i].Name, fault.Err)
		}
	}
	return nil
}

// Schema returns the schema of every record.
func (r *Reader) Schema() (*record.Schema, error) { return r.schema, nil }

// Close lets go of the table.
func (r *Reader) Close() error {
	r.rows, r.head, r.arena = nil, nil, formats.Arena{}
	return nil
}
