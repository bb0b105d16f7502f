package java

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParsedDate is a parsed text, and what it held.
type ParsedDate struct {
	// Time takes any missing field from 1970-01-01T00:00. It is in the text's
	// own zone if it has one, and otherwise in the zone given to Parse.
	Time    time.Time
	HasDate bool // A whole date: the year and the day in it.
	HasTime bool // A time of day: at least the hour.
	HasZone bool // An offset or a zone.
}

// Parse reads the whole of text, in zone unless the text names its own. Pass
// time.UTC for a date or a time that has no zone. As in Java, a day up to 31
// that is past the month's end becomes the month's last day.
func (p *DatePattern) Parse(text string, zone *time.Location) (ParsedDate, error) {
	r := dateReader{text: text, lenient: p.lenient, anyCase: p.anyCase}
	if !r.readAll(p.elements) {
		return ParsedDate{}, fmt.Errorf("%s does not fit the date pattern %q at character %d",
			Excerpt(text), p.source, Length(text[:r.at])+1)
	}
	parsed, err := r.fields.resolve(zone)
	if err != nil {
		return ParsedDate{}, fmt.Errorf("%s is not a date of the pattern %q: %w", Excerpt(text), p.source, err)
	}
	return parsed, nil
}

// Exists reports whether text fits the pattern and names a day that is in the
// calendar. When zone is a region, its clocks must also show that time on that day.
func (p *DatePattern) Exists(text string, zone *time.Location) bool {
	r := dateReader{text: text, lenient: p.lenient, anyCase: p.anyCase}
	return r.readAll(p.elements) && r.fields.exist(zone)
}

// A dateReader reads fields from a text without judging their values.
type dateReader struct {
	text             string
	at               int
	lenient, anyCase bool
	fields           fields
}

func (r *dateReader) readAll(elements []element) bool {
	return r.readElements(elements) && r.at == len(r.text)
}

func (r *dateReader) readElements(elements []element) bool {
	for i := range elements {
		if e := &elements[i]; e.padTo > 0 && !r.readPadded(e) || e.padTo == 0 && !r.read(e) {
			return false
		}
	}
	return true
}

func (r *dateReader) readPadded(e *element) bool {
	whole, end := r.text, r.at+e.padTo
	r.text = whole[:min(end, len(whole))]
	r.at = len(r.text) - len(strings.TrimLeft(r.text[r.at:], " "))
	ok := r.read(e) && (r.lenient || r.at == end)
	r.text = whole
	return ok
}

func (r *dateReader) read(e *element) bool {
	rest, lenient := r.text[r.at:], r.lenient || e.lenient
	switch e.kind {
	case literalElement:
		if !hasPrefix(rest, e.literal, r.anyCase) {
			return false
		}
		r.at += len(e.literal)
		return true
	case numberElement, shortYearElement:
		return r.readNumber(e, lenient)
	case fractionElement:
		return r.readFraction(e, lenient)
	case nameElement:
		return r.readName(e, lenient)
	case offsetElement:
		seconds, size := e.offset.cut(rest, lenient, r.anyCase)
		return size > 0 && r.take(offsetSeconds, int64(seconds), size)
	case zoneIDElement, zoneNameElement:
		return r.readZone(e)
	default:
		if before := *r; !r.readElements(e.children) {
			*r = before
		}
		return true
	}
}

// take records a field and moves past its text.
func (r *dateReader) take(f field, value int64, size int) bool {
	if !r.fields.set(f, value) {
		return false
	}
	r.at += size
	return true
}

func countDigits(text string, most int) int {
	n := 0
	for n < min(len(text), most) && isDigit(text[n]) {
		n++
	}
	return n
}

func (r *dateReader) readNumber(e *element, lenient bool) bool {
	rest := r.text[r.at:]
	plus, minus := strings.HasPrefix(rest, "+"), strings.HasPrefix(rest, "-")
	signSize := 0
	if plus || minus {
		if !e.allowsSign(plus, lenient) {
			return false
		}
		signSize = 1
	}
	least, most := e.digitRange(lenient)
	width := countDigits(rest[signSize:], most+e.reserved)
	if width < least {
		return false
	}
	width = max(least, width-e.reserved)
	value, err := strconv.ParseInt(rest[:signSize+width], 10, 64)
	if err != nil {
		return false
	}
	if !lenient && (minus && value == 0 || e.sign == plusIfTooWide && !minus && plus != (width > e.minWidth)) {
		return false
	}
	if e.kind == shortYearElement && width == 2 {
		value += 2000
	}
	return r.take(e.field, value, signSize+width)
}

func (e *element) allowsSign(plus, lenient bool) bool {
	switch e.sign {
	case plusIfTooWide:
		return true
	case minusOnly:
		return lenient || !plus
	default:
		return lenient && e.minWidth != e.maxWidth
	}
}

func (e *element) digitRange(lenient bool) (least, most int) {
	fixed := e.packed || e.reserved > 0 && e.minWidth == e.maxWidth && e.sign == unsigned
	if lenient && (!fixed || e.kind != numberElement) {
		return 1, 9
	}
	return e.minWidth, e.maxWidth
}

func (r *dateReader) readFraction(e *element, lenient bool) bool {
	least, most := e.minWidth, e.maxWidth
	if lenient {
		least, most = 0, 9
	}
	width := countDigits(r.text[r.at:], most)
	var nanos int64
	for i := range 9 {
		nanos *= 10
		if i < width {
			nanos += int64(r.text[r.at+i] - '0')
		}
	}
	return width >= least && r.take(nano, nanos, width)
}

func (r *dateReader) readName(e *element, lenient bool) bool {
	value, size := 0, 0
	for style, names := range fieldNames[e.field] {
		if style != e.style && (!lenient || style == narrowName && e.field != halfDay) { // Other initials are ambiguous.
			continue
		}
		for i, name := range names {
			if len(name) > size && hasPrefix(r.text[r.at:], name, r.anyCase) {
				value, size = i, len(name)
			}
		}
	}
	if size == 0 && lenient && (e.field == month || e.field == quarter) {
		return r.readNumber(&element{kind: numberElement, field: e.field, minWidth: 1, maxWidth: maxNumberWidth, sign: minusOnly}, true)
	}
	return size > 0 && r.take(e.field, fieldRanges[e.field].low+int64(value), size)
}

func (r *dateReader) readZone(e *element) bool {
	rest := r.text[r.at:]
	region, size := "", 0
	if e.kind == zoneNameElement {
		region, size = cutZoneName(rest, e.style == fullName, r.anyCase)
	}
	// A name may also be the start of an id, as in GMT+01:00 and EST5EDT.
	var zone *time.Location
	if size == 0 || size < len(rest) && rest[size] != ' ' {
		if byID, idSize := cutZoneID(rest); idSize > size {
			zone, size = byID, idSize
		}
	}
	if zone == nil {
		var err error
		if zone, err = LoadZone(region); err != nil {
			return false
		}
	}
	r.fields.zone = zone
	r.at += size
	return true
}
