package testserver

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// ending records how a helper ends a test, in place of ending the real one.
type ending struct {
	testing.TB
	outcome string
}

func (e *ending) Skip(args ...any)  { e.end("skip: ", args) }
func (e *ending) Fatal(args ...any) { e.end("fail: ", args) }

func (e *ending) end(kind string, args []any) {
	e.outcome = kind + fmt.Sprint(args...)
	runtime.Goexit()
}

func TestMissingVariables(t *testing.T) {
	postgres := func(t testing.TB) { Postgres(t) }
	kafka := func(t testing.TB) { Kafka(t) }
	const noPostgres = `WEIR_TEST_POSTGRES is not set; set it with: eval "$(scripts/services up postgres)"`
	for name, c := range map[string]struct {
		require, all string
		helper       func(testing.TB)
		want         string
	}{
		"a server test skips":            {"", "", postgres, "skip: " + noPostgres},
		"a required server test fails":   {"1", "", postgres, "fail: " + noPostgres},
		"Kafka falls back":               {"", "", kafka, "ran"},
		"required Kafka never does":      {"1", "", kafka, "fail: WEIR_TEST_KAFKA is not set"},
		"a slow test skips, even then":   {"1", "", Slow, "skip: slow tests need WEIR_TEST_ALL=1"},
		"a slow test runs when asked to": {"", "1", Slow, "ran"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("WEIR_TEST_POSTGRES", "")
			t.Setenv("WEIR_TEST_KAFKA", "")
			t.Setenv("WEIR_TEST_REQUIRE", c.require)
			t.Setenv("WEIR_TEST_ALL", c.all)
			original, notice := announceSkip, ""
			announceSkip = func(reason string) { notice = "skip: " + reason }
			defer func() { announceSkip = original }()

			e, done := &ending{TB: t, outcome: "ran"}, make(chan struct{})
			go func() {
				defer close(done)
				c.helper(e)
			}()
			<-done
			if !strings.HasPrefix(e.outcome, c.want) {
				t.Errorf("got %q, want %q", e.outcome, c.want)
			}
			if skipped := strings.HasPrefix(c.want, "skip"); skipped != (notice == e.outcome) {
				t.Errorf("announced %q for %q", notice, e.outcome)
			}
		})
	}
}
