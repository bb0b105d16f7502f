package convert

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

const (
	day            = 24 * time.Hour
	secondsPerDay  = int64(day / time.Second)
	layoutTime     = "15:04:05.999999999"
	layoutDateTime = time.DateOnly + "T" + layoutTime
)

// pattern returns the pattern for a kind, which may be nil, and the setting that gives it.
func (f *Formats) pattern(kind record.Kind) (*java.DatePattern, string) {
	switch kind {
	case record.KindDate:
		return f.Date, "Date Format"
	case record.KindTime:
		return f.Time, "Time Format"
	default:
		return f.Timestamp, "Timestamp Format"
	}
}

// Infer returns text as a timestamp, date or time if it fits one of the patterns that are set.
func (f *Formats) Infer(text string) (record.Value, bool) {
	for _, kind := range [...]record.Kind{record.KindDateTime, record.KindDate, record.KindTime} {
		if pattern, _ := f.pattern(kind); pattern != nil {
			if v, ok := parsePattern(pattern, text, kind); ok {
				return v, true
			}
		}
	}
	return record.Value{}, false
}

func parsePattern(pattern *java.DatePattern, text string, kind record.Kind) (record.Value, bool) {
	parsed, err := pattern.Parse(text, time.UTC)
	// Parse moves February 30 to the end of the month, as Java does.
	if err != nil || parsed.HasDate && parsed.Time.Day() >= 28 && !pattern.Exists(text, time.UTC) {
		return record.Value{}, false
	}
	switch wall := java.WallClock(parsed.Time); {
	case kind == record.KindTime:
		return record.Time(wall.Sub(wall.Truncate(day))), parsed.HasTime
	case kind == record.KindDate:
		return record.Date(wall), parsed.HasDate
	case parsed.HasZone:
		return record.Instant(parsed.Time), parsed.HasDate
	default:
		return record.DateTime(wall), parsed.HasDate
	}
}

