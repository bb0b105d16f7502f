// Package convert coerces values to types, gives their text forms, and merges schemas, for every record format.
//
// Nothing is lost in silence. A value that its target cannot hold is an error: 1.5 is no integer, 1.234 no decimal of
// scale 2, and a microsecond does not fit a millisecond timestamp. The one rounding is that of a fraction to the
// nearest float, which is what a float type asks for.
package convert

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// Formats says how dates, times and numbers are spelled. The zero value reads and writes ISO 8601.
type Formats struct {
	Date, Time, Timestamp *java.DatePattern
	// EpochMillis writes a kind that has no pattern as milliseconds, and reads every bare number as such.
	EpochMillis bool
	// DecimalMark, if set, is that of text which is read as a number. Such text may also group its digits.
	DecimalMark string
	// Doubles has a reader infer a double, and not a decimal, for a number with a fraction.
	Doubles bool
}

// To returns v as a value of type t. Null stays null, and blank text is null for a type that is not text or bytes.
func (f *Formats) To(v record.Value, t *record.Type) (record.Value, error) {
	if kind := v.Kind(); kind == record.KindNull ||
		kind == t.Kind && (kind == record.KindString && t.Symbols == nil || kind == record.KindInt && fitsBits(v.Int(), t.Precision)) {
		return v, nil
	}
	if t.Kind == record.KindChoice {
		i, err := f.Choose(v, t.Choices)
		if err != nil {
			return v, err
		}
		t = &t.Choices[i]
	}
	if v.Kind() == record.KindString && t.Kind != record.KindString && t.Kind != record.KindBytes {
		if v = record.String(strings.TrimSpace(v.Text())); v.Text() == "" {
			return record.Value{}, nil
		}
		if f.DecimalMark != "" && (exact(t.Kind) || t.Kind == record.KindFloat) {
			var err error
			if v, err = f.respell(v, t); err != nil {
				return v, err
			}
		}
	}
	switch t.Kind {
	case record.KindBool:
		return toBool(v, t)
	case record.KindInt:
		return f.toInt(v, t)
	case record.KindFloat:
		return toFloat(v, t)
	case record.KindDecimal:
		return toDecimal(v, t)
	case record.KindString:
		return f.toString(v, t)
	case record.KindBytes:
		return toBytes(v, t)
	case record.KindDate, record.KindTime, record.KindDateTime, record.KindInstant:
		return f.toTemporal(v, t)
	case record.KindArray:
		return f.toArray(v, t)
	case record.KindMap:
		return f.toMap(v, t)
	case record.KindRecord:
		return f.toRecord(v, t)
	default:
		return v, Mismatch(v, t)
	}
}

// Choose returns the place of the choice that suits v, which is not null: one that holds it as it is, or else one
// that it converts to, text being the last resort.
func (f *Formats) Choose(v record.Value, choices []record.Type) (int, error) {
	if i := nativeChoice(v, choices); i >= 0 {
		return i, nil
	}
	for _, textual := range [...]bool{false, true} {
		for i := range choices {
			if kind := choices[i].Kind; textual != (kind == record.KindString || kind == record.KindBytes) {
				continue
			}
			if _, err := f.To(v, &choices[i]); err == nil {
				return i, nil
			}
		}
	}
	return 0, Mismatch(v, &record.Type{Kind: record.KindChoice, Choices: choices})
}

// Conform returns r in the given schema. Fields are found by name or alias; those that the schema lacks are left
// out, and those that r lacks take their default or are missing. values, one for each field, receives the result.
func (f *Formats) Conform(r record.Record, schema *record.Schema, values []record.Value) (record.Record, error) {
	source := NewFinder(r.Schema)
	for i := range schema.Fields {
		field := &schema.Fields[i]
		var err error
		if values[i], err = f.To(source.Value(field, r.Values), &field.Type); err != nil {
			return record.Record{}, InField(field.Name, err)
		}
	}
	return record.Record{Schema: schema, Values: values, Origin: r.Origin}, nil
}

func toBool(v record.Value, t *record.Type) (record.Value, error) {
	switch kind, text := v.Kind(), v.Text(); {
	case kind == record.KindBool:
		return v, nil
	case strings.EqualFold(text, "true"), text == "1", v.Int() == 1:
		return record.Bool(true), nil
	case strings.EqualFold(text, "false"), text == "0", kind == record.KindInt && v.Int() == 0:
		return record.Bool(false), nil
	}
	return v, Mismatch(v, t)
}

