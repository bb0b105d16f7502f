package expr

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
)

var dateFunctions = map[string]function{
	"format":        on(dateKind, textKind, textKind).lastOptional(1).gives(textKind, zoned(java.CompileDatePattern, format)),
	"formatInstant": on(instantKind, textKind, textKind).gives(textKind, zoned(java.CompileDatePattern, format)),

	"toDate":    on(anyKind, textKind, textKind).lastOptional(2).gives(dateKind, parsing(dateKind, zoned(lenientPattern, parseDate))),
	"toInstant": on(anyKind, textKind, textKind).lastOptional(2).gives(instantKind, toInstantCall),
	"toMicros":  on(anyKind).gives(numberKind, sinceEpoch(time.Microsecond)),
	"toNanos":   on(anyKind).gives(numberKind, sinceEpoch(time.Nanosecond)),

	"isValidDate": on(textKind, textKind, textKind).lastOptional(1).gives(booleanKind, isValidDate),
	"isValidInstant": testSubject(func(v value) bool {
		_, err := java.ParseInstant(java.Trim(v.text))
		return err == nil
	}),

	"plusDuration":         on(dateKind, textKind, textKind).lastOptional(1).gives(dateKind, zoned(parseAmount, shiftDate(1))),
	"minusDuration":        on(dateKind, textKind, textKind).lastOptional(1).gives(dateKind, zoned(parseAmount, shiftDate(-1))),
	"plusInstantDuration":  on(instantKind, textKind).gives(instantKind, compiling(parseAmount, null, nil, shiftInstant(1))),
	"minusInstantDuration": on(instantKind, textKind).gives(instantKind, compiling(parseAmount, null, nil, shiftInstant(-1))),
}

func lenientPattern(pattern string) (*java.DatePattern, error) {
	p, err := java.CompileDatePattern(pattern)
	if err != nil {
		return nil, err
	}
	return p.Lenient(), nil
}

// zoned is compiling for an operation whose second argument is a time zone, by default the host's.
func zoned[T any](compile func(string) (T, error), op func(subject value, compiled T, zone *time.Location) (value, error)) builder {
	return func(c *call) (evaluator, error) {
		zones, err := newMemo(c.arg(1, null), java.LoadZone)
		if err != nil {
			return nil, err
		}
		var ifNullArgument func(value) value
		if c.subject.kind == textKind { // NiFi parses with a null pattern to null, and fails on any other use of one.
			ifNullArgument = func(value) value { return null }
		}
		return compiling(compile, null, ifNullArgument, func(subject value, compiled T, id value) (value, error) {
			if id.isNull() {
				return op(subject, compiled, time.Local)
			}
			zone, err := zones.get(id)
			if err != nil {
				return null, err
			}
			return op(subject, compiled, zone)
		})(c)
	}
}

func format(t value, pattern *java.DatePattern, zone *time.Location) (value, error) {
	return text(pattern.Format(t.time().In(zone))), nil
}

// parsing uses parse for a text with a pattern. Any other subject is milliseconds since 1970.
func parsing(result kind, parse builder) builder {
	return func(c *call) (evaluator, error) {
		if c.subject.kind == textKind && len(c.args) > 0 {
			return parse(c)
		}
		millis, err := convert(c.subject, wholeKind)
		if err != nil {
			return nil, err
		}
		converted, err := convert(millis, result)
		return converted.eval, err
	}
}

func parseDate(s value, pattern *java.DatePattern, zone *time.Location) (value, error) {
	parsed, err := pattern.Parse(s.text, zone)
	if err == nil && math.Abs(float64(parsed.Time.Unix())) > math.MaxInt64/1000 {
		err = errOutOfRange
	}
	return date(parsed.Time.UnixMilli()), err
}

func toInstantCall(c *call) (evaluator, error) {
	if len(c.args) == 1 {
		return nil, errors.New("takes a pattern and a time zone, or neither")
	}
	return parsing(instantKind, zoned(java.CompileDatePattern, parseInstant))(c)
}

