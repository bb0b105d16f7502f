package display

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// decimal is 0.digits times ten to the power of point. It has the 15 digits that Excel keeps.
type decimal struct {
	digits string
	point  int
}

func decimalOf(n float64) decimal {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(n, 'e', 14, 64), "e")
	point, _ := strconv.Atoi(power) // it was just written
	return decimal{mantissa[:1] + mantissa[2:], point + 1}
}

// rounded rounds half up. whole has no zeros in front.
func (d decimal) rounded(places int) (whole, fraction string) {
	// The zeros in front leave room for a carry.
	lead := 1 + max(-d.point, 0)
	end := lead + d.point + places
	digits := []byte(strings.Repeat("0", lead) + d.digits + strings.Repeat("0", max(end-len(d.digits), 0)+1))
	for i, carry := end-1, digits[end] >= '5'; carry; i-- {
		if carry = digits[i] == '9'; carry {
			digits[i] = '0'
		} else {
			digits[i]++
		}
	}
	return strings.TrimLeft(string(digits[:end-places]), "0"), string(digits[end-places : end])
}

func indexOf(tokens []token, k kind) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.kind == k })
}

// cutAt divides tokens in front of the first of a kind.
func cutAt(tokens []token, k kind) (before, from []token) {
	if i := indexOf(tokens, k); i >= 0 {
		return tokens[:i], tokens[i:]
	}
	return tokens, nil
}

func count(tokens []token, k kind) (n int) {
	for _, t := range tokens {
		if t.kind == k {
			n++
		}
	}
	return n
}

// number shows a number that is not negative.
func (s *section) number(n float64) string {
	if i := indexOf(s.tokens, slash); i > 0 && s.tokens[i-1].kind == digit {
		if text, ok := asFraction(n, s.tokens[:i], s.tokens[i+1:]); ok {
			return text
		}
	}
	mantissa, power := cutAt(s.tokens, exponent)
	wholePart, fractionPart := cutAt(mantissa, point)
	grouped, thousands := commasIn(wholePart)
	_, moreThousands := commasIn(fractionPart)
	d, places := decimalOf(n), count(fractionPart, digit)
	d.point += 2*count(s.tokens, percent) - 3*(thousands+moreThousands)

	var suffix string
	if power != nil {
		by := 0
		if n != 0 {
			by = exponentOf(d, wholePart, places)
		}
		d.point -= by
		suffix = withExponent(by, power)
	}
	whole, fraction := d.rounded(places)
	return fillWhole(wholePart, whole, grouped) + fillFraction(fractionPart, fraction) + suffix
}

// commasIn tells whether a comma stands between digits, and how many follow the last, each of which divides by 1,000.
func commasIn(tokens []token) (grouped bool, trailing int) {
	afterDigit := false
	for _, t := range tokens {
		switch {
		case t.kind == digit:
			grouped, trailing, afterDigit = grouped || trailing > 0, 0, true
		case t.kind == comma && afterDigit:
			trailing++
		default:
			afterDigit = false
		}
	}
	return grouped, trailing
}

// exponentOf chooses the power of ten. With several places before the point, as in ##0.0E+0, it is a multiple of them.
func exponentOf(d decimal, wholePart []token, places int) int {
	width := max(count(wholePart, digit), 1)
	by := int(math.Floor(float64(d.point-1)/float64(width))) * width
	if whole, _ := (decimal{d.digits, d.point - by}).rounded(places); len(whole) > width {
		by += width
	}
	return by
}

func withExponent(by int, tokens []token) string {
	mark := tokens[0].text
	if by < 0 {
		mark = mark[:1] + "-"
	} else if mark[1] == '-' {
		mark = mark[:1]
	}
	return mark + fillWhole(tokens[1:], strconv.Itoa(max(by, -by)), false)
}

// unfilled is what a place shows without a digit.
func unfilled(place token) string {
	switch place.text {
	case "#":
		return ""
	case "?":
		return " "
	}
	return "0"
}

// fillWhole gives out digits from the right. The first place takes all that are left.
func fillWhole(tokens []token, digits string, grouped bool) string {
	var backwards []string
	first, written := indexOf(tokens, digit), 0
	put := func(text string) {
		if grouped && text != "" && text != " " {
			if written++; written > 1 && written%3 == 1 {
				backwards = append(backwards, ",")
			}
		}
		backwards = append(backwards, text)
	}
	for i, t := range slices.Backward(tokens) {
		switch {
		case t.kind == digit && digits == "":
			put(unfilled(t))
		case t.kind == digit:
			for more := true; more; more = i == first && digits != "" {
				put(digits[len(digits)-1:])
				digits = digits[:len(digits)-1]
			}
		case t.kind != comma:
			backwards = append(backwards, t.text)
		}
	}
	slices.Reverse(backwards)
	return strings.Join(backwards, "") + digits // which are left only by a format such as .00
}

func fillFraction(tokens []token, digits string) string {
	var text strings.Builder
	digits = strings.TrimRight(digits, "0")
	for _, t := range tokens {
		switch {
		case t.kind == digit && digits == "":
			text.WriteString(unfilled(t))
		case t.kind == digit:
			text.WriteByte(digits[0])
			digits = digits[1:]
		case t.kind != comma:
			text.WriteString(t.text)
		}
	}
	return text.String()
}
