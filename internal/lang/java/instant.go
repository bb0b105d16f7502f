package java

import (
	"fmt"
	"sync"
	"time"
)

// builtInPattern compiles a pattern written in this package, then adjusts it
// in ways that pattern letters cannot say.
func builtInPattern(pattern string, adjust func(*element)) func() *DatePattern {
	var walk func([]element)
	walk = func(elements []element) {
		for i := range elements {
			adjust(&elements[i])
			walk(elements[i].children)
		}
	}
	return sync.OnceValue(func() *DatePattern {
		p, err := CompileDatePattern(pattern)
		if err != nil {
			panic(err)
		}
		walk(p.elements)
		p.anyCase = true
		return p
	})
}

var (
	isoDateTime = builtInPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSSSS", func(*element) {})
	dateText    = builtInPattern("EEE MMM dd HH:mm:ss zzz y", func(*element) {})
	slashedDate = builtInPattern("yyyy/MM/dd HH:mm:ss[.SSS]", func(*element) {})
	isoInstant  = builtInPattern("uuuu-MM-dd'T'HH:mm[:ss[.S]]XXXXX", func(e *element) {
		e.lenient = e.kind == fractionElement || e.kind == offsetElement
	})
	rfc1123 = builtInPattern("[EEE, ]d MMM uuuu HH:mm[:ss] xx", func(e *element) {
		e.lenient, e.offset.zero = true, "GMT"
	})
)

// FormatInstant is Java's Instant.toString: UTC, with 0, 3, 6 or 9 decimals.
func FormatInstant(t time.Time) string {
	var buffer [48]byte
	text := isoDateTime().AppendFormat(buffer[:0], t.UTC())
	switch nanos := t.Nanosecond(); {
	case nanos == 0:
		text = text[:len(text)-len(".000000000")]
	case nanos%1e6 == 0:
		text = text[:len(text)-6]
	case nanos%1e3 == 0:
		text = text[:len(text)-3]
	}
	return string(append(text, 'Z'))
}

// ParseInstant reads an ISO 8601 time with an offset, or an RFC 1123 time.
func ParseInstant(text string) (time.Time, error) {
	for _, pattern := range [...]*DatePattern{isoInstant(), rfc1123()} {
		if parsed, err := pattern.Parse(text, time.UTC); err == nil {
			return parsed.Time, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not an instant such as 2024-03-01T12:00:00Z or Fri, 1 Mar 2024 12:00:00 GMT", Excerpt(text))
}

// FormatDate is Java's Date.toString, in t's zone.
func FormatDate(t time.Time) string { return dateText().Format(t) }

// ParseDate reads what FormatDate writes, or yyyy/MM/dd HH:mm:ss[.SSS] in the host's zone.
func ParseDate(text string) (time.Time, error) {
	for _, pattern := range [...]*DatePattern{dateText(), slashedDate()} {
		if parsed, err := pattern.Parse(text, time.Local); err == nil {
			return parsed.Time, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a date such as 2024/03/01 12:00:00; give toDate its pattern", Excerpt(text))
}
