package java

import (
	"strings"
	"testing"
	"time"
)

func mustPattern(t testing.TB, pattern string) *DatePattern {
	t.Helper()
	p, err := CompileDatePattern(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mustZone(t testing.TB, id string) *time.Location {
	t.Helper()
	zone, err := LoadZone(id)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

var formatCases = []struct{ pattern, zone, want string }{
	{"yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "UTC", "2024-12-30T00:05:09.012Z"},
	{"yy y M MMM MMMM MMMMM d D Q QQQ G", "UTC", "24 2024 12 Dec December D 30 365 4 Q4 AD"},
	{"YYYY w W e E EEEE F g", "UTC", "2025 1 5 2 Mon Monday 5 60674"},
	{"H k K h a S n A", "UTC", "0 24 0 12 AM 0 12345678 309012"},
	{"X XX XXX Z ZZZZ O z VV", "Asia/Kolkata", "+0530 +0530 +05:30 +0530 GMT+05:30 GMT+5:30 IST Asia/Kolkata"},
	{"X x xxx Z O z VV", "Z", "Z +00 +00:00 +0000 GMT Z Z"},
	{"d h B X z zzzz", "America/Los_Angeles", "29 4 in the afternoon -08 PST Pacific Standard Time"},
	{"z VV", "GMT+2", "GMT+02:00 GMT+02:00"},
	{"'o''clock' '' ppH[:mm] yyyy年", "UTC", "o'clock '  0:05 2024年"},
}

func TestDateFormat(t *testing.T) {
	at := time.Date(2024, 12, 30, 0, 5, 9, 12345678, time.UTC)
	for _, c := range formatCases {
		if got := mustPattern(t, c.pattern).Format(at.In(mustZone(t, c.zone))); got != c.want {
			t.Errorf("%s: %q, want %q", c.pattern, got, c.want)
		}
	}
}

func TestDateParse(t *testing.T) {
	for _, c := range []struct {
		pattern, text, want, held string
		onlyLenient               bool
	}{
		{"yyyy-MM-dd", "2024-07-04", "2024-07-04T04:00:00Z", "date", false},
		{"HH:mm", "13:30", "1970-01-01T18:30:00Z", "time", false},
		{"yyyy-MM", "2024-02", "2024-02-01T05:00:00Z", "", false},
		{"yyyyMMddHHmmssSSSX", "20240704010203004+02", "2024-07-03T23:02:03.004Z", "date time zone", false},
		{"M/d/yy h:mm a", "1/2/99 12:30 AM", "2099-01-02T05:30:00Z", "date time", false},
		{"yyyy-MM-dd[ HH:mm[:ss]]", "2024-01-02 03:04", "2024-01-02T08:04:00Z", "date time", false},
		{"yyyy-MM-dd", "2023-02-31", "2023-02-28T05:00:00Z", "date", false},
		{"yyyy-MM-dd HH:mm", "2024-12-31 24:00", "2025-01-01T05:00:00Z", "date time", false},
		{"yyyy-MM-dd HH:mm", "2024-03-10 02:30", "2024-03-10T07:30:00Z", "date time", false},
		{"yyyy-MM-dd HH:mm", "2024-11-03 01:30", "2024-11-03T05:30:00Z", "date time", false},
		{"yyyy-MM-dd HH:mm VV", "2024-10-27 02:30 Europe/Paris", "2024-10-27T00:30:00Z", "date time zone", false},
		{"yyyy-MM-dd HH z", "2024-07-04 00 PDT", "2024-07-04T07:00:00Z", "date time zone", false},
		{"yyyy-MM-dd HH z", "2024-07-04 00 GMT+01:00", "2024-07-03T23:00:00Z", "date time zone", false},
		{"YYYY-MM-dd hh:mm", "2024-01-02 09:30", "2024-01-02T14:30:00Z", "", false},
		{"yyyy-DDD", "2024-060", "2024-02-29T05:00:00Z", "date", false},
		{"YYYY-ww-e", "2025-01-2", "2024-12-30T05:00:00Z", "date", false},
		{"MMM ppd yyyy", "Jan  2 2024", "2024-01-02T05:00:00Z", "date", false},
		{"yyyy-MM-dd HH:mm:ss.SSS", "2024-1-2 3:4:5.6", "2024-01-02T08:04:05.600Z", "date time", true},
		{"dd MMM yyyy", "02 JANUARY 2024", "2024-01-02T05:00:00Z", "date", true},
	} {
		p, zone := mustPattern(t, c.pattern), mustZone(t, "America/New_York")
		parsed, err := p.Parse(c.text, zone)
		if c.onlyLenient {
			if err == nil {
				t.Errorf("%s: strict parsing took %q", c.pattern, c.text)
			}
			parsed, err = p.Lenient().Parse(c.text, zone)
		}
		got := ParsedDate{parsed.Time, strings.Contains(c.held, "date"), strings.Contains(c.held, "time"), strings.Contains(c.held, "zone")}
		if err != nil || FormatInstant(parsed.Time) != c.want || parsed != got {
			t.Errorf("%s on %q: %+v, %v; want %s with %q", c.pattern, c.text, parsed, err, c.want, c.held)
		}
	}
}

func TestDateParseFaultsAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"yyyy-MM-dd", "2024/01/02", "at character 5"},
		{"yyyy-MM-dd", "2024-01-02x", "at character 11"},
		{"yyyy-MM-dd", "2024-13-02", "the month is 13"},
		{"yyyy-DDD", "2023-366", "does not agree"},
		{"MM-dd", "02-29", "no day 29"},
		{"HH:mm", "24:01", "the hour is 24"},
		{"HH a", "13 AM", "does not agree"},
		{"EEE yyyy-MM-dd", "Mon 2024-01-02", "day of the week"},
		{"XXX", "+19:00", "offset"},
	} {
		if _, err := mustPattern(t, c[0]).Parse(c[1], time.UTC); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s on %q: %v; want %q", c[0], c[1], err, c[2])
		}
	}
	for _, pattern := range []string{"yyyyTHH", "ddd", "'open", "a]", "#", "V", "pp", strings.Repeat("[", 1001)} {
		if err := new(DatePattern).UnmarshalText([]byte(pattern)); err == nil {
			t.Errorf("%.20s compiled", pattern)
		}
	}
}

