package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// column is what a pass over all rows has found out about one column.
type column struct {
	survey
	mark, order way
	faulty      bool // some cell had no value to give
}

// layOut finds the header, the schema, and each field's column.
func (r *Reader) layOut() (err error) {
	if r.header, r.skip, err = r.findHeader(); err != nil {
		return err
	}
	names := labels(r.header)
	if r.header != nil {
		if err := r.checkHeader(names); err != nil {
			return fmt.Errorf("%s: %w", r.source.Place(r.header.Number), err)
		}
	}
	switch r.width = len(names); {
	case r.options.Grid:
		r.width = math.MaxInt
	case r.header == nil && r.hints.Schema == nil && len(r.head) > 0:
		r.width = len(r.head[0].Cells)
	}
	if r.hints.Schema == nil {
		return r.derive(names)
	}
	r.schema = r.hints.Schema
	if r.header == nil || r.options.ByPosition {
		r.width = max(r.width, len(r.schema.Fields))
		for i := range r.schema.Fields {
			r.places = append(r.places, i)
		}
		return nil
	}
	if r.places, err = r.names.match(names); err == nil && !slices.ContainsFunc(r.places, func(at int) bool { return at >= 0 }) {
		err = fmt.Errorf("the header %s names no field of the schema; set Ignore CSV Header Column Names to go by their order",
			java.Excerpt(strings.Join(names, ", ")))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.source.Place(r.header.Number), err)
	}
	return nil
}

func (r *Reader) checkHeader(names []string) error {
	switch {
	case r.header.Err != nil:
		return fmt.Errorf("%w; if this is not the header, set Starting Row", r.header.Err)
	case r.options.UniqueNames:
		return checkUnique(names)
	}
	return nil
}

// derive makes the schema from the table. A column that has neither a name nor a value is left out.
func (r *Reader) derive(labels []string) error {
	r.inferred = true
	if !r.options.AllText || r.header == nil || slices.Contains(labels, "") {
		if err := r.surveyOnce(); err != nil {
			return err
		}
	}
	schema := &record.Schema{}
	for at, name := range fieldNames(labels, max(len(labels), len(r.columns))) {
		field := record.Field{Name: name, Type: record.Type{Kind: record.KindString}, Nullable: true}
		if r.columns != nil {
			c := &r.columns[at]
			if c.seen == 0 && !c.faulty && (at >= len(labels) || labels[at] == "") {
				continue
			}
			if !r.options.AllText {
				field.Type = c.fieldType(c.mark, r.options)
			}
		}
		schema.Fields, r.places = append(schema.Fields, field), append(r.places, at)
	}
	if r.schema = r.options.last.Load(); r.schema == nil || !slices.EqualFunc(r.schema.Fields, schema.Fields, sameField) {
		r.schema = schema
		r.options.last.Store(schema)
	}
	return nil
}

func sameField(a, b record.Field) bool {
	return a.Name == b.Name && a.Type.Kind == b.Type.Kind && a.Type.Precision == b.Type.Precision && a.Type.Scale == b.Type.Scale
}

// surveyError is a failure of the second pass, which is not the fault of the row that called for it.
type surveyError struct{ error }

func (e surveyError) Unwrap() error { return e.error }

// surveyOnce looks at every value. With a given schema that waits for the first ambiguous one, so it may never happen.
func (r *Reader) surveyOnce() error {
	if r.columns != nil {
		return nil
	}
	columns := []column{}
	if r.header != nil {
		columns = make([]column, len(r.header.Cells))
	}
	err := r.eachRow(func(row *Row) {
		if row.Err != nil || r.tooWide(row) || r.repeatsHeader(row) {
			return
		}
		cells := row.Cells[:min(len(row.Cells), r.width)]
		if more := len(cells) - len(columns); more > 0 {
			columns = append(columns, make([]column, more)...)
		}
		r.surveyRow(columns, cells)
		for _, fault := range row.Faults {
			columns[fault.Column].faulty = true
		}
	})
	if err != nil {
		return surveyError{err}
	}
	commasAbout := r.hints.DecimalCommas || slices.ContainsFunc(columns, func(c column) bool {
		return c.seen == seenNumber && c.marks.way() == decimalComma
	})
	for i := range columns {
		columns[i].mark, columns[i].order = columns[i].decimalMark(commasAbout && !r.options.PlainOnly), columns[i].orders.way()
	}
	r.columns = columns
	return nil
}

// surveyRow passes over the columns that are known to be text.
func (r *Reader) surveyRow(columns []column, cells []record.Value) {
	if r.inferred {
		for at, cell := range cells {
			if c := &columns[at]; c.seen&seenText == 0 {
				c.add(cell, r.options)
			}
		}
		return
	}
	for i, at := range r.places {
		if at >= 0 && at < len(cells) && r.schema.Fields[i].Type.Kind != record.KindString {
			columns[at].add(cells[at], r.options)
		}
	}
}

// eachRow visits the rows under the header, in a pass of its own.
func (r *Reader) eachRow(visit func(*Row)) error {
	if r.headIsAll {
		for _, row := range r.head[r.skip:] {
			visit(row)
		}
		return nil
	}
	rows, err := r.source.Open()
	const rowsBetweenChecks = 1024
	for n := 0; err == nil; n++ {
		var row *Row
		if row, err = rows.Next(); err == nil && n >= r.skip {
			visit(row)
		}
		if err == nil && n%rowsBetweenChecks == 0 {
			err = r.ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
