package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/lang/cron"
)

var (
	// springWeekdays are by their numbers in NiFi 2, where both ends are Sunday.
	springWeekdays = strings.Fields("SUN MON TUE WED THU FRI SAT SUN")
	springMacros   = map[string]string{"@annually": "@yearly", "@midnight": "@daily"}
	weekdayNumber  = regexp.MustCompile(`(^|-)[0-7]`)
	weekdaySteps   = regexp.MustCompile(`^(\*|\w+)(?:-(\w+))?/([1-9]\d?)$`)
)

// fromSpring rewrites one of NiFi 2's crons so that Quartz's rules give the same times. Weekdays get their names.
func fromSpring(written string) string {
	fields := strings.Fields(written)
	if len(fields) != 6 {
		return cmp.Or(springMacros[strings.ToLower(strings.TrimSpace(written))], written)
	}
	given := strings.Join(fields, " ")
	for i, values := range []int{60, 60, 24} { // Spring takes a step that is too long to come twice
		start, step, _ := strings.Cut(fields[i], "/")
		if length, err := strconv.Atoi(step); err == nil && length >= values && !strings.ContainsAny(start, ",-") {
			fields[i] = strings.Replace(start, "*", "0", 1)
		}
	}
	items := strings.Split(fields[5], ",")
	for i, item := range items {
		items[i] = weekdayNames(strings.ToUpper(item))
	}
	day, named := fields[3], strings.Join(items, ",")
	// Spring wants both the day and the weekday to match. Quartz takes one, so one that rules out nothing must go.
	if !isOpen(day) && !isOpen(named) {
		if everyDay("? * " + named) {
			named = "?"
		} else if everyDay(day + " * ?") {
			day = "?"
		}
	}
	fields[3], fields[5] = day, named
	if quartz := strings.Join(fields, " "); !strings.EqualFold(quartz, given) {
		return quartz
	}
	return written
}

func isOpen(field string) bool { return field == "*" || field == "?" }

// everyDay tells whether a cron's last three fields match each day of a long month.
func everyDay(fields string) bool {
	schedule, err := cron.Parse("0 0 12 " + fields)
	if err != nil {
		return false
	}
	at := time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)
	for range 31 {
		at, _ = schedule.Next(at)
	}
	return at.Equal(time.Date(2001, time.January, 31, 12, 0, 0, 0, time.UTC))
}

func weekdayNames(item string) string {
	parts := weekdaySteps.FindStringSubmatch(item)
	if parts == nil {
		if from, to, _ := strings.Cut(item, "-"); weekday(from)%7 == 0 && weekday(to) == 7 {
			return "*"
		}
		return weekdayNumber.ReplaceAllStringFunc(item, func(found string) string {
			last := len(found) - 1
			return found[:last] + springWeekdays[found[last]-'0']
		})
	}
	// Steps count from Monday to Sunday, so they are spelled out.
	from, to := weekday(strings.Replace(parts[1], "*", "1", 1)), weekday(cmp.Or(parts[2], "7"))
	if from == 7 && parts[2] != "" {
		from = 0
	}
	if from < 0 || to < from {
		return item
	}
	var names []string
	for step, _ := strconv.Atoi(parts[3]); from <= to; from += step {
		names = append(names, springWeekdays[from])
	}
	return strings.Join(names, ",")
}

// weekday returns the number of a weekday's name or number, or -1.
func weekday(text string) int {
	if len(text) == 1 && text[0] >= '0' && text[0] <= '7' {
		return int(text[0] - '0')
	}
	if at := slices.Index(springWeekdays[1:], text); at >= 0 {
		return at + 1
	}
	return -1
}
