package table

import (
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// way is one of the two ways to read a number, or a date.
type way int8

const (
	decimalPoint, decimalComma way = 0, 1
	monthFirst, dayFirst       way = 0, 1
	undecided                  way = -1
)

// readings is what a text means in each way, or null where it means nothing.
type readings [2]record.Value

func both(v record.Value) readings { return readings{v, v} }

func (r *readings) has(w way) bool { return r[w].Kind() != record.KindNull }
func (r *readings) any() bool      { return r.has(0) || r.has(1) }
func (r *readings) ambiguous() bool {
	return r.has(0) && r.has(1) && !convert.Equal(r[0], r[1])
}

// first returns a reading, if there is any.
func (r *readings) first() record.Value {
	if r.has(0) {
		return r[0]
	}
	return r[1]
}

// evidence notes which ways some value of a column has called for.
type evidence [2]bool

func (e *evidence) add(r *readings) {
	if r.has(0) != r.has(1) {
		e[0], e[1] = e[0] || r.has(0), e[1] || r.has(1)
	}
}

func (e evidence) conflicts() bool { return e[0] && e[1] }

func (e evidence) way() way {
	switch {
	case e[0] == e[1]:
		return undecided
	case e[0]:
		return 0
	}
	return 1
}

// kinds is a set of record.Kind.
type kinds uint16

const (
	seenBool     kinds = 1 << record.KindBool
	seenNumber   kinds = 1 << record.KindDecimal
	seenText     kinds = 1 << record.KindString
	seenDate     kinds = 1 << record.KindDate
	seenTime     kinds = 1 << record.KindTime
	seenDateTime kinds = 1 << record.KindDateTime
	seenInstant  kinds = 1 << record.KindInstant
)

// survey is what all the values of a column have in common. It takes constant memory.
type survey struct {
	seen          kinds
	marks, orders evidence
	weakMarks     evidence // which counts against a type, but not for one
	measures      [2]measure
	// commaInDoubt says that some value is like 1,234, and weak that some is like 555 123 456.
	commaInDoubt, weak bool
	// finerThanMicros says that some time needs nine digits.
	finerThanMicros bool
	// typed says that a spreadsheet or a pattern gave some value a type.
	typed bool
}

func (s *survey) add(cell record.Value, o *Options) {
	switch kind := cell.Kind(); kind {
	case record.KindNull:
	case record.KindString:
		s.addText(strings.TrimSpace(cell.Text()), o)
	case record.KindInt:
		s.add(record.Decimal(strconv.FormatInt(cell.Int(), 10)), o)
	case record.KindDecimal:
		s.seen, s.typed = s.seen|seenNumber, true
		s.measures[decimalPoint].add(cell.Text())
		s.measures[decimalComma].add(cell.Text())
	default:
		s.typed = true
		s.addKind(cell)
	}
}

func (s *survey) addKind(v record.Value) {
	s.seen |= 1 << v.Kind()
	if v.Time().Nanosecond()%1000 != 0 || v.SinceMidnight()%1000 != 0 {
		s.finerThanMicros = true
	}
}

func (s *survey) addText(text string, o *Options) {
	if text == "" || s.seen&seenNumber == 0 && s.addByPattern(text, o) {
		return
	}
	if n, ok := parsePlain(text); ok && (n.scale == 0 || o.DecimalMark != ',' && !n.couldBeGrouped(text)) {
		s.addNumber()
		s.marks[decimalPoint] = s.marks[decimalPoint] || n.scale > 0
		s.measures[decimalPoint].addPlain(text, n)
		s.measures[decimalComma].addPlain(text, n)
		return
	}
	if _, ok := parseBool(text); ok {
		s.seen |= seenBool
	} else if !s.addSpelledTime(text, o) && !s.addSpelledNumber(text, o) {
		s.seen |= seenText
	}
}

// addByPattern measures a number that fits a pattern such as yyyyMMdd, since it is a date only if its whole column is.
func (s *survey) addByPattern(text string, o *Options) bool {
	v, ok := o.Formats.Infer(text)
	if !ok {
		return false
	}
	s.addKind(v)
	if _, isNumber := parsePlain(text); isNumber {
		s.measures[decimalPoint].add(text)
		s.measures[decimalComma].add(text)
	} else {
		s.typed = true
	}
	return true
}

// addNumber takes back the dates that only a pattern of digits had made of the numbers before.
func (s *survey) addNumber() {
	if s.seen&seenNumber == 0 && s.measures[0].whole > 0 && !s.typed {
		s.seen &^= seenDate | seenTime | seenDateTime
	}
	s.seen |= seenNumber
}

func (s *survey) addSpelledTime(text string, o *Options) bool {
	if o.PlainOnly {
		return false
	}
	t := parseTime(text)
	if !t.any() || o.hasPattern(t.first().Kind()) && !isISO(text) {
		return false
	}
	s.orders.add(&t.readings)
	s.addKind(t.first())
	return !t.code
}

func (s *survey) addSpelledNumber(text string, o *Options) bool {
	n := o.number(text)
	if !n.any() || o.PlainOnly && o.DecimalMark != ',' && n.readings[decimalPoint].Text() != text {
		return false
	}
	s.addNumber()
	if n.weak && o.DecimalMark == 0 {
		s.weak = true
		s.weakMarks.add(&n.readings)
	} else {
		s.marks.add(&n.readings)
	}
	s.commaInDoubt = s.commaInDoubt || n.ambiguous() && strings.Contains(text, ",")
	for w, reading := range n.readings {
		if reading.Kind() != record.KindNull {
			s.measures[w].add(reading.Text())
		}
	}
	return !n.code
}

// decimalMark returns how to read the column's ambiguous numbers. 1.234 is what it seems, unless commasAbout.
func (s *survey) decimalMark(commasAbout bool) way {
	if s.allMarks() == (evidence{}) && !s.commaInDoubt && !commasAbout {
		return decimalPoint
	}
	return s.allMarks().way()
}

func (s *survey) allMarks() evidence {
	return evidence{s.marks[0] || s.weakMarks[0], s.marks[1] || s.weakMarks[1]}
}

// fieldType returns the narrowest type that loses nothing of any value.
func (s *survey) fieldType(mark way, o *Options) record.Type {
	precision := 6
	if s.finerThanMicros {
		precision = 9
	}
	switch {
	case o.Grid && !s.typed && (o.PlainOnly || s.seen == seenNumber && s.measures[max(mark, decimalPoint)].scale == 0):
		// Whole numbers that someone made text are codes.
	case s.allMarks().conflicts(), s.orders.conflicts():
	case s.seen == seenNumber && (!s.weak || s.typed || s.marks.way() != undecided):
		return o.Formats.Inferred(s.measures[max(mark, decimalPoint)].fieldType())
	case s.seen == seenBool:
		return record.Type{Kind: record.KindBool}
	case s.seen == seenDate:
		return record.Type{Kind: record.KindDate}
	case s.seen == seenTime:
		return record.Type{Kind: record.KindTime, Precision: precision}
	case s.seen&^seenDate == seenDateTime:
		return record.Type{Kind: record.KindDateTime, Precision: precision}
	case s.seen == seenInstant:
		return record.Type{Kind: record.KindInstant, Precision: precision}
	}
	return record.Type{Kind: record.KindString}
}

func parseBool(text string) (value, ok bool) {
	value = len(text) == len("true") && strings.EqualFold(text, "true")
	return value, value || len(text) == len("false") && strings.EqualFold(text, "false")
}

func isISO(text string) bool {
	_, ok := convert.ParseISO(text)
	return ok
}

func (o *Options) hasPattern(kind record.Kind) bool {
	switch kind {
	case record.KindDate:
		return o.Formats.Date != nil
	case record.KindTime:
		return o.Formats.Time != nil
	default:
		return o.Formats.Timestamp != nil
	}
}

// number reads text in the ways that the options allow.
func (o *Options) number(text string) spelledNumber {
	n := parseNumber(text)
	switch o.DecimalMark {
	case '.':
		n.readings[decimalComma] = record.Value{}
	case ',':
		n.readings[decimalPoint] = record.Value{}
	}
	return n
}
