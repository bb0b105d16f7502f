package convert

import (
	"bytes"
	"math"
	"slices"

	"github.com/weirflow/weir/sdk/record"
)

// Fits tells whether type t describes v as it is. Null fits every type, and an integer a decimal that has room.
func Fits(v record.Value, t *record.Type) bool {
	switch {
	case v.Kind() == record.KindNull:
		return true
	case t.Kind == record.KindChoice:
		i := nativeChoice(v, t.Choices)
		return i >= 0 && Fits(v, &t.Choices[i])
	case t.Kind == record.KindDecimal && (v.Kind() == record.KindDecimal || v.Kind() == record.KindInt):
		if t.Precision == 0 {
			return true
		}
		d, ok := digitsOf(v)
		return ok && d.fits(t)
	case v.Kind() != t.Kind:
		return false
	}
	switch t.Kind {
	case record.KindInt:
		return fitsBits(v.Int(), t.Precision)
	case record.KindFloat:
		_, bits := v.Float()
		return t.Precision == 0 || bits <= t.Precision
	case record.KindString:
		return len(t.Symbols) == 0 || slices.Contains(t.Symbols, v.Text())
	case record.KindTime, record.KindDateTime, record.KindInstant:
		return t.Precision == 0 || fractionDigits(v) <= t.Precision
	case record.KindArray:
		return t.Element == nil || !slices.ContainsFunc(v.Array(), func(item record.Value) bool { return !Fits(item, t.Element) })
	case record.KindMap:
		return t.Element == nil || !slices.ContainsFunc(v.Map(), func(e record.Entry) bool { return !Fits(e.Value, t.Element) })
	case record.KindRecord:
		return t.Schema == nil || RecordFits(v.Record(), t.Schema)
	default:
		return true
	}
}

// RecordFits tells whether schema has every field of r, with a type that fits its value.
func RecordFits(r *record.Record, schema *record.Schema) bool {
	if r.Schema == schema {
		return true
	}
	target := NewFinder(schema)
	for i, v := range r.Values {
		at := target.Index(r.Schema.Fields[i].Name)
		if at < 0 || !Fits(v, &schema.Fields[at].Type) {
			return false
		}
	}
	return true
}

// nativeChoice returns the place of the choice of v's own kind, or -1. It does not look inside a list, map or record,
// since trying each branch at each level of a recursive schema would take exponential time.
func nativeChoice(v record.Value, choices []record.Type) int {
	best, bestScore := -1, math.MinInt
	for i := range choices {
		t, score := &choices[i], 0
		switch kind := v.Kind(); {
		case kind == record.KindRecord && t.Kind == kind:
			score = likeness(v.Record().Schema, t.Schema)
		case kind == record.KindRecord && t.Kind == record.KindMap, kind == record.KindMap && t.Kind == record.KindRecord:
			score = math.MinInt + 1
		case kind == record.KindRecord || kind == record.KindMap || kind == record.KindArray:
			if t.Kind != kind {
				continue
			}
		case !Fits(v, t):
			continue
		case t.Kind != kind:
			score = -1
		case kind == record.KindFloat:
			score = -t.Precision // the narrowest that fits
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// likeness is higher the more fields of from have a place in to, and then the fewer of to's stay empty.
func likeness(from, to *record.Schema) int {
	if to == nil || from == to || from.Name != "" && from.Name == to.Name && from.Namespace == to.Namespace {
		return math.MaxInt
	}
	source, shared := NewFinder(from), 0
	for i := range to.Fields {
		if source.Match(&to.Fields[i]) >= 0 {
			shared++
		}
	}
	return shared<<16 - (len(to.Fields) - shared)
}

// Equal tells whether two values are of one kind and written alike: 1.0 and 1.00 differ.
func Equal(a, b record.Value) bool {
	if a.Kind() != b.Kind() {
		return false
	}
	switch a.Kind() {
	case record.KindString, record.KindDecimal:
		return a.Text() == b.Text()
	case record.KindFloat:
		x, xBits := a.Float()
		y, yBits := b.Float()
		return xBits == yBits && (x == y || math.IsNaN(x) && math.IsNaN(y))
	case record.KindBytes:
		return bytes.Equal(a.Bytes(), b.Bytes())
	case record.KindDate, record.KindTime, record.KindDateTime, record.KindInstant:
		return clock(a).Equal(clock(b))
	case record.KindArray:
		return slices.EqualFunc(a.Array(), b.Array(), Equal)
	case record.KindMap:
		return slices.EqualFunc(a.Map(), b.Map(), func(x, y record.Entry) bool { return x.Key == y.Key && Equal(x.Value, y.Value) })
	case record.KindRecord:
		return EqualRecords(a.Record(), b.Record())
	default:
		return a.Bool() == b.Bool() && a.Int() == b.Int()
	}
}

// EqualRecords tells whether two records have equal values under the same names, in the same order.
func EqualRecords(a, b *record.Record) bool {
	if len(a.Values) != len(b.Values) {
		return false
	}
	for i := range a.Values {
		if a.Schema.Fields[i].Name != b.Schema.Fields[i].Name || !Equal(a.Values[i], b.Values[i]) {
			return false
		}
	}
	return true
}
