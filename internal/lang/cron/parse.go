package cron

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type field struct {
	name        string
	least, most int
	names       string // of its values from least on
}

var (
	seconds  = field{"second", 0, 59, ""}
	minutes  = field{"minute", 0, 59, ""}
	hours    = field{"hour", 0, 23, ""}
	days     = field{"day", 1, 31, ""}
	months   = field{"month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"}
	weekdays = field{"weekday", 1, 7, "SUN MON TUE WED THU FRI SAT"}
	years    = field{"year", 1970, 2199, ""}
)

var shorthands = map[string]string{
	"@YEARLY": "0 0 0 1 1 ?", "@MONTHLY": "0 0 0 1 * ?", "@WEEKLY": "0 0 0 ? * SUN", "@DAILY": "0 0 0 * * ?", "@HOURLY": "0 0 * * * ?",
}

// Parse reads "second minute hour day month weekday [year]".
func Parse(expression string) (*Schedule, error) {
	expression = strings.ToUpper(strings.TrimSpace(expression))
	parts := strings.Fields(cmp.Or(shorthands[expression], expression))
	if len(parts) != 6 && len(parts) != 7 {
		return nil, errors.New("it needs six or seven fields")
	}
	parts = append(parts, "*")
	var first error
	read := func(f field, text string) set {
		values, err := f.list(text)
		first = cmp.Or(first, err)
		return values
	}
	s := &Schedule{
		seconds: read(seconds, parts[0]), minutes: read(minutes, parts[1]), hours: read(hours, parts[2]),
		months: read(months, parts[4]), years: read(years, parts[6]),
	}
	var err error
	switch day, weekday := strings.ReplaceAll(parts[3], "?", "*"), strings.ReplaceAll(parts[5], "?", "*"); {
	case weekday == "*":
		s.day, err = dayOfMonth(day)
	case day == "*":
		s.day, err = dayOfWeek(weekday)
	default:
		err = errors.New("it has both a day and a weekday; write ? for one of them")
	}
	return s, cmp.Or(first, err)
}

func (f field) list(text string) (set, error) {
	values := set{}
	for item := range strings.SplitSeq(text, ",") {
		from, to, step, err := f.span(item)
		if err != nil {
			return nil, err
		}
		size := f.most - f.least + 1
		for i := 0; i <= (to-from+size)%size; i += step { // a range may pass the end, as FRI-MON does
			values[f.least+(from-f.least+i)%size] = true
		}
	}
	return values, nil
}

// span reads *, a value or a range, with or without a step.
func (f field) span(item string) (from, to, step int, err error) {
	bounds, every, hasStep := strings.Cut(item, "/")
	from, to, step = f.least, f.most, 1
	if hasStep {
		step, err = field{"step in the " + f.name, 1, f.most, ""}.value(every)
	}
	if err != nil || bounds == "*" || bounds == "" && hasStep {
		return from, to, step, err
	}
	low, high, isRange := strings.Cut(bounds, "-")
	if from, err = f.value(low); err == nil && isRange {
		to, err = f.value(high)
	} else if !hasStep {
		to = from
	}
	return from, to, step, err
}

func (f field) value(text string) (int, error) {
	if i := slices.Index(strings.Fields(f.names), text); i >= 0 {
		return f.least + i, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < f.least || n > f.most {
		return 0, fmt.Errorf("the %s must be from %d to %d, not %.20q", f.name, f.least, f.most, text)
	}
	return n, nil
}

// oneDay is a day, or the last less some days, and W for the working day nearest to it.
var oneDay = regexp.MustCompile(`^(?:(\d+)|L(?:-(\d+))?)(W?)$`)

func dayOfMonth(text string) (func(time.Time) bool, error) {
	parts := oneDay.FindStringSubmatch(text)
	if parts == nil {
		values, err := days.list(text)
		return func(date time.Time) bool { return values[date.Day()] }, err
	}
	number, err := days.value(parts[1])
	fromEnd := parts[1] == ""
	if fromEnd {
		number, err = field{"number after L-", 0, 30, ""}.value(cmp.Or(parts[2], "0"))
	}
	return func(date time.Time) bool {
		day, last := number, lastDay(date)
		if fromEnd {
			day = last - number
		}
		if parts[3] == "W" && day >= 1 && day <= last {
			day = nearestWorkingDay(date.AddDate(0, 0, day-date.Day()))
		}
		return date.Day() == day
	}, err
}

func lastDay(date time.Time) int { return date.AddDate(0, 1, -date.Day()).Day() }

// nearestWorkingDay stays within the month.
func nearestWorkingDay(date time.Time) int {
	switch day, weekday := date.Day(), date.Weekday(); {
	case weekday == time.Saturday && day == 1:
		return 3
	case weekday == time.Saturday:
		return day - 1
	case weekday == time.Sunday && day == lastDay(date):
		return day - 2
	case weekday == time.Sunday:
		return day + 1
	default:
		return day
	}
}

func dayOfWeek(text string) (func(time.Time) bool, error) {
	if text == "L" {
		text = "SAT"
	}
	inWeek := func(time.Time) bool { return true }
	var err error
	if name, isLast := strings.CutSuffix(text, "L"); isLast {
		text, inWeek = name, func(date time.Time) bool { return date.Day()+7 > lastDay(date) }
		_, err = weekdays.value(name)
	} else if name, number, isNth := strings.Cut(text, "#"); isNth {
		nth, badNumber := field{"number after #", 1, 5, ""}.value(number)
		text, inWeek = name, func(date time.Time) bool { return (date.Day()+6)/7 == nth }
		_, err = weekdays.value(name)
		err = cmp.Or(err, badNumber)
	}
	values, badList := weekdays.list(text)
	return func(date time.Time) bool { return values[int(date.Weekday())+1] && inWeek(date) }, cmp.Or(err, badList)
}