func (f *Formats) toString(v record.Value, t *record.Type) (record.Value, error) {
	if v.Kind() != record.KindString {
		text, err := f.Text(v)
		if err != nil {
			return v, err
		}
		v = record.String(text)
	}
	if len(t.Symbols) > 0 && !slices.Contains(t.Symbols, v.Text()) {
		return v, Mismatch(v, t)
	}
	return v, nil
}

// toBytes takes text as its UTF-8, and a list of signed or unsigned bytes, which is how JSON carries them.
func toBytes(v record.Value, t *record.Type) (record.Value, error) {
	switch v.Kind() {
	case record.KindBytes:
		return v, nil
	case record.KindString:
		return record.Bytes([]byte(v.Text())), nil
	case record.KindArray:
		data := make([]byte, len(v.Array()))
		for i, item := range v.Array() {
			if item.Kind() != record.KindInt || item.Int() < math.MinInt8 || item.Int() > math.MaxUint8 {
				return v, InItem(i, fmt.Errorf("%s is not a byte", Describe(item)))
			}
			data[i] = byte(item.Int())
		}
		return record.Bytes(data), nil
	default:
		return v, Mismatch(v, t)
	}
}

func (f *Formats) toArray(v record.Value, t *record.Type) (record.Value, error) {
	if v.Kind() != record.KindArray {
		return v, Mismatch(v, t)
	}
	if t.Element == nil {
		return v, nil
	}
	items := make([]record.Value, len(v.Array()))
	for i, item := range v.Array() {
		var err error
		if items[i], err = f.To(item, t.Element); err != nil {
			return v, InItem(i, err)
		}
	}
	return record.Array(items), nil
}

func (f *Formats) toMap(v record.Value, t *record.Type) (record.Value, error) {
	entries, ok := Entries(v)
	if !ok {
		return v, Mismatch(v, t)
	}
	if t.Element == nil {
		return record.Map(entries), nil
	}
	converted := make([]record.Entry, len(entries))
	for i, entry := range entries {
		value, err := f.To(entry.Value, t.Element)
		if err != nil {
			return v, InField(entry.Key, err)
		}
		converted[i] = record.Entry{Key: entry.Key, Value: value}
	}
	return record.Map(converted), nil
}

func (f *Formats) toRecord(v record.Value, t *record.Type) (record.Value, error) {
	r, ok := AsRecord(v)
	if !ok {
		return v, Mismatch(v, t)
	}
	if t.Schema == nil || r.Schema == t.Schema {
		return record.Nested(r), nil
	}
	conformed, err := f.Conform(*r, t.Schema, make([]record.Value, len(t.Schema.Fields)))
	return record.Nested(&conformed), err
}

// Entries returns the entries of a map, or the fields of a record as entries. They must not be changed.
func Entries(v record.Value) ([]record.Entry, bool) {
	r := v.Record()
	if r == nil {
		return v.Map(), v.Kind() == record.KindMap
	}
	entries := make([]record.Entry, len(r.Values))
	for i, value := range r.Values {
		entries[i] = record.Entry{Key: r.Schema.Fields[i].Name, Value: value}
	}
	return entries, true
}

// AsRecord returns a nested record, or the entries of a map as one.
func AsRecord(v record.Value) (*record.Record, bool) {
	if v.Kind() != record.KindMap {
		return v.Record(), v.Kind() == record.KindRecord
	}
	r := &record.Record{Schema: &record.Schema{}}
	for _, entry := range v.Map() {
		r.Schema.Fields = append(r.Schema.Fields, record.Field{Name: entry.Key, Type: TypeOf(entry.Value), Nullable: true})
		r.Values = append(r.Values, entry.Value)
	}
	return r, true
}

// Text returns v as text. Null is empty, bytes must be UTF-8, and a list, map or record is JSON.
func (f *Formats) Text(v record.Value) (string, error) {
	if v.Kind() == record.KindString {
		return v.Text(), nil
	}
	text, err := f.AppendText(nil, v)
	return formats.Share(text), err
}

// AppendText appends what Text returns.
func (f *Formats) AppendText(dst []byte, v record.Value) ([]byte, error) {
	switch v.Kind() {
	case record.KindNull:
		return dst, nil
	case record.KindString:
		return append(dst, v.Text()...), nil
	case record.KindBytes:
		if !utf8.Valid(v.Bytes()) {
			return dst, fmt.Errorf("%s is not UTF-8 text", Describe(v))
		}
		return append(dst, v.Bytes()...), nil
	case record.KindFloat:
		return appendFloat(dst, v, false), nil
	case record.KindDate, record.KindTime, record.KindDateTime, record.KindInstant:
		return f.appendTemporal(dst, v), nil
	default:
		style := JSONStyle{Formats: *f}
		return style.Append(dst, v)
	}
}
