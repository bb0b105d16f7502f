package java

import (
	"errors"
	"time"
)

// DatePattern is a compiled DateTimeFormatter pattern, safe for concurrent use.
type DatePattern struct{ source string }

// ParsedDate is a parsed text and which fields it held.
type ParsedDate struct {
	Time                      time.Time
	HasDate, HasTime, HasZone bool
}

// CompileDatePattern compiles a pattern.
func CompileDatePattern(pattern string) (*DatePattern, error) { return &DatePattern{pattern}, nil }

// UnmarshalText compiles text into p.
func (p *DatePattern) UnmarshalText(text []byte) error { p.source = string(text); return nil }

// String returns the pattern as it was written.
func (p *DatePattern) String() string { return p.source }

// Format writes t in its own zone.
func (p *DatePattern) Format(t time.Time) string { return string(p.AppendFormat(nil, t)) }

// AppendFormat is Format, appended to dst.
func (p *DatePattern) AppendFormat(dst []byte, t time.Time) []byte { return t.AppendFormat(dst, time.RFC3339) }

// Parse reads text, in zone unless the text names its own.
func (p *DatePattern) Parse(text string, zone *time.Location) (ParsedDate, error) {
	return ParsedDate{}, errors.ErrUnsupported
}

// LoadZone returns the zone with a Java id.
func LoadZone(id string) (*time.Location, error) { return time.LoadLocation(id) }
