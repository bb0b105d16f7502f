// Package table turns rows of cells into records, for CSV and Excel alike. It finds the header, matches it to a schema
// or infers each column's type from all of its values, and reads numbers and dates as people spell them.
//
// It guesses nothing that could lose or change data. Where a table can be read in two ways, the error names the
// setting that decides.
package table

import (
	"slices"
	"sync/atomic"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// Row is a row that is not empty.
type Row struct {
	// Number is its line or row in the content, from 1.
	Number int
	// Cells are null where they are empty, and otherwise text, or what a spreadsheet says that they are.
	Cells []record.Value
	// Err says why the row cannot be read.
	Err error
	// Faults are the cells that have no value to give. They fail the row only if their column is read.
	Faults []Fault
	// AfterGap says that an empty row lies just above.
	AfterGap bool
	// Size is about how many bytes the cells keep alive.
	Size int
	// Text is the row as it was written, in a format that is text.
	Text []byte
}

// Fault is what is wrong with one cell.
type Fault struct {
	Column int
	Shows  string // what stands in the cell
	Err    error
}

// Rows streams a table.
type Rows interface {
	// Next returns a row that is valid until the next call, though its values stay so, or io.EOF.
	Next() (*Row, error)
}

// Source is a table in some format.
type Source interface {
	// Open starts at the first row. It may be called again, for another pass.
	Open() (Rows, error)
	// Place names a row for a message, such as "line 7".
	Place(number int) string
	// Excerpt returns content that holds only row, under header unless that is nil.
	Excerpt(header, row *Row) ([]byte, error)
}

// Header says whether a table has one.
type Header uint8

// The values of Header.
const (
	HeaderUnknown Header = iota
	HeaderPresent
	HeaderAbsent
)

// Options says how to read tables. It must not be copied or changed once it is in use.
type Options struct {
	Header Header
	// ByPosition gives the columns to a schema's fields in their order, whatever the header calls them.
	ByPosition bool
	// UniqueNames refuses a header that has a name twice.
	UniqueNames bool
	// AllText infers no types.
	AllText bool
	// PlainOnly infers only booleans, numbers as JSON spells them, and what fits Formats.
	PlainOnly bool
	// DecimalMark is '.' or ',', or 0 if each column has to show which it uses.
	DecimalMark byte
	Formats     convert.Formats
	// Grid says that cells have places and types of their own, as in a spreadsheet, and are not cut from a line.
	Grid bool

	// last lets tables of one shape, such as the messages of a topic, share a schema.
	last  atomic.Pointer[record.Schema]
	names atomic.Pointer[nameIndex]
}

// Hints is what is known of one table beforehand.
type Hints struct {
	// Schema is nil if it comes from the table.
	Schema *record.Schema
	// Pinned says that the user has named the first row, so that it is no title.
	Pinned bool
	// DecimalCommas says that the table is laid out as in countries where 1.234 is more than a thousand.
	DecimalCommas bool
}

func (r *Row) clone() *Row {
	kept := *r
	kept.Cells, kept.Faults = slices.Clone(r.Cells), slices.Clone(r.Faults)
	return &kept
}

func (r *Row) cell(column int) record.Value {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return record.Value{}
}

// filled counts the cells that hold something.
func (r *Row) filled() (n int) {
	for _, cell := range r.Cells {
		if cell.Kind() != record.KindNull {
			n++
		}
	}
	return n
}

// extent is the count of cells up to the last that holds something.
func (r *Row) extent() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].Kind() == record.KindNull {
		n--
	}
	return n
}
