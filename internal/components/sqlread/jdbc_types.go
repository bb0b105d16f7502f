package sqlread

import (
	"strconv"
	"time"

	"github.com/weirflow/weir/internal/database"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// A jdbcField is one whose values are made as NiFi gets them from JDBC.
type jdbcField struct {
	place  int
	change func(record.Value) record.Value
}

// jdbcChange applies Time Types to a column's type, and returns what its values then need, or nil.
func (s *shape) jdbcChange(c *database.Column, t *record.Type) func(record.Value) record.Value {
	_, hasClock := timeKinds[c.Type]
	_, writesAvro := s.writer.(avroFiles)
	switch {
	case s.TimeTypes != "milliseconds":
	case s.Logical && hasClock:
		if t.Precision = 3; t.Kind == record.KindDateTime {
			t.Kind = record.KindInstant
		}
		return s.cutToMillis
	case !s.Logical && !writesAvro && (hasClock || c.Type == database.Date):
		return s.asMillisText
	}
	return nil
}

func (s *shape) cutToMillis(v record.Value) record.Value {
	if v.Kind() == record.KindTime {
		return record.Time(v.SinceMidnight().Truncate(time.Millisecond))
	}
	if at, ok := s.instant(v); ok {
		return record.Instant(at.Truncate(time.Millisecond))
	}
	return v
}

func (s *shape) asMillisText(v record.Value) record.Value {
	if at, ok := s.instant(v); ok {
		return record.String(strconv.FormatInt(at.UnixMilli(), 10))
	}
	return v
}

// instant reads a value in the database's zone. A time of day counts from midnight, as the sinks take it.
func (s *shape) instant(v record.Value) (_ time.Time, ok bool) {
	switch v.Kind() {
	case record.KindTime:
		return time.Unix(0, 0).Add(v.SinceMidnight()), true
	case record.KindDate, record.KindDateTime:
		return java.InZone(v.Time(), s.zone), true
	case record.KindInstant:
		return v.Time(), true
	}
	return time.Time{}, false
}
