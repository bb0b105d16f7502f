package display

import (
	"math"
	"strconv"
	"strings"
)

// asFraction shows a number by a format such as # ?/? or ?/16, given the tokens on each side of its slash.
func asFraction(n float64, above, below []token) (string, bool) {
	var pattern string
	for len(below) > 0 && len(below[0].text) == 1 && strings.Contains("0123456789#?", below[0].text) {
		pattern, below = pattern+below[0].text, below[1:]
	}
	for len(above) > 0 && above[len(above)-1].kind == digit {
		above = above[:len(above)-1]
	}
	if pattern == "" {
		return "", false
	}
	whole, mixed := 0.0, indexOf(above, digit) >= 0
	if mixed {
		whole, n = math.Modf(n)
	}
	denominator, _ := strconv.ParseUint(pattern, 10, 31) // 0 unless the format gives it
	if denominator == 0 {
		const mostDigits = 4
		denominator = bestDenominator(n, uint64(math.Pow10(min(len(pattern), mostDigits)))-1)
	}
	numerator := math.Round(n * float64(denominator))
	if mixed && numerator == float64(denominator) {
		whole, numerator = whole+1, 0
	}
	digits, fraction := strconv.FormatFloat(whole, 'f', 0, 64), strconv.FormatFloat(numerator, 'f', 0, 64)+"/"+strconv.FormatUint(denominator, 10)
	if mixed && numerator == 0 {
		fraction = ""
	} else if whole == 0 {
		digits = ""
	}
	return fillWhole(above, digits, indexOf(above, comma) >= 0) + fraction + (&section{tokens: below}).filled(""), true
}

func bestDenominator(n float64, most uint64) (best uint64) {
	const exact = 1e-12
	least := math.Inf(1)
	_, n = math.Modf(n)
	for candidate := uint64(1); candidate <= most && least > exact; candidate++ {
		d := float64(candidate)
		if miss := math.Abs(math.Round(n*d)/d - n); miss < least-exact {
			best, least = candidate, miss
		}
	}
	return best
}
