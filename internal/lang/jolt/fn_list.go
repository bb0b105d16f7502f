package jolt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

func size(_ *machine, arguments []record.Value) (record.Value, bool) {
	if len(arguments) != 1 {
		return record.Int(int64(len(arguments))), len(arguments) > 0
	}
	switch v := arguments[0]; v.Kind() {
	case record.KindString:
		return record.Int(int64(java.Length(v.Text()))), true
	case record.KindBytes:
		return record.Int(int64(len(v.Bytes()))), true
	default:
		return record.Int(int64(sizeOf(v))), isList(v) || isObject(v)
	}
}

func elementAt(_ *machine, position record.Value, items []record.Value) (record.Value, bool) {
	i, ok := smallInteger(position)
	if !ok || i < 0 || i >= len(items) {
		return null, false
	}
	return items[i], true
}

func toList(m *machine, items []record.Value) (record.Value, bool) {
	return record.Array(m.padded(items, 0)), true
}

// sortItems gives nothing for items that have no order among them.
func sortItems(m *machine, items []record.Value) (record.Value, bool) {
	compare := orderOf(items[0])
	for _, item := range items[1:] {
		if compare == nil || item.Kind() != items[0].Kind() && (!isNumber(item) || !isNumber(items[0])) {
			return null, false
		}
	}
	sorted := m.padded(items, 0)
	slices.SortStableFunc(sorted, compare)
	return record.Array(sorted), true
}

func orderOf(v record.Value) func(a, b record.Value) int {
	switch v.Kind() {
	case record.KindInt, record.KindDecimal, record.KindFloat:
		return compareNumbers
	case record.KindString:
		return func(a, b record.Value) int { return compareText(a.Text(), b.Text()) }
	case record.KindBool:
		return func(a, b record.Value) int {
			return cmp.Compare(strconv.FormatBool(a.Bool()), strconv.FormatBool(b.Bool()))
		}
	case record.KindTime:
		return func(a, b record.Value) int { return cmp.Compare(a.SinceMidnight(), b.SinceMidnight()) }
	case record.KindDate, record.KindDateTime, record.KindInstant:
		return func(a, b record.Value) int { return a.Time().Compare(b.Time()) }
	}
	return nil
}

func (m *machine) squashNulls(v record.Value, deep bool) record.Value {
	return m.rebuilt(v, func(_ int, _ string, child record.Value) (record.Value, bool) {
		if deep {
			child = m.squashNulls(child, true)
		}
		return child, !isNull(child)
	})
}

func squashDuplicates(m *machine, items []record.Value) (record.Value, bool) {
	seen := make(map[string]bool, len(items))
	return m.rebuilt(record.Array(items), func(_ int, _ string, item record.Value) (record.Value, bool) {
		var w strings.Builder
		m.writeFingerprint(&w, sortKeys(m, item))
		isNew := !seen[w.String()]
		seen[w.String()] = true
		return item, isNew
	}), true
}

// writeFingerprint writes a text that equal values share. As in Java, 1.5 equals 1.50, and 1 does not equal 1.0.
func (m *machine) writeFingerprint(w *strings.Builder, v record.Value) {
	text, _ := scalarText(v)
	kind := v.Kind()
	switch {
	case kind == record.KindBytes:
		text = string(v.Bytes())
	case isFraction(v) && isFinite(v):
		kind, text = record.KindFloat, exact(v).String()
	}
	m.writeText(w, string(rune(kind))+strconv.Itoa(len(text)+sizeOf(v))+":"+text)
	for i := range sizeOf(v) {
		key, child := childOf(v, i)
		m.writeFingerprint(w, record.String(key))
		m.writeFingerprint(w, child)
	}
}
