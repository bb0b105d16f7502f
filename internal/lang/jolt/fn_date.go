package jolt

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/memo"
	"github.com/weirflow/weir/sdk/record"
)

var (
	datePatterns = memo.New(compiledKept, java.CompileDatePattern)
	zones        = memo.New(compiledKept, java.LoadZone)
	utc          = record.String("UTC")
)

// calendar is a pattern and a zone, in which times are read and written.
type calendar struct {
	pattern *java.DatePattern
	zone    *time.Location
}

func calendarOf(pattern, zone record.Value) (c calendar, ok bool) {
	if !isText(pattern) || !isText(zone) {
		return c, false
	}
	var patternErr, zoneErr error
	c.pattern, patternErr = datePatterns.Get(pattern.Text())
	c.zone, zoneErr = zones.Get(zone.Text())
	return c, patternErr == nil && zoneErr == nil
}

// readTime reads a text. A record's date or timestamp needs no reading, and is taken as it is.
func readTime(v, pattern, zone record.Value) (time.Time, bool) {
	c, ok := calendarOf(pattern, zone)
	switch kind := v.Kind(); {
	case !ok:
	case kind == record.KindInstant:
		return v.Time().In(c.zone), true
	case kind == record.KindDate || kind == record.KindDateTime:
		return java.InZone(v.Time(), c.zone), true
	case kind == record.KindString:
		parsed, err := c.pattern.Parse(v.Text(), c.zone)
		if !parsed.HasTime { // without a time, an offset in the text does not make an instant
			parsed.Time = java.InZone(java.WallClock(parsed.Time), c.zone)
		}
		return parsed.Time.In(c.zone), err == nil && parsed.HasDate
	}
	return time.Time{}, false
}

func (m *machine) writeTime(t time.Time, pattern, zone record.Value) (record.Value, bool) {
	c, ok := calendarOf(pattern, zone)
	if !ok {
		return null, false
	}
	return m.newText(c.pattern.Format(t.In(c.zone)))
}

// now takes (pattern, zone).
func now(m *machine, arguments []record.Value) (record.Value, bool) {
	if len(arguments) != 2 {
		return null, false
	}
	return m.writeTime(time.Now(), arguments[0], arguments[1])
}

// fromEpochMilli takes (milliseconds, pattern, zone).
func fromEpochMilli(m *machine, arguments []record.Value) (record.Value, bool) {
	if len(arguments) != 3 || !isNumber(arguments[0]) {
		return null, false
	}
	if millis, _ := truncate(arguments[0]); millis.Kind() == record.KindInt {
		return m.writeTime(time.UnixMilli(millis.Int()), arguments[1], arguments[2])
	}
	return null, false
}

func fromEpochMilliInUTC(m *machine, millis record.Value) (record.Value, bool) {
	return fromEpochMilli(m, []record.Value{millis, record.String("yyyy-MM-dd'T'HH:mm:ssX"), utc})
}

// toEpochMilli takes (date, pattern, zone).
func toEpochMilli(_ *machine, arguments []record.Value) (record.Value, bool) {
	if len(arguments) != 3 {
		return null, false
	}
	t, ok := readTime(arguments[0], arguments[1], arguments[2])
	return record.Int(t.UnixMilli()), ok
}

// formatDate takes (date, its pattern, the new pattern, [its zone, [the new zone]]).
func formatDate(m *machine, arguments []record.Value) (record.Value, bool) {
	if len(arguments) < 3 || len(arguments) > 5 {
		return null, false
	}
	from, to := utc, utc
	if len(arguments) > 3 {
		from, to = arguments[3], arguments[len(arguments)-1]
	}
	t, ok := readTime(arguments[0], arguments[1], from)
	if !ok {
		return null, false
	}
	return m.writeTime(t, arguments[2], to)
}

// moveDate makes a function of (date, pattern, period, zone). As in Jolt it moves the clock on the wall, so 24 hours
// are a day even when summer time starts.
func moveDate(sign int) function {
	return func(m *machine, arguments []record.Value) (record.Value, bool) {
		if len(arguments) != 4 {
			return null, false
		}
		t, isTime := readTime(arguments[0], arguments[1], arguments[3])
		p, isPeriod := parsePeriod(arguments[2].Text(), sign)
		if !isTime || !isPeriod {
			return null, false
		}
		wall := java.AddMonths(java.WallClock(t), p.months).AddDate(0, 0, p.days)
		wall = time.Unix(wall.Unix()+p.seconds, int64(wall.Nanosecond())+p.nanos).UTC()
		return m.writeTime(java.InZone(wall, t.Location()), arguments[1], arguments[3])
	}
}

type period struct {
	months, days   int
	seconds, nanos int64
}

var isoPeriod = regexp.MustCompile(strings.ReplaceAll(`(?i)^([-+]?)P(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#(?:[.,](\d{0,9}))?S)?)?$`,
	"#", `([-+]?\d{1,10})`))

// parsePeriod reads ISO 8601's P1Y2M3W4DT5H6M7.8S, and multiplies it by sign.
func parsePeriod(text string, sign int) (period, bool) {
	parts := isoPeriod.FindStringSubmatch(text)
	if parts == nil || strings.ContainsAny(text[len(text)-1:], "PpTt") {
		return period{}, false
	}
	if parts[1] == "-" {
		sign = -sign
	}
	count := func(part int) int64 {
		n, _ := strconv.ParseInt(parts[part], 10, 64) // one that is left out is 0
		return n * int64(sign)
	}
	const years, months, weeks, days, hours, minutes, seconds, fraction = 2, 3, 4, 5, 6, 7, 8, 9
	if parts[fraction] = (parts[fraction] + "000000000")[:9]; strings.HasPrefix(parts[seconds], "-") {
		parts[fraction] = "-" + parts[fraction]
	}
	return period{
		months: int(12*count(years) + count(months)), days: int(7*count(weeks) + count(days)),
		seconds: 3600*count(hours) + 60*count(minutes) + count(seconds), nanos: count(fraction),
	}, true
}
