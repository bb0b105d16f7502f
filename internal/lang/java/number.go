package java

import "strconv"

// FormatDouble is Java's Double.toString.
func FormatDouble(f float64) string { return strconv.FormatFloat(f, 'g', -1, 64) }

// ParseDouble is Java's Double.parseDouble.
func ParseDouble(s string) (float64, error) { return strconv.ParseFloat(s, 64) }
