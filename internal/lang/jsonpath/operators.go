package jsonpath

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/weirflow/weir/internal/lang/java"
)

type operator func(left, right operand) (bool, error)

var operators = map[string]operator{
	"==":       onValues(looselyEqual),
	"!=":       negate(onValues(looselyEqual)),
	"===":      onValues(strictlyEqual),
	"!==":      negate(onValues(strictlyEqual)),
	"<":        ordered(func(order int) bool { return order < 0 }),
	"<=":       ordered(func(order int) bool { return order <= 0 }),
	">":        ordered(func(order int) bool { return order > 0 }),
	">=":       ordered(func(order int) bool { return order >= 0 }),
	"=~":       matchesRegex,
	"in":       isIn,
	"nin":      negate(isIn),
	"subsetof": onLists(func(shared, size int) bool { return shared == size }),
	"anyof":    onLists(func(shared, _ int) bool { return shared > 0 }),
	"noneof":   onLists(func(shared, _ int) bool { return shared == 0 }),
	"contains": contains,
	"size":     onValues(hasSize),
	"empty":    isEmpty,
	"exists":   sameBool,
	// These take operands that only Jayway's Java API can build.
	"all": neverApplies, "type": neverApplies, "matches": neverApplies,
}

const errWrongOperand = mismatch("the operator does not apply to this kind of value")

var errNestedList = errors.New("a filter cannot search an array that holds arrays or objects")

func neverApplies(_, _ operand) (bool, error) { return false, errWrongOperand }

func onValues(test func(left, right Value) bool) operator {
	return func(left, right operand) (bool, error) { return test(left.value, right.value), nil }
}

func negate(op operator) operator {
	return func(left, right operand) (bool, error) {
		holds, err := op(left, right)
		return !holds, err
	}
}

// looselyEqual lets a number equal a string. The left side decides how they are compared.
func looselyEqual(left, right Value) bool {
	switch l, r := left.Kind(), right.Kind(); {
	case l == Number && (r == Number || r == String):
		order, ok := compareDecimals(left.Text(), right.Text())
		return ok && order == 0
	case l == String && r == Number:
		return left.Text() == right.Text()
	}
	return identical(left, right)
}

func strictlyEqual(left, right Value) bool {
	return left.Kind() == right.Kind() && looselyEqual(left, right)
}

// identical is Java's equals on parsed JSON: member order does not count, and 1 is not 1.0.
func identical(a, b Value) bool {
	if a.Kind() != b.Kind() || a.Kind() == undefined || a.Len() != b.Len() {
		return false
	}
	switch a.Kind() {
	case Number:
		order, _ := compareDecimals(a.Text(), b.Text())
		return order == 0 && strings.ContainsAny(a.Text(), ".eE") == strings.ContainsAny(b.Text(), ".eE")
	case Array:
		for x, y := a.children(), b.children(); x.next() && y.next(); {
			if !identical(x.value, y.value) {
				return false
			}
		}
		return true
	case Object:
		for name, value := range a.members() {
			if _, other := b.member(name.Text()); !identical(value, other) {
				return false
			}
		}
		return true
	default:
		return a.Text() == b.Text()
	}
}

func ordered(accept func(order int) bool) operator {
	return onValues(func(left, right Value) bool {
		switch l, r := left.Kind(), right.Kind(); {
		case l == Number && r == Number:
			order, _ := compareDecimals(left.Text(), right.Text())
			return accept(order)
		case l == String && r == String:
			return accept(slices.Compare(utf16Units(left), utf16Units(right)))
		}
		return false
	})
}

// utf16Units returns what Java orders and measures a string by.
func utf16Units(v Value) []uint16 { return utf16.Encode([]rune(v.Text())) }

func matchesRegex(left, right operand) (bool, error) {
	if (left.regex == nil) == (right.regex == nil) {
		return false, nil
	}
	regex, subject := right.regex, left.value
	if regex == nil {
		regex, subject = left.regex, right.value
	}
	if subject.Kind() != Array {
		return matchesText(regex, subject)
	}
	if _, err := isList(subject); err != nil {
		return false, err
	}
	for _, element := range subject.Elements() {
		if matched, err := matchesText(regex, element); matched || err != nil {
			return matched, err
		}
	}
	return false, nil
}

func matchesText(regex *java.Regex, v Value) (bool, error) {
	if kind := v.Kind(); kind == String || kind == Number || kind == Bool {
		return regex.Matches(v.Text())
	}
	return regex.Matches("")
}

// isList reports whether v is an array of scalars. An object is the one other value that is no error.
func isList(v Value) (bool, error) {
	if v.Scalar() {
		return false, errWrongOperand
	}
	for _, element := range v.Elements() {
		if !element.Scalar() {
			return false, errNestedList
		}
	}
	return v.Kind() == Array, nil
}

func listHas(list, v Value) bool {
	for _, element := range list.Elements() {
		if looselyEqual(v, element) {
			return true
		}
	}
	return false
}

func isIn(left, right operand) (bool, error) {
	ok, err := isList(right.value)
	return ok && listHas(right.value, left.value), err
}

// onLists makes an operator from how many of the left list's elements are in the right one.
func onLists(accept func(shared, size int) bool) operator {
	return func(left, right operand) (bool, error) {
		for _, v := range []Value{right.value, left.value} {
			if ok, err := isList(v); !ok {
				return false, err
			}
		}
		shared := 0
		for _, element := range left.value.Elements() {
			if listHas(right.value, element) {
				shared++
			}
		}
		return accept(shared, left.value.Len()), nil
	}
}

func contains(left, right operand) (bool, error) {
	if left.value.Kind() == Array {
		return isIn(right, left)
	}
	return left.value.Kind() == String && right.value.Kind() == String &&
		strings.Contains(left.value.Text(), right.value.Text()), nil
}

func hasSize(v, size Value) bool {
	if size.Kind() != Number {
		return false
	}
	switch want := int(toFloat(size)); v.Kind() {
	case String:
		return len(utf16Units(v)) == want
	case Array:
		return v.Len() == want
	default:
		return false
	}
}

func isEmpty(left, right operand) (bool, error) {
	v := left.value
	if v.Scalar() && v.Kind() != String {
		return false, nil
	}
	if right.value.Kind() != Bool {
		return false, errWrongOperand
	}
	empty := v.Len() == 0 && (!v.Scalar() || v.Text() == "")
	return empty == (right.value.Text() == "true"), nil
}

func sameBool(left, right operand) (bool, error) {
	if left.value.Kind() != Bool || right.value.Kind() != Bool {
		return false, errWrongOperand
	}
	return identical(left.value, right.value), nil
}
