package java

import (
	"errors"
	"fmt"
	"time"
)

// fields is what a text held, before it is made into a time.
type fields struct {
	present uint32
	values  [fieldCount]int64
	zone    *time.Location
}

func (v *fields) has(f field) bool { return v.present&(1<<f) != 0 }

// set records a value, unless the field already has another.
func (v *fields) set(f field, value int64) bool {
	if v.has(f) && v.values[f] != value {
		return false
	}
	v.present |= 1 << f
	v.values[f] = value
	return true
}

func (v *fields) or(f field, missing int) int {
	if v.has(f) {
		return int(v.values[f])
	}
	return missing
}

// resolve follows Java's SMART resolver style.
func (v *fields) resolve(zone *time.Location) (ParsedDate, error) {
	for f := range fieldCount {
		if limits := &fieldRanges[f]; v.has(f) && (v.values[f] < limits.low || v.values[f] > limits.high) {
			return ParsedDate{}, fmt.Errorf("the %s is %d, outside %d to %d", limits.name, v.values[f], limits.low, limits.high)
		}
	}
	day, hasDate, err := v.resolveDate()
	if err != nil {
		return ParsedDate{}, err
	}
	sinceMidnight, hasTime, err := v.resolveTime()
	if err != nil {
		return ParsedDate{}, err
	}
	if !hasDate {
		sinceMidnight %= 24 * time.Hour
	}
	switch {
	case v.has(offsetSeconds) && v.values[offsetSeconds] == 0:
		zone = time.UTC
	case v.has(offsetSeconds):
		zone = time.FixedZone("", int(v.values[offsetSeconds]))
	case v.zone != nil:
		zone = v.zone
	}
	return ParsedDate{InZone(day.Add(sinceMidnight), zone), hasDate, hasTime, v.has(offsetSeconds) || v.zone != nil}, nil
}

func civilDate(year, month, day int) time.Time {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

func (v *fields) resolveDate() (day time.Time, whole bool, err error) {
	if v.has(yearOfEra) {
		y := v.values[yearOfEra]
		if v.or(era, 1) == 0 || v.or(year, 1) < 1 {
			y = 1 - y
		}
		if !v.set(year, y) {
			return day, false, errors.New("it has two different years")
		}
	}
	// YYYY with no week is a slip for yyyy, and 1970 would be a silent wrong answer.
	y, m, d := v.or(year, v.or(weekBasedYear, 1970)), v.or(month, 1), v.or(dayOfMonth, 1)
	inWeek := func(first time.Time, week field) time.Time {
		return first.AddDate(0, 0, (v.or(week, 1)-1)*7+v.or(dayOfWeek, 1)-1-int(first.Weekday()))
	}
	switch {
	case v.has(julianDay):
		day = civilDate(1970, 1, 1+v.or(julianDay, 0)-julianDayOfEpoch)
	case v.has(year) && v.has(month) && v.has(dayOfMonth):
		v.values[dayOfMonth] = int64(min(d, daysIn(y, m)))
		day = civilDate(y, m, int(v.values[dayOfMonth]))
		if v.present&(1<<halfDay-1)&^(1<<year|1<<yearOfEra|1<<month|1<<dayOfMonth) == 0 {
			return day, true, nil
		}
	case v.has(year) && v.has(dayOfYear):
		day = civilDate(y, 1, v.or(dayOfYear, 1))
	case v.has(weekBasedYear) && v.has(weekOfYear) && v.has(dayOfWeek):
		day = inWeek(civilDate(v.or(weekBasedYear, 0), 1, 1), weekOfYear)
	case v.has(year) && v.has(month) && v.has(weekOfMonth) && v.has(dayOfWeek):
		day = inWeek(civilDate(y, m, 1), weekOfMonth)
	case d > daysIn(y, m):
		return day, false, fmt.Errorf("%s %d has no day %d", time.Month(m), y, d)
	default:
		return civilDate(y, m, d), false, nil
	}
	return day, true, v.agreeWith(day, era, halfDay)
}

// agreeWith checks the fields from first to before end against a time made from some of them.
func (v *fields) agreeWith(wall time.Time, first, end field) error {
	m := momentOf(wall)
	for f := first; f < end; f++ {
		if v.has(f) && v.values[f] != m.get(f) {
			return fmt.Errorf("the %s does not agree with the rest", fieldRanges[f].name)
		}
	}
	return nil
}

func (v *fields) resolveTime() (sinceMidnight time.Duration, whole bool, err error) {
	agree := v.deriveHour()
	if v.has(milliOfDay) || v.has(nanoOfDay) {
		sinceMidnight = time.Duration(max(v.values[milliOfDay]*1e6, v.values[nanoOfDay]))
		return sinceMidnight, true, v.agreeWith(time.Unix(0, int64(sinceMidnight)).UTC(), hourOfDay, clockHourOfDay)
	}
	hour := int64(v.or(hourOfDay, v.or(hourOfHalfDay, 0))) // hh with no AM or PM is AM, as in NiFi 1.x.
	sinceMidnight = time.Duration((hour*3600+v.values[minute]*60+v.values[second])*1e9 + v.values[nano])
	switch {
	case sinceMidnight > 24*time.Hour:
		return 0, false, errors.New("the hour is 24, which only 24:00 may have")
	case !agree || v.has(hourOfDay) && v.has(halfDay) && v.values[halfDay] != hour%24/12:
		return 0, false, errors.New("the hour does not agree with the rest")
	}
	skipsField := !v.has(minute) && v.has(second) || !v.has(second) && v.has(nano)
	return sinceMidnight, v.has(hourOfDay) && !skipsField, nil
}

// deriveHour fills in hourOfDay from the other forms of the hour, and reports whether they agree.
func (v *fields) deriveHour() bool {
	if v.has(clockHourOfDay) && !v.set(hourOfDay, v.values[clockHourOfDay]%24) ||
		v.has(clockHourOfHalfDay) && !v.set(hourOfHalfDay, v.values[clockHourOfHalfDay]%12) {
		return false
	}
	hour := v.values[hourOfHalfDay]
	switch {
	case !v.has(hourOfHalfDay):
		return true
	case v.has(halfDay):
		return v.set(hourOfDay, v.values[halfDay]*12+hour)
	case v.has(dayPeriod):
		if periodOf(int(hour)+12, v.or(minute, 0)) == v.values[dayPeriod] {
			hour += 12
		}
		return v.set(hourOfDay, hour)
	}
	return !v.has(hourOfDay) || v.values[hourOfDay]%12 == hour
}

func (v *fields) exist(zone *time.Location) bool {
	if !v.has(month) || !v.has(dayOfMonth) {
		return true
	}
	const leapYear = 2000
	y, m, d := v.or(year, v.or(yearOfEra, leapYear)), v.or(month, 0), v.or(dayOfMonth, 0)
	if m < 1 || m > 12 || d < 1 || d > daysIn(y, m) {
		return false
	}
	if zone == nil || isPlainOffset(zone) || !v.has(hourOfDay) && !v.has(hourOfHalfDay) && !v.has(clockHourOfHalfDay) {
		return true
	}
	hour := v.or(hourOfDay, v.or(halfDay, 0)*12+v.or(hourOfHalfDay, v.or(clockHourOfHalfDay, 0)%12))
	if hour > 23 || v.values[minute] > 59 || v.values[second] > 59 {
		return false
	}
	wall := time.Date(y, time.Month(m), d, hour, v.or(minute, 0), v.or(second, 0), 0, time.UTC)
	return WallClock(InZone(wall, zone)).Equal(wall)
}
