package expr

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

var numberFunctions = map[string]function{
	"toNumber":  on(wholeKind).gives(wholeKind, subjectItself),
	"toDecimal": on(decimalKind).gives(decimalKind, subjectItself),

	"gt": comparison(func(a, b int64) bool { return a > b }, func(a, b float64) bool { return a > b }),
	"ge": comparison(func(a, b int64) bool { return a >= b }, func(a, b float64) bool { return a >= b }),
	"lt": comparison(func(a, b int64) bool { return a < b }, func(a, b float64) bool { return a < b }),
	"le": comparison(func(a, b int64) bool { return a <= b }, func(a, b float64) bool { return a <= b }),

	"plus":     arithmetic(func(a, b int64) (int64, error) { return a + b, nil }, func(a, b float64) float64 { return a + b }),
	"minus":    arithmetic(func(a, b int64) (int64, error) { return a - b, nil }, func(a, b float64) float64 { return a - b }),
	"multiply": arithmetic(func(a, b int64) (int64, error) { return a * b, nil }, func(a, b float64) float64 { return a * b }),
	"divide":   arithmetic(dividing(func(a, b int64) int64 { return a / b }), func(a, b float64) float64 { return a / b }),
	"mod":      arithmetic(dividing(func(a, b int64) int64 { return a % b }), math.Mod),

	"math":      on(numberKind, textKind, numberKind).lastOptional(1).gives(numberKind, mathWithSubject),
	"toRadix":   on(wholeKind, wholeKind, wholeKind).lastOptional(1).gives(textKind, unlessNull(null, toRadix)),
	"fromRadix": on(textKind, wholeKind).gives(wholeKind, unlessNull(null, fromRadix)),
}

func comparison(wholes func(a, b int64) bool, decimals func(a, b float64) bool) function {
	return on(numberKind, numberKind).gives(booleanKind, unlessNull(no, func(a, b, _ value) (value, error) {
		if a.kind == wholeKind && b.kind == wholeKind {
			return boolean(wholes(a.number, b.number)), nil
		}
		return boolean(!b.isNull() && decimals(a.float(), b.float())), nil
	}))
}

func arithmetic(wholes func(a, b int64) (int64, error), decimals func(a, b float64) float64) function {
	return on(numberKind, numberKind).gives(numberKind, unlessNull(null, func(a, b, _ value) (value, error) {
		switch {
		case b.isNull():
			return null, nil
		case a.kind == wholeKind && b.kind == wholeKind:
			n, err := wholes(a.number, b.number)
			return whole(n), err
		}
		return decimal(decimals(a.float(), b.float())), nil
	}))
}

func dividing(divide func(a, b int64) int64) func(a, b int64) (int64, error) {
	return func(a, b int64) (int64, error) {
		if b == 0 {
			return 0, errors.New("division by zero")
		}
		return divide(a, b), nil
	}
}

func isRadix(v value) bool { return v.number >= 2 && v.number <= 36 }

func toRadix(n, radix, width value) (value, error) {
	if radix.isNull() {
		return null, nil
	}
	if !isRadix(radix) {
		radix = whole(10) // As Java's Long.toString does.
	}
	digits := strconv.FormatInt(n.number, int(radix.number))
	zeros, err := repeated("0", max(width.number, int64(len(digits)))-int64(len(digits)))
	return text(zeros + digits), err
}

func fromRadix(digits, radix, _ value) (value, error) {
	switch {
	case radix.isNull():
		return null, nil
	case !isRadix(radix):
		return null, fmt.Errorf("the radix is %d, and must be from 2 to 36", radix.number)
	}
	return parseWhole(digits.text, int(radix.number))
}
