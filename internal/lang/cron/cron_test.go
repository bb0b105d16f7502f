package cron

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

// times lists up to three times after a moment, and "end" if there are no more.
func times(t *testing.T, expression string, at time.Time, layout string) string {
	t.Helper()
	s, err := Parse(expression)
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	var all []string
	for range 3 {
		var ok bool
		if at, ok = s.Next(at); !ok {
			return strings.Join(append(all, "end"), " ")
		}
		all = append(all, at.Format(layout))
	}
	return strings.Join(all, " ")
}

var wednesday = time.Date(2027, 1, 27, 12, 0, 0, 500, time.UTC)

func TestDays(t *testing.T) {
	for days, want := range map[string]string{
		"* * ?":           "270128 270129 270130",
		"* * *":           "270128 270129 270130",
		"31 * ?":          "270131 270331 270531",
		"31 4,6,7 ?":      "270731 280731 290731",
		"29 2 ?":          "280229 320229 360229",
		"30 2 ?":          "end",
		"1/10 * ?":        "270131 270201 270211",
		"1 nov-feb ?":     "270201 271101 271201",
		"L * ?":           "270131 270228 270331",
		"L-3 * ?":         "270128 270225 270328",
		"LW * ?":          "270129 270226 270331",
		"L-1W * ?":        "270129 270226 270330",
		"31W * ?":         "270129 270331 270531",
		"1W 5,8 ?":        "270503 270802 280501",
		"? * 2":           "270201 270208 270215",
		"? * FRI-MON":     "270129 270130 270131",
		"* * 2/2":         "270129 270201 270203",
		"? * L":           "270130 270206 270213",
		"? * 6L":          "270129 270226 270326",
		"? * FRI#5":       "270129 270430 270730",
		"1 1 ? 2020":      "end",
		"1 1 ? 2030,2100": "300101 000101 end",
	} {
		if got := times(t, "0 0 0 "+days, wednesday, "060102"); got != want {
			t.Errorf("%s gives %s, want %s", days, got, want)
		}
	}
}

func TestTimesOfDay(t *testing.T) {
	for expression, want := range map[string]string{
		"* * * * * ?":        "12:00:01 12:00:02 12:00:03",
		"15 0/20 * * * ?":    "12:00:15 12:20:15 12:40:15",
		"0 /25 * * * ?":      "12:25:00 12:50:00 13:00:00",
		"0 0 22-2/2 * * ?":   "22:00:00 00:00:00 02:00:00",
		"0 05 1-4/2,9 * * ?": "01:05:00 03:05:00 09:05:00",
		"@hourly":            "13:00:00 14:00:00 15:00:00",
	} {
		if got := times(t, expression, wednesday, time.TimeOnly); got != want {
			t.Errorf("%s gives %s, want %s", expression, got, want)
		}
	}
}

func TestWhereClocksChange(t *testing.T) {
	for _, c := range []struct{ zone, after, expression, want string }{
		{"Europe/Paris", "2027-03-27 01:00", "0 30 2 * * ?", "27T02:30+01 28T03:00+02 29T02:30+02"},
		{"Europe/Paris", "2027-03-28 01:00", "0 0/20 2,3 * * ?", "28T03:00+02 28T03:20+02 28T03:40+02"},
		{"Europe/Paris", "2027-03-28 01:00", "0 30 * * * ?", "28T01:30+01 28T03:30+02 28T04:30+02"},
		{"Europe/Paris", "2027-10-30 01:00", "0 30 2 * * ?", "30T02:30+02 31T02:30+02 01T02:30+01"},
		{"Europe/Paris", "2027-10-31 01:40", "0 30 * * * ?", "31T02:30+02 31T02:30+01 31T03:30+01"},
		{"America/New_York", "2027-03-13 01:00", "0 30 2 * * ?", "13T02:30-05 14T03:00-04 15T02:30-04"},
		{"America/New_York", "2027-11-06 00:00", "0 30 1 * * ?", "06T01:30-04 07T01:30-04 08T01:30-05"},
		{"America/New_York", "2040-12-30 00:00", "0 0 12 * * ?", "30T12:00-05 31T12:00-05 01T12:00-05"},
		{"Asia/Kolkata", "2027-01-01 00:10", "0 0 * * * ?", "01T01:00+05 01T02:00+05 01T03:00+05"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		after, _ := time.ParseInLocation("2006-01-02 15:04", c.after, zone)
		if got := times(t, c.expression, after, "02T15:04-07"); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for expression, want := range map[string]string{
		"0 0 0":               "six or seven fields",
		"60 * * * * ?":        `the second must be from 0 to 59, not "60"`,
		"0 */0 * * * ?":       "the step in the minute",
		"0 0 1,,2 * * ?":      "the hour",
		"0 0 1- * * ?":        "the hour",
		"0 0 0 32W * ?":       "the day",
		"0 0 0 L-31 * ?":      "after L-",
		"0 0 0 1,L * ?":       "the day",
		"0 0 0 * JUNE ?":      "the month",
		"0 0 0 ? * 0":         "the weekday must be from 1 to 7",
		"0 0 0 ? * MON#6":     "after #",
		"0 0 0 ? * MON,TUE#1": "the weekday",
		"0 0 0 1 * MON":       "both a day and a weekday",
		"0 0 0 * * ? 27":      "the year",
	} {
		if _, err := Parse(expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", expression, err, want)
		}
	}
}
