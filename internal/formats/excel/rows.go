package excel

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weirflow/weir/internal/formats/table"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// source is one sheet as a table.
type source struct {
	*Reading
	book  *workbook
	sheet sheet
}

func (s *source) Open() (table.Rows, error) {
	cells, err := s.sheet.open()
	if err != nil {
		return nil, s.failed(err)
	}
	return &rows{source: s, cells: cells}, nil
}

func (s *source) failed(err error) error {
	return fmt.Errorf("read the sheet %s: %w", java.Excerpt(s.sheet.name), err)
}

func (s *source) Place(row int) string {
	return fmt.Sprintf("row %d of sheet %s", row, java.Excerpt(s.sheet.name))
}

func (s *source) Excerpt(header, row *table.Row) ([]byte, error) {
	return s.workbookOf(s.sheet.name, header, row)
}

// rows gathers cells into rows.
type rows struct {
	*source
	cells   cells
	pending cell // the first of the next row, if its row is not 0
	ended   bool
	current table.Row
}

func (r *rows) Next() (*table.Row, error) {
	above := r.current.Number
	for !r.ended {
		filled, err := r.gather()
		if err != nil {
			return nil, r.failed(err)
		}
		if filled {
			r.current.AfterGap = r.current.Number > above+1
			return &r.current, nil
		}
	}
	return nil, io.EOF
}

// gather reads one row, and tells whether it holds more than white space.
func (r *rows) gather() (filled bool, err error) {
	row := &r.current
	*row = table.Row{Number: r.pending.row, Cells: row.Cells[:0]}
	for c := r.pending; ; {
		if c.kind != cellEmpty && c.row >= r.FirstRow {
			if err := r.add(c); err != nil {
				return false, err
			}
			filled = filled || c.kind != cellText || strings.TrimSpace(c.text) != ""
		}
		c, err = r.cells.next()
		switch r.ended = errors.Is(err, io.EOF); {
		case r.ended:
			return filled, nil
		case err != nil:
			return false, err
		case c.row < row.Number || c.row < 1:
			return false, fmt.Errorf("row %d comes after row %d, so the workbook is damaged", c.row, row.Number)
		case c.row > row.Number:
			r.pending = c
			return filled, nil
		}
	}
}

func (r *rows) add(c cell) error {
	row := &r.current
	if c.column < 0 || c.column >= MaxColumns {
		return fmt.Errorf("row %d has a cell outside the limit of %d columns", c.row, MaxColumns)
	}
	const cellBytes = 24
	if row.Size += len(c.text) + cellBytes; row.Size > MaxRowBytes {
		return errRowTooLarge
	}
	v, fault := r.book.value(c)
	if _, shown := errors.AsType[errorCell](fault); shown && r.ErrorsAsNull {
		v = record.Value{}
	} else if fault != nil {
		row.Faults = append(row.Faults, table.Fault{Column: c.column, Shows: v.Text(), Err: fault})
		v = record.Value{}
	}
	if more := c.column + 1 - len(row.Cells); more > 0 {
		row.Cells = append(row.Cells, make([]record.Value, more)...)
	}
	row.Cells[c.column] = v
	return nil
}
