// Package display writes a cell's value as its number format shows it, in United States English. The formats are those
// of ECMA-376, part 1, section 18.8.31.
package display

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Format is a parsed number format, such as #,##0.00;(#,##0.00).
type Format struct{ sections []section }

// section is one of the parts that semicolons divide: for positive numbers, negative ones, zero and text.
type section struct {
	tokens    []token
	condition func(float64) bool
}

func (s *section) has(kinds ...kind) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return slices.Contains(kinds, t.kind) })
}

// Builtin returns the code of a format that workbooks refer to by number, or "" for one that depends on the country.
func Builtin(id int) string {
	codes := [...]string{
		"General", "0", "0.00", "#,##0", "#,##0.00", "$#,##0;($#,##0)", "$#,##0;($#,##0)", "$#,##0.00;($#,##0.00)", "$#,##0.00;($#,##0.00)",
		"0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "m/d/yy", "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm",
		"h:mm:ss", "m/d/yy h:mm",
		37: "#,##0;(#,##0)", "#,##0;(#,##0)", "#,##0.00;(#,##0.00)", "#,##0.00;(#,##0.00)",
		"#,##0;(#,##0);-", "$* #,##0;$* (#,##0);$* -", "#,##0.00;(#,##0.00);-", "$* #,##0.00;$* (#,##0.00);$* -",
		"mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@",
	}
	if id < 0 || id >= len(codes) {
		return ""
	}
	return codes[id]
}

// Number shows a number. General writes it as plain, and calendar tells the time that a count of days stands for.
func (f *Format) Number(n float64, plain string, calendar func(days float64) (time.Time, bool)) string {
	s, signed := f.sectionFor(n)
	if s == nil {
		return plain
	}
	var text string
	switch size := math.Abs(n); {
	case s.has(datePart, elapsedPart, halfOfDay):
		var ok bool
		if text, ok = s.moment(n, calendar); !ok {
			return plain
		}
	case s.has(digit):
		text = s.number(size)
		signed = signed && strings.ContainsAny(text, "123456789") // what rounds to nothing has no sign
	default:
		text, signed = s.filled(strings.TrimPrefix(plain, "-")), signed && s.has(general, textPlace)
	}
	if text = strings.TrimSpace(text); signed && n < 0 {
		return "-" + text
	}
	return text
}

// Text shows text, which only a section with @ changes.
func (f *Format) Text(text string) string {
	if last := &f.sections[len(f.sections)-1]; last.has(textPlace) && !last.has(digit, datePart) {
		bare := section{tokens: slices.DeleteFunc(slices.Clone(last.tokens), func(t token) bool { return t.kind == gap })}
		return bare.filled(text)
	}
	return text
}

// sectionFor also tells whether a negative number still needs its sign. The section is nil if none applies.
func (f *Format) sectionFor(n float64) (_ *section, signed bool) {
	sections := f.sections[:min(len(f.sections), 3)]
	if last := len(sections) - 1; last > 0 && sections[last].has(textPlace) {
		sections = sections[:last]
	}
	if sections[0].condition != nil {
		for i := range sections {
			if s := &sections[i]; s.condition == nil || s.condition(n) {
				return s, s.condition == nil || s.condition(0) || s.condition(-n) // unless it is for negative numbers alone
			}
		}
		return nil, true
	}
	switch {
	case n < 0 && len(sections) > 1:
		return &sections[1], false
	case n == 0 && len(sections) > 2:
		return &sections[2], false
	}
	return &sections[0], true
}

// filled writes a section that takes a value whole.
func (s *section) filled(value string) string {
	var text strings.Builder
	for _, t := range s.tokens {
		if t.kind == general || t.kind == textPlace {
			text.WriteString(value)
			value = "" // so that a format cannot multiply it
		} else {
			text.WriteString(t.text)
		}
	}
	return text.String()
}

// conditionOf reads what stands in brackets as in [>=100], or returns nil.
func conditionOf(text string) func(float64) bool {
	operand := strings.TrimLeft(text, "<>=")
	operator := strings.TrimSuffix(text, operand)
	limit, err := strconv.ParseFloat(strings.TrimSpace(operand), 64)
	if err != nil || operator == "" {
		return nil
	}
	return func(n float64) bool {
		return n < limit && strings.Contains(operator, "<") || n > limit && strings.Contains(operator, ">") || n == limit && strings.Contains(operator, "=")
	}
}
