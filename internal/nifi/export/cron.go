package export

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	weekdays = strings.Fields("SUN MON TUE WED THU FRI SAT")
	months   = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	// cronFields have the least value, the most and the names of each field.
	cronFields = []cronField{{0, 59, nil}, {0, 59, nil}, {0, 23, nil}, {1, 31, nil}, {1, 12, months}, {1, 7, weekdays}}
	cronRange  = regexp.MustCompile(`^(\*|\w*)(?:-(\w+))?(?:/(\d+))?$`)
	nthWeekday = regexp.MustCompile(`^(\d)(L|#\d)$`)
)

type cronField struct {
	least, most int
	names       []string
}

// springCron turns a Quartz cron into the dialect of NiFi 2, which counts weekdays from Monday, has no year and takes
// no range that passes the end. With an error, the result is the nearest that NiFi takes.
func springCron(quartz string) (string, error) {
	fields := strings.Fields(strings.ToUpper(quartz))
	if len(fields) < len(cronFields) {
		return quartz, nil // a shorthand such as @daily, which both have
	}
	var err error
	if year := fields[len(cronFields):]; len(year) > 0 && year[0] != "*" {
		err = errors.New("a cron in NiFi 2 has no year")
	}
	if day := fields[3]; strings.HasPrefix(day, "L-") && strings.HasSuffix(day, "W") {
		fields[3], err = strings.TrimSuffix(day, "W"), errors.New("a cron in NiFi 2 has no working day before the last")
	}
	for i, f := range cronFields {
		fields[i] = strings.Join(each(strings.Split(fields[i], ","), f.respell), ",")
	}
	return strings.Join(fields[:len(cronFields)], " "), err
}

func (f cronField) respell(item string) string {
	isWeekday := len(f.names) == len(weekdays)
	if m := nthWeekday.FindStringSubmatch(item); isWeekday && m != nil {
		if day, ok := f.value(m[1]); ok {
			return weekdays[day-1] + m[2]
		}
	} else if isWeekday && item == "L" {
		return "SAT"
	}
	m := cronRange.FindStringSubmatch(item)
	if m == nil || item == "*" {
		return item
	}
	from, to, step, ok := f.span(m[1], m[2], m[3])
	if !ok {
		return item
	} else if from <= to && m[1] != "" && (!isWeekday || m[3] == "" && from > 1 && !strings.ContainsAny(item, "1234567")) {
		return item
	}
	var listed []string
	size := f.most - f.least + 1
	for i := 0; i <= (to-from+size)%size; i += step {
		if value := (from - f.least + i) % size; f.names != nil {
			listed = append(listed, f.names[value])
		} else {
			listed = append(listed, strconv.Itoa(f.least+value))
		}
	}
	return strings.Join(listed, ",")
}

func (f cronField) span(low, high, every string) (from, to, step int, ok bool) {
	from, to, step, ok = f.least, f.most, 1, true
	if low != "*" && low != "" {
		if from, ok = f.value(low); every == "" {
			to = from
		}
	}
	if ok && high != "" {
		to, ok = f.value(high)
	}
	if ok && every != "" {
		step, ok = cronField{1, f.most, nil}.value(every)
	}
	return from, to, step, ok
}

func (f cronField) value(word string) (int, bool) {
	if at := slices.Index(f.names, word); at >= 0 {
		return f.least + at, true
	}
	n, err := strconv.Atoi(word)
	return n, err == nil && n >= f.least && n <= f.most
}
