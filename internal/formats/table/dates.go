package table

import (
	"strings"
	"time"

	"github.com/weirflow/weir/sdk/record"
)

// spelledTime is a date, a time of day or both, as people write them.
type spelledTime struct {
	readings
	// shortYear says that the year has two digits, so that neither its century nor its place is sure.
	shortYear bool
	// code says that reading it as a time drops or adds something, as the offset of a zone, or the seconds of 10:30.
	code bool
}

// parseTime reads text with the month before the day, and with the day before the month.
func parseTime(text string) (s spelledTime) {
	const longest = len("Wednesday, September 30th, 2020 at 10:30:00.123456789 PM +02:00")
	if len(text) > longest {
		return s
	}
	if c := (cursor{text}); strings.IndexByte(text[:min(len(text), 3)], ':') > 0 {
		if clock, ok := c.clock(); ok && c.rest == "" {
			s.readings, s.code = both(record.Time(clock)), len(text) <= len("10:30")
		}
		return s
	}
	c := cursor{text}
	days, shortYear, ok := c.date()
	if !ok {
		return s
	}
	kind, clock, offset := record.KindDate, time.Duration(0), time.Duration(0)
	if c.rest != "" {
		if kind, clock, offset, ok = c.timeAfterDate(); !ok {
			return s
		}
	}
	s.shortYear, s.code = shortYear, offset != 0
	for way, day := range days {
		if way > 0 && day == days[0] {
			s.readings[way] = s.readings[0]
		} else {
			s.readings[way] = day.at(clock-offset, kind)
		}
	}
	return s
}

type calendarDay struct{ year, month, day int }

// at returns null for a day that does not exist.
func (d calendarDay) at(clock time.Duration, kind record.Kind) record.Value {
	midnight := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	switch {
	case d.month < 1 || d.month > 12 || d.day < 1 || d.day > 28 && midnight.Day() != d.day:
		return record.Value{}
	case kind == record.KindDate:
		return record.Date(midnight)
	case kind == record.KindInstant:
		return record.Instant(midnight.Add(clock))
	}
	return record.DateTime(midnight.Add(clock))
}

// cursor takes the parts of a date or time off the front of a text.
type cursor struct{ rest string }

// number takes a run of up to nine digits. Its length is 0 if there is none.
func (c *cursor) number() (value, length int) {
	for length < min(len(c.rest), 9) && c.rest[length]-'0' <= 9 {
		value = value*10 + int(c.rest[length]-'0')
		length++
	}
	c.rest = c.rest[length:]
	return value, length
}

// take takes the first of the words that comes next, in any case.
func (c *cursor) take(words ...string) bool {
	for _, word := range words {
		if len(c.rest) >= len(word) && (c.rest[:len(word)] == word || word[0] >= 'A' && strings.EqualFold(c.rest[:len(word)], word)) {
			c.rest = c.rest[len(word):]
			return true
		}
	}
	return false
}

