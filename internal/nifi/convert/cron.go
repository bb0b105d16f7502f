package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// springWeekdays are by their numbers in NiFi 2, where both ends are Sunday.
	springWeekdays = strings.Fields("SUN MON TUE WED THU FRI SAT SUN")
	springMacros   = map[string]string{"@annually": "@yearly", "@midnight": "@daily"}
	weekdayNumber  = regexp.MustCompile(`(^|-)[0-7]`)
	weekdaySteps   = regexp.MustCompile(`^(\*|\w+)(?:-(\w+))?/([1-9]\d?)$`)
)

// fromSpring rewrites one of NiFi 2's crons so that Quartz's rules give the same times. Weekdays get their names.
func fromSpring(cron string) string {
	fields := strings.Fields(cron)
	if len(fields) != 6 {
		return cmp.Or(springMacros[strings.ToLower(strings.TrimSpace(cron))], cron)
	}
	items := strings.Split(fields[5], ",")
	for i, item := range items {
		items[i] = weekdayNames(strings.ToUpper(item))
	}
	if named := strings.Join(items, ","); !strings.EqualFold(named, fields[5]) {
		return strings.Join(append(fields[:5], named), " ")
	}
	return cron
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
