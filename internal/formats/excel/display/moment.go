package display

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// moment shows a count of days as a date, a time of day or a length of time. It fails for a day outside the calendar.
func (s *section) moment(days float64, calendar func(float64) (time.Time, bool)) (string, bool) {
	const secondsPerDay, mostDays, mostPlaces = 24 * 60 * 60, 3_000_000, 3
	if math.Abs(days) > mostDays || days < 0 && !s.has(elapsedPart) {
		return "", false
	}
	_, afterPoint := cutAt(s.tokens, point)
	unit := math.Pow10(min(count(afterPoint, digit), mostPlaces))
	millis := int64(math.Round(math.Abs(days)*secondsPerDay*unit) * 1000 / unit)
	clock := time.UnixMilli(millis).UTC()
	subsecond := fmt.Sprintf("%03d", millis%1000)

	var text strings.Builder
	for i, t := range s.tokens {
		switch size := len(t.text); {
		case t.kind == digit && subsecond != "":
			text.WriteByte(subsecond[0])
			subsecond = subsecond[1:]
		case t.kind == elapsedPart:
			fmt.Fprintf(&text, "%0*d", size, millis/[...]int64{3_600_000, 60_000, 1000}[strings.IndexByte("hms", t.text[0])])
		case t.kind == halfOfDay:
			morning, afternoon, _ := strings.Cut(t.text, "/")
			text.WriteString([...]string{morning, afternoon}[clock.Hour()/12])
		case t.kind != datePart:
			text.WriteString(t.text)
		case t.text[0] == 'h' || t.text[0] == 's' || s.isMinutes(i):
			fmt.Fprintf(&text, "%0*d", min(size, 2), s.onClock(t.text[0], clock))
		default:
			date, ok := calendar(float64(millis / (secondsPerDay * 1000)))
			if !ok {
				return "", false
			}
			text.WriteString(inCalendar(t.text, date))
		}
	}
	return text.String(), true
}

// isMinutes holds for an m or mm that follows hours or comes before seconds. Any other is a month.
func (s *section) isMinutes(i int) bool {
	isPart := func(t token) bool { return t.kind == datePart || t.kind == elapsedPart }
	if text := s.tokens[i].text; text != "m" && text != "mm" {
		return false
	}
	if next := slices.IndexFunc(s.tokens[i+1:], isPart); next >= 0 && s.tokens[i+1+next].text[0] == 's' {
		return true
	}
	for _, earlier := range slices.Backward(s.tokens[:i]) {
		if isPart(earlier) {
			return earlier.text[0] == 'h'
		}
	}
	return false
}

func (s *section) onClock(letter byte, clock time.Time) int {
	switch {
	case letter == 's':
		return clock.Second()
	case letter == 'm':
		return clock.Minute()
	case s.has(halfOfDay):
		return (clock.Hour()+11)%12 + 1
	}
	return clock.Hour()
}

func inCalendar(part string, date time.Time) string {
	layouts := []string{"06", "06", "2006", "2006"}
	switch {
	case part == "mmmmm":
		return date.Month().String()[:1]
	case part[0] == 'm':
		layouts = []string{"1", "01", "Jan", "January"}
	case part[0] == 'd':
		layouts = []string{"2", "02", "Mon", "Monday"}
	}
	return date.Format(layouts[min(len(part), len(layouts))-1])
}
