package excel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/excel/display"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// Grid is a workbook as cells of text, with no thought of headers or types. It is not safe for concurrent use.
type Grid struct {
	// AsShown gives each value as its number format shows it, and not as it is stored.
	AsShown bool
	// False and True are what a boolean is written as.
	False, True string

	book    *workbook
	formats map[string]*display.Format
}

// GridCell is a cell that a file has, even if it is empty.
type GridCell struct {
	Column int // from 0
	Text   string
	IsText bool // it was not made from a number or a boolean
}

// Open reads what the sheets of a workbook share, and returns their names.
func (g *Grid) Open(in record.Input) (sheets []string, err error) {
	if g.book, err = (&Reading{}).openWorkbook(in); err != nil {
		return nil, err
	}
	g.formats = map[string]*display.Format{}
	for _, s := range g.book.sheets {
		sheets = append(sheets, s.name)
	}
	return sheets, nil
}

// EachRow streams the rows of a sheet that have cells, after the first skipped. visit must not keep them.
func (g *Grid) EachRow(ctx context.Context, sheet, skipped int, visit func([]GridCell) error) error {
	s := g.book.sheets[sheet]
	cells, err := s.open()
	if err == nil {
		err = g.gather(ctx, cells, skipped, visit)
	}
	if err != nil {
		return fmt.Errorf("read the sheet %s: %w", java.Excerpt(s.name), err)
	}
	return nil
}

func (g *Grid) gather(ctx context.Context, cells cells, skipped int, visit func([]GridCell) error) error {
	var row []GridCell
	for number, size := 1, 0; ; {
		c, err := cells.next()
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		if len(row) > 0 && (ended || c.row != number) {
			if err := cmp.Or(ctx.Err(), visit(row)); err != nil {
				return err
			}
			row, size = row[:0], 0
		}
		switch {
		case ended:
			return nil
		case c.row < number:
			return fmt.Errorf("row %d comes after row %d, so the workbook is damaged", c.row, number)
		case c.column < 0 || c.column >= MaxColumns || len(row) == MaxColumns:
			return fmt.Errorf("row %d has a cell outside the limit of %d columns", c.row, MaxColumns)
		}
		if number = c.row; number <= skipped {
			continue
		}
		text, err := g.textOf(c)
		if err != nil {
			return fmt.Errorf("row %d, column %d: %w", c.row, c.column+1, err)
		}
		if size += len(text); size > MaxRowBytes {
			return errRowTooLarge
		}
		row = append(row, GridCell{c.column, text, c.kind == cellText})
	}
}

func (g *Grid) textOf(c cell) (string, error) {
	switch {
	case c.kind == cellUncalculated:
		return "", errUncalculated
	case c.kind == cellBool && (c.text == "1" || c.text == "true"):
		return g.True, nil
	case c.kind == cellBool:
		return g.False, nil
	case g.AsShown && c.kind == cellText && c.text != "":
		return g.formatOf(c).Text(c.text), nil
	case g.AsShown && c.kind == cellNumber:
		if n, err := strconv.ParseFloat(c.text, 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			plain, err := new(convert.Formats).Text(exactNumber(c.text, n, c.formula))
			return g.formatOf(c).Number(n, plain, g.dayOf), err
		}
	}
	return c.text, nil
}

func (g *Grid) formatOf(c cell) *display.Format {
	const remembered = 1000
	code := g.book.format(c.style).shownBy()
	format := g.formats[code]
	if format == nil {
		if len(g.formats) == remembered {
			clear(g.formats)
		}
		format = display.Parse(code)
		g.formats[code] = format
	}
	return format
}

func (g *Grid) dayOf(days float64) (time.Time, bool) {
	v, err := g.book.moment(days, numberFormat{date: true})
	if err != nil {
		return time.Time{}, false
	}
	return v.Time(), true
}
