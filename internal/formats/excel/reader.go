package excel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/table"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// Reading is how to read one workbook.
type Reading struct {
	// Table is shared by all the workbooks that a service reads.
	Table *table.Options
	// Sheets are the names of those to read, in this order. Nil is all.
	Sheets []string
	// FirstRow is where the table of each sheet starts, or 0 to look for it.
	FirstRow     int
	Password     string
	RefuseXLS    bool
	ErrorsAsNull bool
}

// reader reads one sheet after another. Each is a table with its own header.
type reader struct {
	*Reading
	ctx     context.Context
	given   *record.Schema
	book    *workbook
	sheets  []sheet
	next    int
	current *table.Reader
	schemas []*record.Schema // of the sheets that have been opened, in their order
	closed  bool
}

// Open starts to read. schema is nil if it comes from the sheets. Content of no bytes has no records.
func (r *Reading) Open(ctx context.Context, in record.Input, schema *record.Schema) (record.Reader, error) {
	if in.Large == nil && len(in.Data) == 0 {
		return &reader{Reading: r, given: schema}, nil
	}
	book, err := r.openWorkbook(in)
	if err != nil {
		return nil, err
	}
	sheets, err := book.choose(r.Sheets)
	if err != nil {
		return nil, err
	}
	return &reader{Reading: r, given: schema, ctx: ctx, book: book, sheets: sheets}, nil
}

// choose finds sheets by name. As in Excel, case does not matter.
func (w *workbook) choose(names []string) (chosen []sheet, _ error) {
	if names == nil {
		return w.sheets, nil
	}
	for _, name := range names {
		at := slices.IndexFunc(w.sheets, func(s sheet) bool { return strings.EqualFold(strings.TrimSpace(s.name), name) })
		if at < 0 {
			var all []string
			for _, s := range w.sheets[:min(len(w.sheets), 10)] {
				all = append(all, java.Excerpt(s.name))
			}
			return nil, fmt.Errorf("the Required Sheets name %s, but the workbook has %s", java.Excerpt(name), strings.Join(all, ", "))
		}
		if !slices.ContainsFunc(chosen, func(s sheet) bool { return s.name == w.sheets[at].name }) {
			chosen = append(chosen, w.sheets[at])
		}
	}
	return chosen, nil
}

func (r *reader) openSheet(index int) (*table.Reader, error) {
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	hints := table.Hints{Schema: r.given, Pinned: r.FirstRow > 0}
	opened, err := table.NewReader(r.ctx, &source{r.Reading, r.book, r.sheets[index]}, r.Table, hints)
	if err == nil && index == len(r.schemas) {
		schema, _ := opened.Schema() // it is known by now
		r.schemas = append(r.schemas, schema)
	}
	return opened, err
}

// start opens the next sheet.
func (r *reader) start() (err error) {
	if r.current, err = r.openSheet(r.next); err == nil {
		r.next++
	}
	return err
}

func (r *reader) Next() (record.Record, error) {
	for !r.closed {
		if r.current != nil {
			if next, err := r.current.Next(); !errors.Is(err, io.EOF) {
				return next, err
			}
		}
		if r.next == len(r.sheets) {
			return record.Record{}, io.EOF
		}
		if err := r.start(); err != nil {
			return record.Record{}, err
		}
	}
	return record.Record{}, fs.ErrClosed
}

// Schema merges those of the sheets, unless one was given.
func (r *reader) Schema() (*record.Schema, error) {
	if r.given != nil {
		return r.given, nil
	}
	if r.next == 0 && len(r.sheets) > 0 { // so that the first sheet, often the only one, is surveyed only once
		if err := r.start(); err != nil {
			return nil, err
		}
	}
	for len(r.schemas) < len(r.sheets) {
		if _, err := r.openSheet(len(r.schemas)); err != nil {
			return nil, err
		}
	}
	var merger convert.Merger
	for _, schema := range r.schemas {
		if len(schema.Fields) > 0 {
			merger.AddSchema(schema)
		}
	}
	return merger.Schema(), nil
}

func (r *reader) Close() error {
	r.closed, r.current = true, nil
	return nil
}
