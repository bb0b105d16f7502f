package logs

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// fields shows an expression a record's fields, and behind them a FlowFile's attributes.
type fields struct {
	formats    *convert.Formats
	attributes record.Attributes // may be nil

	record record.Record
	finder convert.Finder
	err    error // the first value that has no text
}

func (f *fields) reset(r record.Record) {
	if r.Schema != f.record.Schema {
		f.finder = convert.NewFinder(r.Schema)
	}
	f.record, f.err = r, nil
}

func (f *fields) Lookup(name string) (string, bool) {
	at := f.finder.Index(name)
	for i := 0; at < 0 && i < len(f.record.Values); i++ {
		if slices.Contains(f.record.Schema.Fields[i].Aliases, name) {
			at = i
		}
	}
	if at < 0 || f.record.Values[at].Kind() == record.KindNull {
		if f.attributes == nil {
			return "", false
		}
		return f.attributes.Lookup(name)
	}
	text, err := f.formats.Text(f.record.Values[at])
	if err == nil && !utf8.ValidString(text) {
		err = errors.New("the text is not UTF-8")
	}
	if err != nil && f.err == nil {
		f.err = convert.InField(name, err)
	}
	return text, true
}

// Names is for the functions that search names, such as allMatchingAttributes.
func (f *fields) Names() (names []string) {
	for i, v := range f.record.Values {
		if v.Kind() != record.KindNull {
			names = append(names, f.record.Schema.Fields[i].Name)
		}
	}
	if lister, ok := f.attributes.(interface{ Names() []string }); ok {
		for _, name := range lister.Names() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
