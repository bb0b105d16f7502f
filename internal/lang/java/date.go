package java

import (
	"errors"
	"fmt"
	"strings"
)

const maxDatePatternBytes = 1000

// DatePattern is a compiled DateTimeFormatter pattern, in United States English.
// It is safe for concurrent use.
type DatePattern struct {
	source           string
	elements         []element
	lenient, anyCase bool
}

type elementKind uint8

const (
	literalElement elementKind = iota
	numberElement
	shortYearElement
	fractionElement
	nameElement
	offsetElement
	zoneIDElement
	zoneNameElement
	optionalElement
)

type signStyle uint8

const (
	unsigned       signStyle = iota
	minusOnly                // A plus is never written.
	plusIfTooWide            // Year 12345 is +12345 under yyyy.
	maxNumberWidth = 19
)

// Indexes into fieldNames.
const (
	shortName = iota
	fullName
	narrowName
)

// An element is one run of pattern letters, a literal or an optional section.
type element struct {
	kind               elementKind
	field              field
	sign               signStyle
	minWidth, maxWidth int
	// Numbers with nothing between them share one run of digits, as in yyyyMMdd.
	// The first leaves reserved digits for those after it, which are packed.
	reserved int
	packed   bool
	lenient  bool // Even in a strict pattern.
	padTo    int
	style    int
	literal  string
	offset   offsetStyle
	children []element
}

// CompileDatePattern is Java's DateTimeFormatter.ofPattern.
func CompileDatePattern(pattern string) (*DatePattern, error) {
	if len(pattern) > maxDatePatternBytes {
		return nil, fmt.Errorf("date pattern is longer than the limit of %d bytes", maxDatePatternBytes)
	}
	elements, _, err := compileElements(pattern, false)
	if err != nil {
		return nil, fmt.Errorf("date pattern %s: %w", Excerpt(pattern), err)
	}
	return &DatePattern{source: pattern, elements: elements}, nil
}

// Lenient returns a pattern that parses names in any case or length, and numbers of any width.
func (p *DatePattern) Lenient() *DatePattern {
	return &DatePattern{source: p.source, elements: p.elements, lenient: true, anyCase: true}
}

// UnmarshalText compiles text into p.
func (p *DatePattern) UnmarshalText(text []byte) error {
	compiled, err := CompileDatePattern(string(text))
	if err == nil {
		*p = *compiled
	}
	return err
}

// String returns the pattern as it was written.
func (p *DatePattern) String() string { return p.source }

// compileElements compiles to the end of the pattern or of an optional section.
func compileElements(pattern string, optional bool) (elements []element, rest string, err error) {
	for pattern != "" {
		e := element{kind: literalElement}
		switch c := pattern[0]; {
		case isLetter(c):
			e, pattern, err = cutLetters(pattern)
		case c == '\'':
			e.literal, pattern, err = cutQuoted(pattern[1:])
		case c == '[':
			e.kind = optionalElement
			e.children, pattern, err = compileElements(pattern[1:], true)
		case c == ']' && optional:
			return packNumbers(elements), pattern[1:], nil
		case c == ']':
			err = errors.New("a ] has no [")
		case c == '{' || c == '}' || c == '#':
			err = fmt.Errorf("%c is reserved; put it in single quotes", c)
		default:
			size := 1
			for size < len(pattern) && pattern[size] >= 0x80 {
				size++
			}
			e.literal, pattern = pattern[:size], pattern[size:]
		}
		if err != nil {
			return nil, "", err
		}
		elements = append(elements, e)
	}
	return packNumbers(elements), "", nil
}

func cutQuoted(pattern string) (literal, rest string, err error) {
	for i := 0; i < len(pattern); i++ {
		switch {
		case strings.HasPrefix(pattern[i:], "''"):
			i++
		case pattern[i] == '\'' && i == 0:
			return "'", pattern[1:], nil
		case pattern[i] == '\'':
			return strings.ReplaceAll(pattern[:i], "''", "'"), pattern[i+1:], nil
		}
	}
	return "", "", errors.New("a quote is not closed")
}

func cutLetters(pattern string) (e element, rest string, err error) {
	letters := strings.TrimLeft(pattern, "p")
	if letters == "" || !isLetter(letters[0]) {
		return e, "", errors.New("p must come before the letters that it pads")
	}
	rest = strings.TrimLeft(letters, letters[:1])
	count := len(letters) - len(rest)
	e, ok := letterElement(letters[0], count)
	if !ok {
		return e, "", fmt.Errorf("%s is not a supported field; put plain text in single quotes", letters[:count])
	}
	e.padTo = len(pattern) - len(letters)
	return e, rest, nil
}

