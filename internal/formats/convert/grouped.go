package convert

import (
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

// respell returns text that is to become a number without its groups, and with a decimal point.
func (f *Formats) respell(v record.Value, t *record.Type) (record.Value, error) {
	text, negative := strings.CutPrefix(v.Text(), "-")
	if digits, ok := Ungroup(strings.TrimPrefix(text, "+"), f.DecimalMark, negative); ok {
		return record.String(formats.Share(digits)), nil
	}
	if strings.Contains(text, ",") || f.DecimalMark == "," && strings.Contains(text, ".") {
		return v, fmt.Errorf("%w with the Decimal Separator %q", Mismatch(v, t), f.DecimalMark)
	}
	return v, nil
}

// notANumber names the setting for text that has a decimal comma or groups of digits.
func notANumber(v record.Value, t *record.Type) error {
	text := strings.TrimLeft(v.Text(), "+-")
	byPoint, point := Ungroup(text, ".", false)
	byComma, comma := Ungroup(text, ",", false)
	const remedy = "set the reader's Decimal Separator, and give it a schema if it has none"
	switch {
	case v.Kind() != record.KindString || !point && !comma:
		return Mismatch(v, t)
	case point && comma && string(byPoint) != string(byComma):
		return fmt.Errorf(`%w: it is ambiguous, %s with the decimal mark "." and %s with ","; %s`, Mismatch(v, t), byPoint, byComma, remedy)
	}
	return fmt.Errorf("%w: it has a decimal comma or groups of digits; %s", Mismatch(v, t), remedy)
}

func countDigits(text string) int {
	digits, _ := cutDigits(text)
	return len(digits)
}

// Ungroup writes an unsigned number with the given decimal mark, and perhaps groups of digits, in JSON's syntax.
func Ungroup(text, mark string, negative bool) (digits []byte, ok bool) {
	whole, fraction, marked := strings.Cut(text, mark)
	if text == "" || marked && (fraction == "" || countDigits(fraction) < len(fraction)) || !wellGrouped(whole) {
		return nil, false
	}
	digits = make([]byte, 0, len(text)+2)
	if negative {
		digits = append(digits, '-')
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	for i := range len(whole) {
		if whole[i]-'0' <= 9 {
			digits = append(digits, whole[i])
		}
	}
	if marked {
		digits = append(append(digits, '.'), fraction...)
	}
	return digits, true
}

var groupMarks = [...]string{",", ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"}

// wellGrouped tells whether text is digits alone, in threes, or in India's twos before a last three.
func wellGrouped(text string) bool {
	first := countDigits(text)
	if first == len(text) {
		return true
	}
	if first == 0 || first > 3 || text[0] == '0' {
		return false
	}
	for _, mark := range groupMarks {
		if inGroups(text[first:], mark, 3) || mark == "," && first <= 2 && inGroups(text[first:], mark, 2) {
			return true
		}
	}
	return false
}

func inGroups(text, mark string, size int) bool {
	for {
		rest, marked := strings.CutPrefix(text, mark)
		n := countDigits(rest)
		if text = rest[n:]; !marked || text == "" || n != size {
			return marked && text == "" && n == 3
		}
	}
}
