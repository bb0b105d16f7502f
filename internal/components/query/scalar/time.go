package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

const day = 24 * time.Hour

var errYearRange = errors.New("the result lies outside the years 1 to 9999")

// unit is a count of months, or else a fixed length.
type unit struct {
	months int64
	length time.Duration
}

var units = map[string]unit{
	"YEAR": {months: 12}, "QUARTER": {months: 3}, "MONTH": {months: 1},
	"WEEK": {length: 7 * day}, "DAY": {length: day}, "HOUR": {length: time.Hour}, "MINUTE": {length: time.Minute},
	"SECOND": {length: time.Second}, "MILLISECOND": {length: time.Millisecond}, "MICROSECOND": {length: time.Microsecond},
	"NANOSECOND": {length: time.Nanosecond}, "FRAC_SECOND": {length: time.Nanosecond},
}

func unitNamed(name string) (unit, error) {
	u, ok := units[name]
	if !ok {
		return u, fmt.Errorf("%s is not supported as a unit of time", name)
	}
	return u, nil
}

var parts = map[string]func(time.Time) int{
	"MILLENNIUM":  func(t time.Time) int { return (t.Year() + 999) / 1000 },
	"CENTURY":     func(t time.Time) int { return (t.Year() + 99) / 100 },
	"DECADE":      func(t time.Time) int { return t.Year() / 10 },
	"YEAR":        time.Time.Year,
	"ISOYEAR":     func(t time.Time) int { year, _ := t.ISOWeek(); return year },
	"QUARTER":     func(t time.Time) int { return (int(t.Month()) + 2) / 3 },
	"MONTH":       func(t time.Time) int { return int(t.Month()) },
	"WEEK":        func(t time.Time) int { _, week := t.ISOWeek(); return week },
	"DAY":         time.Time.Day,
	"DOY":         time.Time.YearDay,
	"DOW":         func(t time.Time) int { return int(t.Weekday()) + 1 },
	"ISODOW":      func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 },
	"HOUR":        time.Time.Hour,
	"MINUTE":      time.Time.Minute,
	"SECOND":      time.Time.Second,
	"MILLISECOND": func(t time.Time) int { return t.Second()*1e3 + t.Nanosecond()/1e6 },
	"MICROSECOND": func(t time.Time) int { return t.Second()*1e6 + t.Nanosecond()/1e3 },
	"EPOCH":       func(t time.Time) int { return int(t.Unix()) },
}

func timeFunctions() map[string]function {
	all := map[string]function{
		"EXTRACT":           {least: 1, most: 1, prepare: func(e *sqlselect.Expr, _ []Operand) (body, error) { return extract(e.Word) }},
		"TIMESTAMPADD":      {least: 2, most: 2, prepare: timestampAdd},
		"TIMESTAMPDIFF":     {least: 2, most: 2, prepare: timestampDiff},
		"CURRENT_TIMESTAMP": now(record.Instant),
		"LOCALTIMESTAMP":    now(record.DateTime),
		"CURRENT_DATE":      now(record.Date),
		"CURRENT_TIME":      now(timeOfDay),
		"LOCALTIME":         now(timeOfDay),
		"LAST_DAY": {least: 1, most: 1, body: onMoment(true, func(t time.Time, _ record.Kind) (value, error) {
			return record.Date(time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC)), nil
		})},
	}
	for name, part := range map[string]string{
		"YEAR": "YEAR", "QUARTER": "QUARTER", "MONTH": "MONTH", "WEEK": "WEEK", "DAYOFYEAR": "DOY", "DAYOFMONTH": "DAY",
		"DAYOFWEEK": "DOW", "HOUR": "HOUR", "MINUTE": "MINUTE", "SECOND": "SECOND",
	} {
		all[name] = function{least: 1, most: 1, prepare: func(*sqlselect.Expr, []Operand) (body, error) { return extract(part) }}
	}
	return all
}

func now(as func(time.Time) value) function {
	return function{varies: true, lazy: func(*sqlselect.Expr, []Operand, placer) (Func, error) {
		return func(row *Row) (value, error) { return as(row.Now.UTC().Truncate(time.Millisecond)), nil }, nil
	}}
}

func timeOfDay(t time.Time) value { return record.Time(t.Sub(t.Truncate(day))) }

// toMoment reads a date, a timestamp or a time, which it puts on the first day of 1970. Blank text has no kind.
func toMoment(v value, needsDate bool) (time.Time, record.Kind, error) {
	switch spelled := Spelled(v); {
	case FamilyOf(spelled) == familyMoment:
		return spelled.Time(), spelled.Kind(), nil
	case spelled.Kind() == record.KindTime && !needsDate:
		return time.Unix(0, int64(spelled.SinceMidnight())).UTC(), record.KindTime, nil
	case isBlank(v):
		return time.Time{}, record.KindNull, nil
	case FamilyOf(v) == familyNumber:
		return time.Time{}, 0, fmt.Errorf("%s is not a date; CAST to TIMESTAMP reads it as milliseconds since 1970", convert.Describe(v))
	}
	return time.Time{}, 0, fmt.Errorf("%s is not a date or timestamp such as 2024-03-01 12:30:00", convert.Describe(v))
}

