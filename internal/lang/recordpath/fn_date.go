package recordpath

import (
	"strings"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// dated declares a function of a value, a pattern and a zone, which is nil unless one is given.
// As in NiFi, the value stays as it is if the pattern is empty or invalid.
func dated(change func(record.Value, *java.DatePattern, *time.Location) record.Value) *function {
	return &function{least: 2, most: 3, bind: func(args []node) (body, error) {
		patterns := &compiler[*java.DatePattern]{compile: java.CompileDatePattern}
		zones, err := compiling(findZone, args, 2)
		return mapper(func(subject record.Value, with options) (record.Value, error) {
			zone, err := zones.of(with[1])
			if pattern, invalid := patterns.of(with[0]); err == nil && invalid == nil && pattern.String() != "" {
				return change(subject, pattern, zone), nil
			}
			return subject, err
		}).each(skipNulls), err
	}}
}

func findZone(id string) (zone *time.Location, err error) {
	if sign := strings.IndexAny(id, "+-"); sign >= 0 && strings.IndexByte(id, ':') == sign+2 {
		id = id[:sign+1] + "0" + id[sign+1:] // java.util.TimeZone also takes GMT+8:00
	}
	if id != "" {
		zone, err = java.LoadZone(id)
	}
	return zone, err
}

// toDate leaves alone what is no date in the pattern. Without a zone, in the text or the call, it gives no instant.
func toDate(subject record.Value, pattern *java.DatePattern, zone *time.Location) record.Value {
	if subject.Kind() != record.KindString {
		return subject
	}
	parsed, err := pattern.Parse(subject.Text(), orUTC(zone))
	switch {
	case err != nil || !parsed.HasDate:
		return subject
	case parsed.Time.Day() >= 28 && !pattern.Exists(subject.Text(), time.UTC): // Parse moves February 30
		return subject
	case zone == nil && !parsed.HasZone:
		return record.DateTime(parsed.Time)
	}
	return record.Instant(parsed.Time)
}

// format takes a number as milliseconds since 1970. A date or a time of day is the same in every zone.
func format(subject record.Value, pattern *java.DatePattern, zone *time.Location) record.Value {
	var t time.Time
	switch zone = orUTC(zone); {
	case subject.Kind() == record.KindDate:
		t = java.InZone(subject.Time(), zone)
	case subject.Kind() == record.KindTime:
		t = java.InZone(time.Unix(0, 0).UTC().Add(subject.SinceMidnight()), zone)
	case isMoment(subject):
		t = subject.Time()
	case subject.Kind() == record.KindInt:
		t = time.UnixMilli(subject.Int())
	case isNumber(subject):
		t = time.UnixMilli(java.ToLong(asFloat(subject)))
	default:
		return subject
	}
	return record.String(pattern.Format(t.In(zone)))
}

func orUTC(zone *time.Location) *time.Location {
	if zone == nil {
		return time.UTC
	}
	return zone
}
