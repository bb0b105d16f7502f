// Package csvformat holds the properties that say how CSV is laid out, for the components that read or write it.
package csvformat

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats/csv"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Layout is embedded by a component that has the property CSV Format. The component declares that one itself, and
// Character Set too, since their defaults and older names differ. CSV Format may be custom, rfc-4180, excel, tdf,
// mysql, informix-unload, informix-unload-csv, default or RFC4180.
type Layout struct {
	// What stands between values: one character or several, with \t for a tab. Without it, a reader works out whether
	// that is a comma, semicolon, tab or bar, and a writer takes a comma.
	Separator sdk.Expr[string] `prop:"Value Separator,optional" when:"CSV Format=custom"`
	// The character around a value that holds a separator or a line break. Within the value, it is doubled.
	Quote sdk.Expr[string] `prop:"Quote Character" default:"\"" when:"CSV Format=custom"`
	// The character that takes the meaning from the next one. NiFi's default is a backslash. Without it there is none,
	// so that C:\temp stays as it is.
	Escape sdk.Expr[string] `prop:"Escape Character,optional" when:"CSV Format=custom"`
	// The character that starts a line to be skipped.
	Comment sdk.Expr[string] `prop:"Comment Marker,optional" when:"CSV Format=custom"`
	// Drop the white space around each value.
	Trim bool `prop:"Trim Fields" default:"true" when:"CSV Format=custom"`
}

// Check is for the component's Validate method. It is given the CSV Format and the Record Separator.
func (l *Layout) Check(format, rowEnd string) error {
	if _, named := csv.Named(format); named {
		return nil
	}
	d := csv.Dialect{RowEnd: Unescape(rowEnd)}
	for _, mark := range l.marks(&d) {
		if text, constant := mark.property.Constant(); constant {
			if err := mark.set(text); err != nil {
				return sdk.Invalid(mark.name, "%v", err)
			}
		}
	}
	return check(&d)
}

// Dialect returns the layout of one FlowFile, given the CSV Format, Record Separator and Null String.
func (l *Layout) Dialect(format, rowEnd, null string, attributes record.Attributes) (csv.Dialect, error) {
	if d, named := csv.Named(format); named {
		return d, nil
	}
	d := csv.Dialect{Trim: l.Trim, RowEnd: Unescape(rowEnd), Null: Unescape(null)}
	for _, mark := range l.marks(&d) {
		text, err := mark.property.Eval(attributes)
		if err != nil {
			return d, fmt.Errorf("evaluate the %s: %w", mark.name, err)
		}
		if err := mark.set(text); err != nil {
			return d, fmt.Errorf("the %s %w", mark.name, err)
		}
	}
	return d, check(&d)
}

func check(d *csv.Dialect) error {
	if d.Escape == d.Quote {
		d.Escape = "" // a quote escapes itself in any case
	}
	return d.Check()
}

// DecimalMark returns the value of a Decimal Separator, or 0 if it is not set.
func DecimalMark(property string) byte {
	if property == "" {
		return 0
	}
	return property[0]
}

type mark struct {
	name     string
	property *sdk.Expr[string]
	into     *string
	several  bool
}

func (l *Layout) marks(d *csv.Dialect) [4]mark {
	return [...]mark{
		{"Value Separator", &l.Separator, &d.Separator, true},
		{"Quote Character", &l.Quote, &d.Quote, false},
		{"Escape Character", &l.Escape, &d.Escape, false},
		{"Comment Marker", &l.Comment, &d.Comment, false},
	}
}

func (m mark) set(text string) error {
	*m.into = Unescape(text)
	switch {
	case !m.several && len([]rune(*m.into)) > 1:
		return fmt.Errorf("must be one character, and not %q", text)
	case m.several && strings.EqualFold(text, "tab"):
		return errors.New(`must be \t for a tab`)
	}
	return nil
}
