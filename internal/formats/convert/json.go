package convert

import (
	"fmt"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/sdk/record"
)

// Suppression says which null fields are left out of a JSON object.
type Suppression uint8

// The kinds of Suppression.
const (
	SuppressNone Suppression = iota
	SuppressMissing
	SuppressNulls
)

// JSONStyle says how values are written as JSON. The zero value is compact, and leaves nothing out.
type JSONStyle struct {
	Formats
	// Pretty gives each field a line, laid out as NiFi does it.
	Pretty bool
	// Scientific lets numbers have an exponent.
	Scientific bool
	Suppress   Suppression
}

// Append appends v as JSON. Bytes are a list of signed numbers, as in NiFi, since Base64 could not be told from text.
func (s *JSONStyle) Append(dst []byte, v record.Value) ([]byte, error) { return s.value(dst, v, 0) }

// AppendRecord appends r as a JSON object.
func (s *JSONStyle) AppendRecord(dst []byte, r *record.Record) ([]byte, error) {
	return s.object(dst, r, 0)
}

func (s *JSONStyle) value(dst []byte, v record.Value, depth int) ([]byte, error) {
	switch v.Kind() {
	case record.KindNull:
		return append(dst, "null"...), nil
	case record.KindBool:
		return strconv.AppendBool(dst, v.Bool()), nil
	case record.KindInt:
		return strconv.AppendInt(dst, v.Int(), 10), nil
	case record.KindFloat:
		if f, _ := v.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			return append(appendFloat(append(dst, '"'), v, false), '"'), nil
		}
		return appendFloat(dst, v, s.Scientific), nil
	case record.KindDecimal:
		if !s.Scientific && HasExponent(v.Text()) {
			return appendPlain(dst, v)
		}
		return append(dst, v.Text()...), nil
	case record.KindString:
		return appendString(dst, v.Text())
	case record.KindBytes:
		dst = append(dst, '[')
		for i, b := range v.Bytes() {
			dst = strconv.AppendInt(s.beforeItem(dst, i), int64(int8(b)), 10)
		}
		return s.endList(dst), nil
	case record.KindDate, record.KindTime, record.KindDateTime, record.KindInstant:
		return s.temporal(dst, v)
	case record.KindArray:
		return s.list(dst, v.Array(), depth)
	case record.KindMap:
		return s.entries(dst, v.Map(), depth)
	case record.KindRecord:
		return s.object(dst, v.Record(), depth)
	default:
		return dst, fmt.Errorf("JSON has no form for a value of kind %s", v.Kind())
	}
}

func appendString(dst []byte, text string) ([]byte, error) {
	dst, err := jsontext.AppendQuote(dst, text)
	if err != nil {
		return dst, fmt.Errorf("%s is not UTF-8 text", Describe(record.String(text)))
	}
	return dst, nil
}

func (s *JSONStyle) temporal(dst []byte, v record.Value) ([]byte, error) {
	switch pattern, _ := s.pattern(v.Kind()); {
	case pattern != nil:
		return appendString(dst, pattern.Format(clock(v)))
	case s.EpochMillis:
		return s.appendTemporal(dst, v), nil
	}
	return append(s.appendTemporal(append(dst, '"'), v), '"'), nil
}

func (s *JSONStyle) list(dst []byte, items []record.Value, depth int) (_ []byte, err error) {
	dst = append(dst, '[')
	for i, item := range items {
		if dst, err = s.value(s.beforeItem(dst, i), item, depth); err != nil {
			return dst, InItem(i, err)
		}
	}
	return s.endList(dst), nil
}

func (s *JSONStyle) beforeItem(dst []byte, index int) []byte {
	if index > 0 {
		dst = append(dst, ',')
	}
	return s.space(dst)
}

func (s *JSONStyle) endList(dst []byte) []byte { return append(s.space(dst), ']') }

func (s *JSONStyle) object(dst []byte, r *record.Record, depth int) (_ []byte, err error) {
	dst = append(dst, '{')
	for i, v := range r.Values {
		if s.Suppress == SuppressNulls && v.Kind() == record.KindNull || s.Suppress == SuppressMissing && v.Missing() {
			continue
		}
		if dst, err = s.member(dst, r.Schema.Fields[i].Name, v, depth+1); err != nil {
			return dst, err
		}
	}
	return s.endObject(dst, depth), nil
}

func (s *JSONStyle) entries(dst []byte, entries []record.Entry, depth int) (_ []byte, err error) {
	dst = append(dst, '{')
	for _, entry := range entries {
		if dst, err = s.member(dst, entry.Key, entry.Value, depth+1); err != nil {
			return dst, err
		}
	}
	return s.endObject(dst, depth), nil
}

func (s *JSONStyle) member(dst []byte, name string, v record.Value, depth int) (_ []byte, err error) {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	if dst, err = appendString(s.line(dst, depth), name); err == nil {
		dst, err = s.value(s.space(append(s.space(dst), ':')), v, depth)
	}
	if err != nil {
		return dst, InField(name, err)
	}
	return dst, nil
}

func (s *JSONStyle) endObject(dst []byte, depth int) []byte {
	if dst[len(dst)-1] == '{' {
		return append(s.space(dst), '}')
	}
	return append(s.line(dst, depth), '}')
}

func (s *JSONStyle) space(dst []byte) []byte {
	if s.Pretty {
		return append(dst, ' ')
	}
	return dst
}

func (s *JSONStyle) line(dst []byte, depth int) []byte {
	if s.Pretty {
		dst = append(dst, '\n')
		for range depth {
			dst = append(dst, "  "...)
		}
	}
	return dst
}