func fromMoment(t time.Time, kind record.Kind) (value, error) {
	switch {
	case kind == record.KindTime:
		return timeOfDay(t), nil
	case t.Year() < 1 || t.Year() > 9999:
		return null, errYearRange
	case kind == record.KindDate:
		return record.Date(t), nil
	case kind == record.KindInstant:
		return record.Instant(t), nil
	}
	return record.DateTime(t), nil
}

// onMoment runs on the last argument.
func onMoment(needsDate bool, run func(time.Time, record.Kind) (value, error)) body {
	return func(args []value) (value, error) {
		t, kind, err := toMoment(args[len(args)-1], needsDate)
		if kind == record.KindNull {
			return null, err
		}
		return run(t, kind)
	}
}

func (u unit) needsDate() bool { return u.length == 0 || u.length >= day }

func extract(name string) (body, error) {
	part, ok := parts[name]
	if !ok {
		return nil, fmt.Errorf("EXTRACT of %s is not supported", name)
	}
	return onMoment(units[name].needsDate(), func(t time.Time, _ record.Kind) (value, error) {
		return record.Int(int64(part(t))), nil
	}), nil
}

// add keeps to the last day of a shorter month.
func (u unit) add(t time.Time, count int64) (time.Time, error) {
	const years = 10_000
	if u.months > 0 {
		if count > 12*years || count < -12*years {
			return t, errYearRange
		}
		return java.AddMonths(t, int(count*u.months)), nil
	}
	seconds, nanos := count, int64(0)
	if perSecond := int64(time.Second / u.length); perSecond > 0 {
		seconds, nanos = count/perSecond, count%perSecond*int64(u.length)
	}
	if limit := int64(years * 366 * 86400); seconds > limit || seconds < -limit {
		return t, errYearRange
	}
	return time.Unix(t.Unix()+seconds*max(int64(u.length/time.Second), 1), int64(t.Nanosecond())+nanos).UTC(), nil
}

func timestampAdd(e *sqlselect.Expr, _ []Operand) (body, error) {
	u, err := unitNamed(e.Word)
	return func(args []value) (value, error) {
		count, countErr := toInt(args[0])
		t, kind, err := toMoment(args[1], u.needsDate())
		if err = cmp.Or(countErr, err); err != nil || kind == record.KindNull {
			return null, err
		}
		if t, err = u.add(t, count); err != nil {
			return null, err
		}
		if kind == record.KindDate && !u.needsDate() {
			kind = record.KindDateTime
		}
		return fromMoment(t, kind)
	}, err
}

func timestampDiff(e *sqlselect.Expr, _ []Operand) (body, error) {
	u, err := unitNamed(e.Word)
	return func(args []value) (value, error) {
		from, fromKind, fromErr := toMoment(args[0], u.needsDate())
		to, toKind, toErr := toMoment(args[1], u.needsDate())
		switch {
		case fromKind == record.KindNull, toKind == record.KindNull:
			return null, cmp.Or(fromErr, toErr)
		case (fromKind == record.KindTime) != (toKind == record.KindTime):
			return null, errors.New("TIMESTAMPDIFF cannot take a time of day with a date")
		case u.months > 0:
			return record.Int(wholeMonths(from, to) / u.months), nil
		}
		// A Duration holds only 292 years.
		n := big.NewInt(to.Unix() - from.Unix())
		n.Mul(n, big.NewInt(1e9)).Add(n, big.NewInt(int64(to.Nanosecond()-from.Nanosecond()))).Quo(n, big.NewInt(int64(u.length)))
		if !n.IsInt64() {
			return record.Decimal(n.String()), nil
		}
		return record.Int(n.Int64()), nil
	}, err
}

func wholeMonths(from, to time.Time) int64 {
	if to.Before(from) {
		return -wholeMonths(to, from)
	}
	months := (to.Year()-from.Year())*12 + int(to.Month()-from.Month())
	if java.AddMonths(from, months).After(to) {
		months--
	}
	return int64(months)
}

// start returns the start of the unit that t lies in. A week starts on Sunday, as in Calcite.
func (u unit) start(t time.Time) time.Time {
	switch {
	case u.months > 0:
		return time.Date(t.Year(), t.Month()-(t.Month()-1)%time.Month(u.months), 1, 0, 0, 0, 0, time.UTC)
	case u.length > day:
		return t.Truncate(day).AddDate(0, 0, -int(t.Weekday()))
	}
	return t.Truncate(u.length)
}

func roundMoment(name string, up bool) (body, error) {
	u, err := unitNamed(name)
	return onMoment(u.needsDate(), func(t time.Time, kind record.Kind) (value, error) {
		rounded := u.start(t)
		if up && rounded.Before(t) {
			rounded, _ = u.add(rounded, 1) // only a large count fails
		}
		return fromMoment(rounded, kind)
	}), err
}
