package expr

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
)

// convert returns a node that gives n's values as another kind. Null stays null.
func convert(n node, to kind) (node, error) {
	switch {
	case to == anyKind || to == n.kind || to == numberKind && (n.kind == wholeKind || n.kind == decimalKind):
		return n, nil
	case n.kind == booleanKind && to != textKind,
		to == booleanKind && n.kind != textKind,
		to == decimalKind && n.kind == instantKind:
		return node{}, fmt.Errorf("%v cannot be used as %v", n.kind, to)
	}
	conversion := conversions[to]
	converted := node{kind: to, eval: func(s scope) (value, error) {
		v, err := n.eval(s)
		if err != nil || v.isNull() {
			return null, err
		}
		return conversion(v)
	}}
	if !n.isConstant {
		return converted, nil
	}
	v, err := converted.eval(scope{})
	return constant(to, v), err
}

var conversions = map[kind]func(value) (value, error){
	textKind:    func(v value) (value, error) { return text(v.String()), nil },
	booleanKind: func(v value) (value, error) { return boolean(strings.EqualFold(java.Trim(v.text), "true")), nil },
	numberKind:  toNumber,
	wholeKind:   toWhole,
	decimalKind: toDecimal,
	dateKind:    toDate,
	instantKind: toInstant,
}

func toNumber(v value) (value, error) {
	switch v.kind {
	case textKind:
		return parseNumber(java.Trim(v.text))
	case dateKind, instantKind:
		return whole(v.time().UnixMilli()), nil
	default:
		return v, nil
	}
}

func toWhole(v value) (value, error) {
	v, err := toNumber(v)
	if v.kind == decimalKind {
		return whole(java.ToLong(v.float())), nil
	}
	return v, err
}

func toDecimal(v value) (value, error) {
	v, err := toNumber(v)
	if v.kind == wholeKind {
		return decimal(v.float()), nil
	}
	return v, err
}

// otherDecimal matches the decimals that NiFi reads, beyond the plain 1.5.
var otherDecimal = regexp.MustCompile(
	`^(Infinity|NaN|(\d+(\.\d+)?|\.\d+)[eE][-+]?\d+|0[xX]([[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)[pP][-+]?\d+)$`)

// parseNumber gives null for a text that is not a number.
func parseNumber(s string) (value, error) {
	sign, unsigned := "", s
	if s != "" && (s[0] == '+' || s[0] == '-') {
		sign, unsigned = s[:1], s[1:]
	}
	before, after, point := strings.Cut(unsigned, ".")
	switch {
	case allDigits(unsigned):
		return parseWhole(s, 10)
	case len(unsigned) > 2 && strings.EqualFold(unsigned[:2], "0x") && strings.Trim(unsigned[2:], "0123456789abcdefABCDEF") == "":
		return parseWhole(sign+unsigned[2:], 16)
	case point && (before == "" || allDigits(before)) && allDigits(after), otherDecimal.MatchString(unsigned):
		f, err := java.ParseDouble(s)
		return decimal(f), err
	}
	return null, nil
}

func parseWhole(s string, radix int) (value, error) {
	n, err := strconv.ParseInt(s, radix, 64)
	if err != nil {
		return null, fmt.Errorf("%s is not a whole number of 64 bits in base %d", java.Excerpt(s), radix)
	}
	return whole(n), nil
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

func toDate(v value) (value, error) {
	s := java.Trim(v.text)
	switch {
	case v.kind == instantKind:
		return null, nil // As in NiFi.
	case v.kind == textKind && !allDigits(s):
		t, err := java.ParseDate(s)
		return date(t.UnixMilli()), err
	}
	millis, err := toWhole(v)
	return date(millis.number), err
}

func toInstant(v value) (value, error) {
	s := java.Trim(v.text)
	switch {
	case v.kind == dateKind:
		return null, nil // As in NiFi.
	case v.kind == textKind && !allDigits(s):
		t, err := java.ParseInstant(s)
		return instant(t), err
	}
	millis, err := toWhole(v)
	return instant(time.UnixMilli(millis.number)), err
}
