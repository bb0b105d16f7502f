package java

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// FormatDouble is Java's Double.toString: 1.0, 0.001, 1.0E-4, 1.0E7.
func FormatDouble(f float64) string { return formatFloat(f, 64) }

// FormatFloat is Java's Float.toString.
func FormatFloat(f float32) string { return formatFloat(float64(f), 32) }

func formatFloat(f float64, bits int) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size == 0 || size >= 1e-3 && size < 1e7:
		if f == math.Trunc(f) {
			return strconv.FormatFloat(f, 'f', 1, bits)
		}
		return strconv.FormatFloat(f, 'f', -1, bits)
	}
	text := strconv.FormatFloat(f, 'e', -1, bits)
	if !strings.Contains(text, ".") {
		text = strconv.FormatFloat(f, 'e', 1, bits)
	}
	digits, exponent, _ := strings.Cut(text, "e")
	return digits + "E" + strings.TrimPrefix(exponent[:1], "+") + strings.TrimPrefix(exponent[1:], "0")
}

// ParseDouble is Java's Double.parseDouble. It allows surrounding space, a type
// suffix as in 1.5f, and hexadecimal. A number too large to hold is infinite.
func ParseDouble(s string) (float64, error) {
	text := Trim(s)
	switch text {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), nil
	case "Infinity", "+Infinity":
		return math.Inf(1), nil
	case "-Infinity":
		return math.Inf(-1), nil
	}
	if last := len(text) - 1; last > 0 && strings.IndexByte("fFdD", text[last]) >= 0 {
		text = text[:last]
	}
	f, err := strconv.ParseFloat(text, 64)
	// Go alone reads 1_000, inf and nan.
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "_nN") {
		return 0, fmt.Errorf("%s is not a number", Excerpt(s))
	}
	return f, nil
}

// ToLong is Java's cast from double to long: it truncates and saturates, and NaN is 0.
func ToLong(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= math.MaxInt64:
		return math.MaxInt64
	case f <= math.MinInt64:
		return math.MinInt64
	}
	return int64(f)
}
