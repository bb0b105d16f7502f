package java

import (
	"math"
	"testing"
)

func TestDoubleText(t *testing.T) {
	for text, f := range map[string]float64{
		"0.0": 0, "-0.0": math.Copysign(0, -1), "100.0": 100, "0.001": 0.001, "1.0E-4": 0.0001, "9999999.5": 9999999.5,
		"1.0E7": 1e7, "-1.2345E100": -1.2345e100, "4.9E-324": math.SmallestNonzeroFloat64, "-Infinity": math.Inf(-1),
	} {
		if got := FormatDouble(f); got != text {
			t.Errorf("FormatDouble(%v) = %s, want %s", f, got, text)
		}
		if got, err := ParseDouble(text); got != f || err != nil {
			t.Errorf("ParseDouble(%s) = %v, %v", text, got, err)
		}
	}
	if got := FormatFloat(0.1); got != "0.1" {
		t.Errorf("FormatFloat(0.1) = %s", got)
	}
}

func TestParseDoubleTakesOnlyJavasForms(t *testing.T) {
	for text, want := range map[string]float64{" 1.5f\n": 1.5, "5.": 5, "0x1p3": 8, "1e999": math.Inf(1)} {
		if got, err := ParseDouble(text); got != want || err != nil {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "d", "inf", "infinity", "nan", "1_000", "0x10", "1,5"} {
		if got, err := ParseDouble(text); err == nil {
			t.Errorf("%q: %v, want an error", text, got)
		}
	}
}
