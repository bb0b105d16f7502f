package scalar

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// compare orders two values. Text beside a number, a boolean, a date or a time is read as one, as in Calcite.
// The order is not known if either is null, or is blank text that would have to be read so.
func compare(a, b value) (order int, known bool, err error) {
	switch familyA, familyB := FamilyOf(a), FamilyOf(b); {
	case familyA == familyNull, familyB == familyNull:
		return 0, false, nil
	case familyA == familyB:
		return compareAlike(a, b), true, nil
	case familyB == familyText:
		order, known, err = compare(b, a)
		return -order, known, err
	case familyA == familyText:
		if isBlank(a) {
			return 0, false, nil
		}
		if spelled := Spelled(a); FamilyOf(spelled) == familyB {
			return compareAlike(spelled, b), true, nil
		}
	}
	return 0, false, fmt.Errorf("%s cannot be compared with %s", convert.Describe(a), convert.Describe(b))
}

func compareAlike(a, b value) int {
	var keyA, keyB [48]byte
	switch {
	case a.Kind() == record.KindString:
		return strings.Compare(a.Text(), b.Text())
	case a.Kind() == record.KindInt && b.Kind() == record.KindInt:
		return cmp.Compare(a.Int(), b.Int())
	case FamilyOf(a) == familyNumber:
		return bytes.Compare(appendNumberKey(keyA[:0], a), appendNumberKey(keyB[:0], b))
	}
	return bytes.Compare(AppendKey(nil, a), AppendKey(nil, b))
}

func isBlank(v value) bool { return v.Kind() == record.KindString && strings.TrimSpace(v.Text()) == "" }

// Spelled returns the number, boolean, date or time that a text spells, and any other value as it is.
// Two values can be equal only if what they spell is.
func Spelled(v record.Value) record.Value {
	if v.Kind() != record.KindString {
		return v
	}
	text := strings.TrimSpace(v.Text())
	if number, ok := parseNumber(text); ok {
		return number
	}
	if moment, ok := convert.ParseISO(text); ok {
		return moment
	}
	if yes := strings.EqualFold(text, "true"); yes || strings.EqualFold(text, "false") {
		return record.Bool(yes)
	}
	return v
}

// as returns v, or what it spells, as a value of a family. Blank text gives null.
func as(family Family, what string, v value) (value, error) {
	if isNull(v) || isBlank(v) {
		return null, nil
	}
	if spelled := Spelled(v); FamilyOf(spelled) == family {
		return spelled, nil
	}
	return null, fmt.Errorf("%s is not %s", convert.Describe(v), what)
}

// AsNumber returns v as a number, or null.
func AsNumber(v record.Value) (record.Value, error) { return as(familyNumber, "a number", v) }

// AsBool returns v as a boolean, or null.
func AsBool(v record.Value) (record.Value, error) {
	if v.Kind() == record.KindBool {
		return v, nil
	}
	return as(familyBool, "true or false", v)
}
