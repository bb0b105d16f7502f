package csvformat

import (
	"context"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/csv"
	"github.com/weirflow/weir/internal/formats/table"
	"github.com/weirflow/weir/sdk/record"
)

// Marks is Layout for a component that reads a file of its own. The component needs an Open method that hides this one.
type Marks struct{ Layout }

// Check is for the component's Validate method. format is its CSV Format.
func (m *Marks) Check(format string) error { return m.Layout.Check(format, "") }

// Types says what Open makes of the columns.
type Types bool

// The values of Types.
const (
	AllText  Types = false
	Inferred Types = true
)

// Open reads content that has a header. An empty value is null. After a *record.BadError, reading may go on.
func (m *Marks) Open(ctx context.Context, in record.Input, format string, set charset.Charset, types Types) (record.Reader, error) {
	d, err := m.Dialect(format, "", "", in.Attributes)
	if err != nil {
		return nil, err
	}
	options := &table.Options{Header: table.HeaderPresent, AllText: types == AllText}
	return csv.Reading{Dialect: d, Charset: set, Table: options}.Open(ctx, in, nil)
}
