// Package cron reads Quartz's cron expressions, and finds their times.
package cron

import "time"

// Schedule is a parsed expression.
type Schedule struct {
	seconds, minutes, hours, months, years set
	day                                    func(date time.Time) bool
}

// set has the values that a field allows.
type set map[int]bool

// Next returns the first time after a moment, in that moment's zone, or false if there is none.
//
// Where clocks change, a schedule for every hour keeps its pace. Any other runs at the change for a time that is
// skipped, and once for a time that comes twice.
func (s *Schedule) Next(after time.Time) (time.Time, bool) {
	hourly := len(s.hours) == 24
	for from := after.Truncate(time.Second).Add(time.Second); ; {
		start, end := from.ZoneBounds()
		if !end.IsZero() && !end.After(from) {
			end = from.Add(24 * time.Hour) // ZoneBounds ends a leap year a day early
		}
		earliest := onTheClock(from)
		if !hourly && !start.IsZero() {
			unchanged := onTheClock(start.Add(-time.Second)).Add(time.Second)
			if from.Equal(start) || unchanged.After(earliest) {
				earliest = unchanged
			}
		}
		found, ok := s.first(earliest)
		if !ok {
			return time.Time{}, false
		}
		if next := from.Add(max(found.Sub(onTheClock(from)), 0)); end.IsZero() || next.Before(end) {
			return next, true
		}
		from = end
	}
}

// onTheClock returns what a clock in t's zone shows, as a time in UTC, where every day has 24 hours.
func onTheClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// first returns the first reading of a clock, from t on, that fits.
func (s *Schedule) first(t time.Time) (time.Time, bool) {
	for t.Year() <= years.most {
		switch year, month, day := t.Date(); {
		case !s.years[year], !s.months[int(month)]:
			t = time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
		case !s.day(t):
			t = time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC)
		case !s.hours[t.Hour()]:
			t = t.Truncate(time.Hour).Add(time.Hour)
		case !s.minutes[t.Minute()]:
			t = t.Truncate(time.Minute).Add(time.Minute)
		case !s.seconds[t.Second()]:
			t = t.Add(time.Second)
		default:
			return t, true
		}
	}
	return time.Time{}, false
}
