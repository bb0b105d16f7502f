package units_test

import (
	"testing"
	"time"

	"github.com/weirflow/weir/internal/units"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"0B": 0, "512": 512, " 1 kb ": 1024, "1.5 GB": 3 << 29, "2MiB": 2 << 20, "1 TB": 1 << 40, "0.1 KB": 102,
		"9007199254740993 B": 9007199254740993,
	} {
		if got, err := units.ParseSize(text); got != want || err != nil {
			t.Errorf("%q is %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "MB", "-1 B", "1,5 MB", "1 PB", "1e3", "9999999 TB", "5 sec"} {
		if got, err := units.ParseSize(text); err == nil {
			t.Errorf("%q was taken as %d", text, got)
		}
	}
}

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "-1": -1, "30 secs": 30 * time.Second, "500 MILLIS": 500 * time.Millisecond, "1.5 min": 90 * time.Second,
		"1h30m": 90 * time.Minute, "2 days": 48 * time.Hour, "1 week": 168 * time.Hour, "3 µs": 3 * time.Microsecond,
	} {
		if got, err := units.ParsePeriod(text); got != want || err != nil {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "30", "-5s", "1 month", "999999 weeks", "1 MB"} {
		if got, err := units.ParsePeriod(text); err == nil {
			t.Errorf("%q was taken as %v", text, got)
		}
	}
}

func TestSizeIsWrittenForPeople(t *testing.T) {
	for bytes, want := range map[int64]string{0: "0 B", 1023: "1023 B", 1536: "1.5 KB", 20 << 20: "20 MB", 1 << 50: "1024 TB"} {
		got := units.Size(bytes)
		if back, err := units.ParseSize(got); got != want || back != bytes || err != nil {
			t.Errorf("%d is %q, which reads as %d, %v", bytes, got, back, err)
		}
	}
}