// ParseISO reads an ISO 8601 date, time, date-time or instant, as the kind that the text spells.
// A space may stand for the T, and the seconds may be left out.
func ParseISO(text string) (record.Value, bool) {
	const dateLength = len(time.DateOnly)
	if len(text) > 2 && text[2] == ':' {
		t, ok := parseAny(text, layoutTime, "15:04")
		return record.Time(t.Sub(t.Truncate(day))), ok
	}
	if len(text) <= dateLength {
		t, ok := parseAny(text, time.DateOnly)
		return record.Date(t), ok
	}
	if text[dateLength] == ' ' {
		text = text[:dateLength] + "T" + text[dateLength+1:]
	}
	const toMinutes = time.DateOnly + "T15:04"
	for _, c := range text[dateLength:] {
		if c == 'Z' || c == '+' || c == '-' {
			t, ok := parseAny(text, time.RFC3339Nano, layoutDateTime+"Z0700", layoutDateTime+"Z07", toMinutes+"Z07:00")
			return record.Instant(t), ok
		}
	}
	t, ok := parseAny(text, layoutDateTime, toMinutes)
	return record.DateTime(t), ok
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// toTemporal takes a time without a zone to be in UTC where an instant is wanted, and the other way round.
func (f *Formats) toTemporal(v record.Value, t *record.Type) (record.Value, error) {
	read, err := f.readTemporal(v, t)
	switch {
	case err != nil:
		return v, err
	case (read.Kind() == record.KindTime) != (t.Kind == record.KindTime):
		return v, Mismatch(v, t)
	case t.Precision > 0 && fractionDigits(read) > t.Precision:
		return v, wouldLose(v, t)
	case read.Kind() == t.Kind:
		return read, nil
	case t.Kind == record.KindInstant:
		return record.Instant(read.Time()), nil
	case t.Kind == record.KindDateTime:
		return record.DateTime(read.Time()), nil
	case !read.Time().Equal(read.Time().Truncate(day)):
		return v, wouldLose(v, t)
	}
	return record.Date(read.Time()), nil
}

// readTemporal returns v as a date or time of whichever kind it spells.
func (f *Formats) readTemporal(v record.Value, t *record.Type) (record.Value, error) {
	switch v.Kind() {
	case record.KindDate, record.KindTime, record.KindDateTime, record.KindInstant:
		return v, nil
	case record.KindInt, record.KindString:
	default:
		return v, Mismatch(v, t)
	}
	pattern, setting := f.pattern(t.Kind)
	if pattern != nil {
		text, _ := f.Text(v) // a pattern such as yyyyMMdd fits a number too
		if read, ok := parsePattern(pattern, text, t.Kind); ok {
			return read, nil
		}
		// A number that misses a pattern of digits is a wrong date, and not a count since 1970.
		if _, rest := cutDigits(pattern.Format(time.Time{})); rest == "" {
			return v, fmt.Errorf("%w in the %s %q", Mismatch(v, t), setting, pattern)
		}
	}
	if v.Kind() == record.KindInt {
		return f.fromCount(v.Int(), t)
	}
	if read, ok := ParseISO(v.Text()); ok {
		return read, nil
	}
	if pattern != nil {
		return v, fmt.Errorf("%w in the %s %q", Mismatch(v, t), setting, pattern)
	}
	// Shorter digits are more likely a year or a packed date, such as 20240301, than a count.
	if n, err := strconv.ParseInt(v.Text(), 10, 64); err == nil && (f.EpochMillis || len(v.Text()) >= 12 && len(v.Text()) != 14) {
		return f.fromCount(n, t)
	}
	return v, fmt.Errorf("%w in ISO 8601 form; set %s to read another", Mismatch(v, t), setting)
}

// fromCount reads a bare number in the unit of its type, as Avro counts. NiFi always counts milliseconds.
func (f *Formats) fromCount(n int64, t *record.Type) (record.Value, error) {
	const (
		daysToYear10000        = 2_932_897
		millis1973, millis2200 = 1e11, 7.26e12
	)
	precision := cmp.Or(t.Precision, 3)
	switch {
	case f.EpochMillis:
		precision = 3
	case t.Kind == record.KindDate && max(n, -n) < daysToYear10000:
		return record.Date(time.Unix(n*secondsPerDay, 0).UTC()), nil
	case precision > 3 && t.Kind != record.KindTime && n > millis1973 && n < millis2200:
		return record.Value{}, fmt.Errorf("%d is in early 1970 as %s, and looks like milliseconds; "+
			"if it is, set Time Encoding to epoch-millis", n, describeType(t))
	}
	kind := t.Kind
	if kind == record.KindDate {
		kind = record.KindInstant
	}
	return FromCount(n, kind, precision)
}

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// FromCount returns the time, date-time or instant that lies n units after midnight or 1970.
// A unit is a second with the given count of fractional digits.
func FromCount(n int64, kind record.Kind, precision int) (record.Value, error) {
	perSecond, nanosEach := powersOfTen[precision], powersOfTen[9-precision]
	if kind == record.KindTime {
		if n < 0 || n >= secondsPerDay*perSecond {
			return record.Value{}, fmt.Errorf("%d is not a time of day", n)
		}
		return record.Time(time.Duration(n * nanosEach)), nil
	}
	t := time.Unix(n/perSecond, n%perSecond*nanosEach).UTC()
	if kind == record.KindDateTime {
		return record.DateTime(t), nil
	}
	return record.Instant(t), nil
}

// Count is the reverse of FromCount. It reports whether the count fits 64 bits.
func Count(v record.Value, precision int) (int64, bool) {
	perSecond, nanosEach := powersOfTen[precision], powersOfTen[9-precision]
	if v.Kind() == record.KindTime {
		return int64(v.SinceMidnight()) / nanosEach, true
	}
	seconds, fraction := v.Time().Unix(), int64(v.Time().Nanosecond())/nanosEach
	if seconds < 0 && fraction > 0 {
		seconds, fraction = seconds+1, fraction-perSecond
	}
	n := seconds*perSecond + fraction
	return n, n/perSecond == seconds
}

func epochMillis(v record.Value) int64 {
	n, _ := Count(v, 3) // 64 bits hold 292 million years
	return n
}

// clock returns a date or time as a time.Time in UTC. A time of day lies on the first day of 1970.
func clock(v record.Value) time.Time {
	if v.Kind() == record.KindTime {
		return time.Unix(0, int64(v.SinceMidnight())).UTC()
	}
	return v.Time()
}

// fractionDigits counts the digits that v needs after the seconds.
func fractionDigits(v record.Value) int {
	n := 9
	for nanos := clock(v).Nanosecond(); n > 0 && nanos%10 == 0; nanos /= 10 {
		n--
	}
	return n
}

func (f *Formats) appendTemporal(dst []byte, v record.Value) []byte {
	switch pattern, _ := f.pattern(v.Kind()); {
	case pattern != nil:
		return pattern.AppendFormat(dst, clock(v))
	case f.EpochMillis:
		return strconv.AppendInt(dst, epochMillis(v), 10)
	case v.Kind() == record.KindDate:
		return v.Time().AppendFormat(dst, time.DateOnly)
	case v.Kind() == record.KindTime:
		return clock(v).AppendFormat(dst, layoutTime)
	}
	// RFC 3339 is the one layout that the time package writes without interpreting it.
	dst = v.Time().AppendFormat(dst, time.RFC3339Nano)
	if v.Kind() == record.KindDateTime {
		return dst[:len(dst)-len("Z")]
	}
	return dst
}
