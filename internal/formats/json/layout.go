package json

import (
	"strconv"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/jsonstring"
	"github.com/weirflow/weir/sdk/record"
)

// layouts keeps the names of recent schemas as JSON, since quoting them anew costs more than writing the values.
type layouts map[*record.Schema]*layout

type layout struct {
	names []byte // `,"name":` for each field
	ends  []int
}

// of returns nil for a schema with a name that JSON cannot hold.
func (all layouts) of(schema *record.Schema) *layout {
	l := all[schema]
	if l != nil {
		return l
	}
	if l = new(layout); len(all) == maxKnownShapes {
		for other, spare := range all { // a map's order is random enough
			delete(all, other)
			l.names, l.ends = spare.names[:0], spare.ends[:0]
			break
		}
	}
	for i := range schema.Fields {
		quoted, err := jsonstring.AppendQuoted(append(l.names, ','), schema.Fields[i].Name)
		if err != nil {
			return nil
		}
		l.names = append(quoted, ':')
		l.ends = append(l.ends, len(l.names))
	}
	all[schema] = l
	return l
}

// appendRecord gives what style.AppendRecord does, and is quick where that is compact. If plain is set, each value is
// certain to read back as it is.
func (all layouts) appendRecord(dst []byte, style *convert.JSONStyle, r *record.Record) (text []byte, plain bool, err error) {
	const widest = 4096
	if !style.Pretty && style.Suppress == convert.SuppressNone && len(r.Values) > 0 && len(r.Values) <= widest {
		if l := all.of(r.Schema); l != nil {
			if text, plain, err = l.appendRecord(dst, style, r); err == nil {
				return text, plain, nil
			}
		}
	}
	text, err = style.AppendRecord(dst, r) // it also gives the account of a fault
	return text, false, err
}

func (l *layout) appendRecord(dst []byte, style *convert.JSONStyle, r *record.Record) (_ []byte, plain bool, err error) {
	text, start, plain := dst, 0, true
	for i, end := range l.ends[:len(r.Values)] {
		text, start = append(text, l.names[start:end]...), end
		switch v := r.Values[i]; {
		case v.Kind() == record.KindDecimal && hasPlainFraction(v.Text()):
			text = append(text, v.Text()...)
		case v.Kind() == record.KindString:
			text, err = jsonstring.AppendQuoted(text, v.Text())
		case v.Kind() == record.KindInt:
			text = strconv.AppendInt(text, v.Int(), 10)
		default:
			text, err = style.Append(text, v)
			plain = plain && (v.Kind() == record.KindBool || v.Kind() == record.KindNull && !v.Missing())
		}
		if err != nil {
			return nil, false, err
		}
	}
	text[len(dst)] = '{'
	return append(text, '}'), plain, nil
}
