package java

import "time"

// A field is one number in a date or a time. Weeks are those of the United
// States: they start on Sunday, and week 1 holds January 1.
type field uint8

const (
	era field = iota
	year
	yearOfEra
	weekBasedYear
	quarter
	month
	weekOfYear
	weekOfMonth
	alignedWeekOfMonth
	dayOfYear
	dayOfMonth
	dayOfWeek // Sunday is 1.
	julianDay

	halfDay // The fields from here on belong to the time.
	dayPeriod
	hourOfDay
	clockHourOfDay
	hourOfHalfDay
	clockHourOfHalfDay
	minute
	second
	nano
	milliOfDay
	nanoOfDay
	offsetSeconds

	fieldCount
)

const (
	maxYear          = 999_999_999
	julianDayOfEpoch = 40587
	secondsPerDay    = 86400
)

var fieldRanges = [fieldCount]struct {
	name      string
	low, high int64
}{
	era:                {"era", 0, 1},
	year:               {"year", -maxYear, maxYear},
	yearOfEra:          {"year", 1, maxYear},
	weekBasedYear:      {"week-based year", -maxYear, maxYear},
	quarter:            {"quarter", 1, 4},
	month:              {"month", 1, 12},
	weekOfYear:         {"week", 1, 53},
	weekOfMonth:        {"week of the month", 0, 6},
	alignedWeekOfMonth: {"week of the month", 1, 5},
	dayOfYear:          {"day of the year", 1, 366},
	dayOfMonth:         {"day", 1, 31},
	dayOfWeek:          {"day of the week", 1, 7},
	julianDay:          {"Julian day", -365 * maxYear, 365 * maxYear},
	halfDay:            {"AM or PM", 0, 1},
	dayPeriod:          {"period of the day", 0, 5},
	hourOfDay:          {"hour", 0, 24},
	clockHourOfDay:     {"hour", 0, 24},
	hourOfHalfDay:      {"hour", 0, 11},
	clockHourOfHalfDay: {"hour", 0, 12},
	minute:             {"minute", 0, 59},
	second:             {"second", 0, 59},
	nano:               {"nanosecond", 0, 999_999_999},
	milliOfDay:         {"millisecond of the day", 0, secondsPerDay*1e3 - 1},
	nanoOfDay:          {"nanosecond of the day", 0, secondsPerDay*1e9 - 1},
	offsetSeconds:      {"offset in seconds", -maxOffset, maxOffset},
}

// fieldNames holds short, full and narrow names, from each field's lowest value up.
var fieldNames = [fieldCount][3][]string{
	era:     {{"BC", "AD"}, {"Before Christ", "Anno Domini"}, {"B", "A"}},
	quarter: {{"Q1", "Q2", "Q3", "Q4"}, {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}, {"1", "2", "3", "4"}},
	month: {
		{"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"},
		{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"},
		{"J", "F", "M", "A", "M", "J", "J", "A", "S", "O", "N", "D"},
	},
	dayOfWeek: {
		{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"},
		{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"},
		{"S", "M", "T", "W", "T", "F", "S"},
	},
	halfDay: {{"AM", "PM"}, {"AM", "PM"}, {"a", "p"}},
	dayPeriod: {
		{"midnight", "noon", "in the morning", "in the afternoon", "in the evening", "at night"},
		{"midnight", "noon", "in the morning", "in the afternoon", "in the evening", "at night"},
		{"mi", "n", "in the morning", "in the afternoon", "in the evening", "at night"},
	},
}

// A moment is a wall-clock time with its common fields worked out once.
type moment struct {
	wall                                   time.Time
	year, month, day, hour, minute, second int
}

func momentOf(wall time.Time) moment {
	y, m, d := wall.Date()
	h, n, s := wall.Clock()
	return moment{wall, y, int(m), d, h, n, s}
}

func (m *moment) get(f field) int64 {
	if f < halfDay {
		return int64(m.dateField(f))
	}
	return m.timeField(f)
}

func (m *moment) dateField(f field) int {
	switch f {
	case era:
		return min(max(m.year, 0), 1)
	case year:
		return m.year
	case yearOfEra:
		return max(m.year, 1-m.year)
	case quarter:
		return (m.month + 2) / 3
	case month:
		return m.month
	case dayOfMonth:
		return m.day
	case dayOfYear:
		return m.wall.YearDay()
	case dayOfWeek:
		return int(m.wall.Weekday()) + 1
	case alignedWeekOfMonth:
		return (m.day + 6) / 7
	case weekOfMonth:
		return (m.day + 12 - int(m.wall.Weekday())) / 7
	case weekBasedYear:
		return m.saturday().Year()
	case weekOfYear:
		return (m.saturday().YearDay() + 6) / 7
	default:
		return int(m.wall.Truncate(24*time.Hour).Unix()/secondsPerDay) + julianDayOfEpoch
	}
}

// saturday returns the last day of the week, whose year the week belongs to.
func (m *moment) saturday() time.Time {
	return m.wall.AddDate(0, 0, int(time.Saturday-m.wall.Weekday()))
}

func (m *moment) timeField(f field) int64 {
	switch f {
	case halfDay:
		return int64(m.hour / 12)
	case dayPeriod:
		return periodOf(m.hour, m.minute)
	case hourOfDay:
		return int64(m.hour)
	case clockHourOfDay:
		return int64((m.hour+23)%24 + 1)
	case hourOfHalfDay:
		return int64(m.hour % 12)
	case clockHourOfHalfDay:
		return int64((m.hour+11)%12 + 1)
	case minute:
		return int64(m.minute)
	case second:
		return int64(m.second)
	case nano:
		return int64(m.wall.Nanosecond())
	case milliOfDay:
		return m.timeField(nanoOfDay) / 1e6
	default:
		return int64(m.hour*3600+m.minute*60+m.second)*1e9 + int64(m.wall.Nanosecond())
	}
}

// periodOf returns an index into the names of dayPeriod.
func periodOf(hour, minute int) int64 {
	switch {
	case hour%12 == 0 && minute == 0:
		return int64(hour / 12)
	case hour < 6 || hour >= 21:
		return 5
	}
	return int64(hour/6 + 1)
}

func daysIn(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
}

// AddMonths is Java's plusMonths on a wall-clock time: January 31 plus a month
// is the last day of February.
func AddMonths(wall time.Time, months int) time.Time {
	first := wall.AddDate(0, months, 1-wall.Day())
	return first.AddDate(0, 0, min(wall.Day(), daysIn(first.Year(), int(first.Month())))-1)
}