func TestLoadZone(t *testing.T) {
	for id, want := range map[string]string{
		"+2": "+02:00", "-0530": "-05:30", "+00:00": "Z", "UTC+1": "UTC+01:00", "GMT-0": "GMT", "IST": "Asia/Kolkata",
	} {
		if got := mustZone(t, id).String(); got != want {
			t.Errorf("%s is %s, want %s", id, got, want)
		}
	}
	for _, id := range []string{"", "Local", "PDT", "+19", "+1:00", "+01:60", "Mars/Olympus", "./UTC", "Asia//Tokyo"} {
		if _, err := LoadZone(id); err == nil {
			t.Errorf("%q loaded", id)
		}
	}
}

func TestParseInstant(t *testing.T) {
	for _, text := range []string{"2024-03-01T12:00:00Z", "2024-03-01t13:00+01:00", "2024-03-01T12:00:00.000000z", "Fri, 1 Mar 2024 12:00:00 GMT", "01 Mar 2024 07:00 -0500"} {
		if got, err := ParseInstant(text); err != nil || FormatInstant(got) != "2024-03-01T12:00:00Z" {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	if got, err := ParseInstant("2024-03-01T12:00:00"); err == nil {
		t.Errorf("a time with no offset is %v", got)
	}
}

// Whatever a pattern reads, it can write, and the time survives a full pattern.
func FuzzDatePattern(f *testing.F) {
	for _, c := range formatCases {
		f.Add(c.pattern, c.want)
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		p, err := CompileDatePattern(pattern)
		if err != nil {
			return
		}
		for _, p := range []*DatePattern{p, p.Lenient()} {
			p.Exists(text, time.UTC)
			parsed, err := p.Parse(text, time.UTC)
			if err != nil || max(parsed.Time.Year(), -parsed.Time.Year()) >= maxYear {
				continue
			}
			p.Format(parsed.Time)
			if again, err := ParseInstant(FormatInstant(parsed.Time)); err != nil || !again.Equal(parsed.Time) {
				t.Errorf("%v came back as %v, %v", parsed.Time, again, err)
			}
		}
	})
}