func packNumbers(elements []element) []element {
	var first *element
	for i := range elements {
		e := &elements[i]
		switch {
		case e.padTo > 0 || e.kind != numberElement && e.kind != shortYearElement && e.kind != fractionElement:
			first = nil
		case first == nil:
			first = e
		case e.minWidth == e.maxWidth && e.sign == unsigned:
			first.reserved += e.maxWidth
			e.packed = true
		default:
			first.reserved, first.packed = 0, true
			first = e
		}
	}
	return elements
}

var letterFields = map[byte]field{
	'G': era, 'u': year, 'y': yearOfEra, 'Y': weekBasedYear, 'Q': quarter, 'q': quarter, 'M': month, 'L': month,
	'w': weekOfYear, 'W': weekOfMonth, 'F': alignedWeekOfMonth, 'D': dayOfYear, 'd': dayOfMonth, 'g': julianDay,
	'E': dayOfWeek, 'e': dayOfWeek, 'c': dayOfWeek, 'a': halfDay, 'B': dayPeriod,
	'H': hourOfDay, 'k': clockHourOfDay, 'K': hourOfHalfDay, 'h': clockHourOfHalfDay,
	'm': minute, 's': second, 'S': nano, 'n': nano, 'A': milliOfDay, 'N': nanoOfDay,
}

// letterElement returns what a letter means when written count times, if that is allowed.
func letterElement(letter byte, count int) (element, bool) {
	f := letterFields[letter]
	number := func(maxWidth int, sign signStyle) element {
		return element{kind: numberElement, field: f, minWidth: count, maxWidth: maxWidth, sign: sign}
	}
	plain := number(count, unsigned)
	if count == 1 {
		plain = number(maxNumberWidth, minusOnly)
	}
	name := element{kind: nameElement, field: f, style: max(count-3, shortName)}
	switch letter {
	case 'u', 'y', 'Y':
		return yearElement(f, count), count <= maxNumberWidth
	case 'M', 'L', 'Q', 'q', 'e', 'c':
		if count > 2 {
			return name, count <= 5
		}
		if f == dayOfWeek {
			return number(count, unsigned), letter == 'e' || count == 1
		}
		return plain, true
	case 'G', 'E':
		return name, count <= 5
	case 'a':
		name.style = shortName
		return name, true // NiFi 1.x flows write aa.
	case 'B':
		return name, count == 1 || count == 4 || count == 5
	case 'd', 'H', 'k', 'K', 'h', 'm', 's':
		return plain, count <= 2
	case 'F':
		return plain, count == 1
	case 'W':
		return number(1, unsigned), count == 1
	case 'w':
		return number(2, unsigned), count <= 2
	case 'D':
		if count == 1 {
			return plain, true
		}
		return number(3, unsigned), count <= 3
	case 'g':
		return number(maxNumberWidth, minusOnly), count <= maxNumberWidth
	case 'n', 'A', 'N':
		return number(maxNumberWidth, unsigned), count <= maxNumberWidth
	case 'S':
		return element{kind: fractionElement, field: f, minWidth: count, maxWidth: count}, count <= 9
	}
	return zoneElement(letter, count)
}

func yearElement(f field, count int) element {
	e := element{kind: numberElement, field: f, minWidth: count, maxWidth: maxNumberWidth, sign: minusOnly}
	if count == 2 {
		e.kind, e.maxWidth, e.sign = shortYearElement, 2, unsigned
	} else if count >= 4 {
		e.sign = plusIfTooWide
	}
	return e
}

func zoneElement(letter byte, count int) (element, bool) {
	e := element{kind: offsetElement, field: offsetSeconds}
	switch {
	case letter == 'V':
		return element{kind: zoneIDElement}, count == 2
	case letter == 'z':
		return element{kind: zoneNameElement, style: max(count-3, shortName)}, count <= 4
	case letter == 'O' && count == 1:
		e.offset = offsetStyle{prefix: "GMT", zero: "GMT", colon: true, shortHour: true, least: 1, most: 3}
	case (letter == 'O' || letter == 'Z') && count == 4:
		e.offset = offsetStyle{prefix: "GMT", zero: "GMT", colon: true, least: 2, most: 3}
	case letter == 'Z' && count < 4:
		return zoneElement('x', 2)
	case (letter == 'X' || letter == 'x' || letter == 'Z') && count <= 5:
		e.offset = offsetStyle{zero: "Z", colon: count == 3 || count == 5, least: min(count, 2), most: 2 + count/4}
		if letter == 'x' {
			e.offset.zero = [...]string{"+00", "+0000", "+00:00", "+0000", "+00:00"}[count-1]
		}
	default:
		return e, false
	}
	return e, true
}
