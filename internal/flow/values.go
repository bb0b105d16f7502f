package flow

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/units"
)

const noMax = math.MaxInt64

// values reads the flow's own settings, which may use parameters as properties do.
// A setting that is absent or wrong gives zero, which in a plan means the default.
type values struct {
	reporter
	scope *scope
}

func (s *scope) values(r reporter) values { return values{r, s} }

func (v values) of(setting string) values { return values{v.in(setting), v.scope} }

// text fills in a setting's parameters, and tells whether that leaves a value.
func (v values) text(t Text) (string, bool) {
	config := decl.Config{Parameters: map[string]string{}}
	if !t.isSet() || !v.scope.usePublicly(v.reporter, t, config.Parameters) {
		return "", false
	}
	text, err := config.Substitute(t.Value)
	if err != nil {
		v.fail(t.Line, "%v", err)
		return "", false
	}
	return text, text != ""
}

func (v values) choice(key string, t Text, allowed ...string) string {
	v = v.of(key)
	text, ok := v.text(t)
	if !ok {
		return ""
	}
	if chosen := strings.ToLower(strings.TrimSpace(text)); slices.Contains(allowed, chosen) {
		return chosen
	}
	v.fail(t.Line, "%q cannot be %q%s", key, text, v.hint(text, allowed))
	return ""
}

// isNone leaves any mistake in t to whoever reads it next.
func (v values) isNone(t Text) bool {
	v.problems = new(Problems)
	text, _ := v.text(t)
	return strings.EqualFold(strings.TrimSpace(text), "none")
}

func (v values) flag(key string, t Text) bool { return v.choice(key, t, "true", "false") == "true" }

func (v values) count(key string, t Text, least, most int64) int64 {
	v = v.of(key)
	text, ok := v.text(t)
	if !ok {
		return 0
	}
	switch n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); {
	case err != nil:
		v.fail(t.Line, "%q must be a whole number in plain digits, not %q", key, text)
	case n < least:
		v.fail(t.Line, "%q must be at least %d", key, least)
	case n > most:
		v.fail(t.Line, "%q must be at most %d", key, most)
	default:
		return n
	}
	return 0
}

func (v values) size(key string, t Text) int64 {
	v = v.of(key)
	text, ok := v.text(t)
	if !ok {
		return 0
	}
	n, err := units.ParseSize(text)
	if err != nil {
		v.fail(t.Line, "%q is not valid: %v", key, err)
	} else if n == 0 {
		v.fail(t.Line, "%q must be more than 0", key)
	}
	return n
}

func (v values) period(key string, t Text, least time.Duration) time.Duration {
	v = v.of(key)
	text, ok := v.text(t)
	if !ok {
		return 0
	}
	d, err := units.ParsePeriod(text)
	if err != nil {
		v.fail(t.Line, "%q is not valid: %v", key, err)
	} else if d < least {
		v.fail(t.Line, "%q must be at least %s", key, least)
	}
	return d
}