func parseInstant(s value, pattern *java.DatePattern, zone *time.Location) (value, error) {
	parsed, err := pattern.Parse(s.text, zone)
	if err == nil && (!parsed.HasDate || !parsed.HasTime) {
		err = fmt.Errorf("an instant needs both a date and a time, which the pattern %q does not give", pattern)
	}
	return instant(parsed.Time), err
}

func sinceEpoch(unit time.Duration) builder {
	perSecond := int64(time.Second / unit)
	count := unlessNull(null, func(t, _, _ value) (value, error) {
		if max(t.number, -t.number) >= math.MaxInt64/perSecond {
			return null, errOverflow
		}
		return whole(t.number*perSecond + int64(t.nanos)/int64(unit)), nil
	})
	return func(c *call) (evaluator, error) {
		if c.subject.kind != instantKind {
			return nil, fmt.Errorf("the subject is %v, and must be an instant from toInstant", c.subject.kind)
		}
		return count(c)
	}
}

// isValidDate is false, and no error, when a computed pattern or zone is bad.
func isValidDate(c *call) (evaluator, error) {
	patterns, err := newMemo(c.args[0], lenientPattern)
	if err != nil {
		return nil, err
	}
	zones, err := newMemo(c.arg(1, null), java.LoadZone)
	return c.apply(&no, func(s, source, id value) (value, error) {
		pattern, badPattern := patterns.get(source)
		zone, badZone := zones.get(id)
		return boolean(badPattern == nil && (badZone == nil || id.isNull()) && pattern.Exists(java.Trim(s.text), zone)), nil
	}), err
}

// An amount is a length of time. Months and days follow the calendar, and the rest the clock.
type amount struct{ months, days, seconds, nanos int64 }

const maxYears = 200_000_000 // A date's milliseconds fit in 64 bits well past this.

var errOutOfRange = errors.New("the date is out of range")

var amountUnits = map[string]amount{
	"nanosecond": {nanos: 1}, "second": {seconds: 1}, "minute": {seconds: 60}, "hour": {seconds: 3600},
	"day": {days: 1}, "week": {days: 7}, "month": {months: 1}, "year": {months: 12},
}

func parseAmount(s string) (amount, error) {
	words := strings.Fields(s)
	if len(words) != 2 || !allDigits(words[0]) {
		return amount{}, fmt.Errorf("%s is not a count and a unit, such as '2 weeks'", java.Excerpt(s))
	}
	unit, err := named("unit of time", amountUnits)(strings.TrimSuffix(strings.ToLower(words[1]), "s"))
	if err != nil {
		return amount{}, err
	}
	n, err := strconv.ParseInt(words[0], 10, 64)
	if years := float64(unit.months)/12 + float64(unit.days)/365 + float64(unit.seconds)/365/86400; err != nil || float64(n)*years > maxYears {
		return amount{}, errOutOfRange
	}
	return amount{unit.months * n, unit.days * n, unit.seconds * n, unit.nanos * n}, nil
}

func (a amount) shift(t time.Time, sign int64) (time.Time, error) {
	if a.months == 0 && a.days == 0 {
		t = time.Unix(t.Unix()+sign*a.seconds, int64(t.Nanosecond())).Add(time.Duration(sign * a.nanos))
	} else {
		_, offset := t.Zone()
		wall := java.AddMonths(java.WallClock(t), int(sign*a.months)).AddDate(0, 0, int(sign*a.days))
		// Of a time that occurs twice, Java takes the one with the offset it started from.
		if t = wall.Add(-time.Duration(offset) * time.Second).In(t.Location()); !java.WallClock(t).Equal(wall) {
			t = java.InZone(wall, t.Location())
		}
	}
	if year := t.Year(); max(year, -year) > maxYears {
		return t, errOutOfRange
	}
	return t, nil
}

func shiftDate(sign int64) func(value, amount, *time.Location) (value, error) {
	return func(d value, a amount, zone *time.Location) (value, error) {
		t, err := a.shift(d.time().In(zone), sign)
		return date(t.UnixMilli()), err
	}
}

func shiftInstant(sign int64) func(value, amount, value) (value, error) {
	return func(i value, a amount, _ value) (value, error) {
		t, err := a.shift(i.time().UTC(), sign)
		return instant(t), err
	}
}