// mark is take for one character, which is quicker.
func (c *cursor) mark(mark byte) bool {
	if c.rest == "" || c.rest[0] != mark {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) skip(marks string) { c.rest = strings.TrimLeft(c.rest, marks) }

func (c *cursor) date() (days [2]calendarDay, shortYear, ok bool) {
	first, length := c.number()
	switch {
	case length == 4:
		days[0], ok = c.afterYear(first)
		return [2]calendarDay{days[0], days[0]}, false, ok
	case length > 2:
		return days, false, false
	case length > 0 && len(c.rest) > 1 && c.rest[1]-'0' <= 9:
		return c.inDigits(first, length)
	}
	days[0], shortYear, ok = c.inWords(first)
	return [2]calendarDay{days[0], days[0]}, shortYear, ok
}

// afterYear reads on in 2024-03-01, 2024/3/1, 2024.03.01 or 2024年3月1日.
func (c *cursor) afterYear(year int) (calendarDay, bool) {
	mark, end := c.rest[:min(len(c.rest), 1)], ""
	if c.take("年") {
		mark, end = "月", "日"
	} else if !c.take("-", "/", ".") {
		return calendarDay{}, false
	}
	month, monthLength := c.number()
	marked := c.take(mark)
	day, dayLength := c.number()
	isVersion := mark == "." && monthLength+dayLength < 4
	return calendarDay{year, month, day}, marked && monthLength <= 2 && dayLength <= 2 && !isVersion && (end == "" || c.take(end))
}

// inDigits reads on in 3/1/2024, 03-01-2024 or 1.3.2024. Those who write points put the day first.
func (c *cursor) inDigits(first, firstLength int) (days [2]calendarDay, shortYear, ok bool) {
	mark := c.rest[:1]
	ok = c.take("/", "-", ".")
	second, secondLength := c.number()
	ok = ok && secondLength <= 2 && c.take(mark)
	year, yearLength := c.number()
	shortYear = yearLength == 2 && (mark == "/" || firstLength+secondLength == 4)
	days = [2]calendarDay{monthFirst: {year, first, second}, dayFirst: {year, second, first}}
	if mark == "." {
		days[monthFirst] = days[dayFirst]
	}
	return days, shortYear, ok && (yearLength == 4 || shortYear)
}

// inWords reads on in 1 March 2024, 01-Mar-2024 or Friday, March 1st, 2024. day is 0 if the text starts with a word.
func (c *cursor) inWords(day int) (_ calendarDay, shortYear, ok bool) {
	if day == 0 && c.name(7, func(i int) string { return time.Weekday(i).String() }) > 0 {
		c.skip(", ")
		day, _ = c.number()
	}
	if day > 0 {
		c.take("st", "nd", "rd", "th")
		c.skip(" -./")
	}
	month := c.name(12, func(i int) string { return time.Month(i + 1).String() })
	if c.skip(" -./,"); day == 0 {
		day, _ = c.number()
		c.take("st", "nd", "rd", "th")
		c.skip(" -/,")
	}
	year, yearLength := c.number()
	return calendarDay{year, month, day}, yearLength == 2, month > 0 && day <= 31 && (yearLength == 2 || yearLength == 4)
}

// name takes one of count English names, whole or cut to three letters, and returns its place from 1, or 0.
func (c *cursor) name(count int, nameOf func(int) string) int {
	for i := range count {
		if name := nameOf(i); c.take(name, name[:3]) {
			if name == "September" {
				c.take("t")
			}
			return i + 1
		}
	}
	return 0
}

func (c *cursor) timeAfterDate() (kind record.Kind, clock, offset time.Duration, ok bool) {
	if !c.take("T", " at ", " ", ", ") {
		return 0, 0, 0, false
	}
	c.skip(" ")
	if clock, ok = c.clock(); !ok || c.rest == "" {
		return record.KindDateTime, clock, 0, ok
	}
	c.skip(" ")
	if c.take("Z", "UTC", "GMT") && c.rest == "" {
		return record.KindInstant, clock, 0, true
	}
	offset, ok = c.offset()
	return record.KindInstant, clock, offset, ok && c.rest == ""
}

func (c *cursor) clock() (time.Duration, bool) {
	hour, hourLength := c.number()
	ok := hourLength > 0 && hourLength <= 2 && c.mark(':')
	minute, minuteLength := c.number()
	second, secondLength, nanos := 0, 2, 0
	if c.mark(':') {
		if second, secondLength = c.number(); c.mark('.') || c.mark(',') {
			var length int
			nanos, length = c.number()
			for ok = ok && length > 0; length < 9; length++ {
				nanos *= 10
			}
		}
	}
	if ahead := *c; len(c.rest) >= len("AM") {
		ahead.skip(" \u202f")
		if afternoon := ahead.take("PM", "p.m."); afternoon || ahead.take("AM", "a.m.") {
			if *c, ok, hour = ahead, ok && hour >= 1 && hour <= 12, hour%12; afternoon {
				hour += 12
			}
		}
	}
	ok = ok && minuteLength == 2 && secondLength == 2 && hour < 24 && minute < 60 && second < 60
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanos), ok
}

func (c *cursor) offset() (time.Duration, bool) {
	sign := time.Minute
	if c.mark('-') {
		sign = -sign
	} else if !c.mark('+') {
		return 0, false
	}
	hours, length := c.number()
	minutes, minutesLength := 0, 2
	if length == 4 {
		hours, minutes = hours/100, hours%100
	} else if c.mark(':') {
		minutes, minutesLength = c.number()
	}
	return time.Duration(hours*60+minutes) * sign, (length == 2 || length == 4) && minutesLength == 2 && hours <= 18 && minutes < 60
}
