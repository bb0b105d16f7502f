package excel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/csv"
	"github.com/weirflow/weir/internal/formats/excel"
	"github.com/weirflow/weir/internal/kit/csvformat"
	"github.com/weirflow/weir/sdk/record"
)

// conversion is how one workbook becomes CSV.
type conversion struct {
	grid           excel.Grid
	writing        csv.Writing
	skippedRows    int
	skippedColumns []int
	byFirstRow     bool
	withoutHeader  bool
	defuse         bool
	output         bounded
}

// leastOutputLimit is what even the smallest workbook may give.
const leastOutputLimit = 256 << 20

// bounded limits all sheets together. A shared string, or one cell far to the right, can make each short row a long line.
type bounded struct {
	to             io.Writer
	written, limit int64
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.written += int64(len(p)); b.written > b.limit {
		return 0, fmt.Errorf("the CSV is larger than the limit of %d MB for a workbook of this size; look for a stray cell far to the right", b.limit>>20)
	}
	return b.to.Write(p)
}

var errSeenEnough = errors.New("the first row was read")

// places returns where each column of a sheet stands in a row of CSV, or -1, and the length of such a row.
func (c *conversion) places(ctx context.Context, sheet int) (places []int, width int, _ error) {
	first, last := excel.MaxColumns, -1
	err := c.grid.EachRow(ctx, sheet, c.skippedRows, func(row []excel.GridCell) error {
		for _, cell := range row {
			if cell.Text != "" || c.byFirstRow {
				first, last = min(first, cell.Column), max(last, cell.Column)
			}
		}
		if c.byFirstRow {
			return errSeenEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errSeenEnough) {
		return nil, 0, err
	}
	places = slices.Repeat([]int{-1}, last+1)
	for column := first; column <= last; column++ {
		if !slices.Contains(c.skippedColumns, column) {
			places[column] = width
			width++
		}
	}
	return places, width, nil
}

func (c *conversion) write(ctx context.Context, to io.Writer, sheet int) (rows int, _ error) {
	places, width, err := c.places(ctx, sheet)
	if err != nil {
		return 0, err
	}
	line := record.Record{Schema: &record.Schema{Fields: make([]record.Field, width)}, Values: make([]record.Value, width)}
	c.output.to = to
	writer, err := c.writing.Open(record.Output{To: &c.output}, line.Schema)
	if err != nil {
		return 0, err
	}
	skipNext := c.withoutHeader
	err = c.grid.EachRow(ctx, sheet, c.skippedRows, func(row []excel.GridCell) error {
		if !c.fill(line.Values, places, row) {
			return nil
		}
		if skipNext {
			skipNext = false
			return nil
		}
		rows++
		return writer.Write(line)
	})
	if err == nil {
		_, err = writer.Close()
	}
	return rows, err
}

// fill puts a row's cells in their places, and tells whether any has a value.
func (c *conversion) fill(values []record.Value, places []int, row []excel.GridCell) (filled bool) {
	clear(values)
	for _, cell := range row {
		if cell.Text == "" || cell.Column >= len(places) || places[cell.Column] < 0 {
			continue
		}
		if c.defuse && !isSignedAmount(cell) {
			cell.Text = csvformat.Defused(cell.Text)
		}
		values[places[cell.Column]], filled = record.String(cell.Text), true
	}
	return filled
}

// isSignedAmount tells a number such as -$5.00 from one that its format, which may hold any text, turns into a call.
func isSignedAmount(cell excel.GridCell) bool {
	return !cell.IsText && (cell.Text[0] == '-' || cell.Text[0] == '+') && !strings.ContainsAny(cell.Text, "(|!")
}
