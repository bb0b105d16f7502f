package export

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/units"
)

// Weir reads more spellings than NiFi, such as 1h30m, 2 GiB and a bare 0.
var (
	periodInNiFi = regexp.MustCompile(`^\d+ ?(ns|nanos|ms|millis|milliseconds|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)$`)
	sizeInNiFi   = regexp.MustCompile(`^\d+(\.\d+)? ?[KMGT]?B$`)
)

// spellPeriod returns a period as NiFi reads it. It leaves what is no period as it is, and so does spellSize.
func spellPeriod(written string) string {
	d, err := units.ParsePeriod(written)
	if err != nil || d < 0 || periodInNiFi.MatchString(written) {
		return written
	}
	return periodOf(d)
}

func periodOf(d time.Duration) string {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"min", time.Minute}, {"sec", time.Second}, {"millis", time.Millisecond}} {
		if d%unit.size == 0 && (d > 0 || unit.size == time.Second) {
			return fmt.Sprintf("%d %s", d/unit.size, unit.name)
		}
	}
	return fmt.Sprintf("%d nanos", d.Nanoseconds())
}

func spellSize(written string) string {
	n, err := units.ParseSize(written)
	if err != nil || sizeInNiFi.MatchString(written) {
		return written
	}
	prefixes := []string{"", "K", "M", "G", "T"}
	for ; n > 0 && n%1024 == 0 && len(prefixes) > 1; n /= 1024 {
		prefixes = prefixes[1:]
	}
	return fmt.Sprintf("%d %sB", n, prefixes[0])
}

// spell returns a property's value as NiFi reads it, where case matters.
func spell(p *decl.Property, value string) string {
	allowed := p.Values
	switch p.Type {
	case "period":
		return spellPeriod(value)
	case "size":
		return spellSize(value)
	case "boolean":
		allowed = []string{"true", "false"}
	}
	if at := slices.IndexFunc(allowed, func(v string) bool { return strings.EqualFold(v, value) }); at >= 0 && !slices.Contains(allowed, value) {
		return allowed[at]
	}
	return value
}

// sameValue tells whether two texts are one word or one period.
func sameValue(a, b string) bool {
	first, errA := units.ParsePeriod(a)
	second, errB := units.ParsePeriod(b)
	return strings.EqualFold(a, b) || errA == nil && errB == nil && first == second
}

func longer(a, b string) string {
	first, _ := units.ParsePeriod(a) // what is no period counts as none
	if second, _ := units.ParsePeriod(b); second > first {
		return b
	}
	return a
}
