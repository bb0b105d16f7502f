// Package testserver gives tests a Kafka broker, scratch databases and a proxy that breaks connections.
//
// Real servers are found through the variables that `scripts/services up` prints. A test whose variable is
// missing is skipped, or fails when WEIR_TEST_REQUIRE is set.
package testserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// Slow skips the test unless WEIR_TEST_ALL is set.
func Slow(t testing.TB) {
	t.Helper()
	if os.Getenv("WEIR_TEST_ALL") == "" {
		skip(t, "slow tests need WEIR_TEST_ALL=1, which `scripts/test --all` sets")
	}
}

// lookup returns a variable that `scripts/services up service` exports.
func lookup(t testing.TB, variable, service string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		reason := unset(variable, service)
		if os.Getenv("WEIR_TEST_REQUIRE") != "" {
			t.Fatal(reason)
		}
		skip(t, reason)
	}
	return value
}

func unset(variable, service string) string {
	return fmt.Sprintf(`%s is not set; set it with: eval "$(scripts/services up %s)"`, variable, service)
}

func skip(t testing.TB, reason string) {
	t.Helper()
	announceSkip(reason)
	t.Skip(reason)
}

var announced sync.Map

// announceSkip writes each reason once to the terminal, because `go test ./...` hides all that a passing
// package prints.
var announceSkip = func(reason string) {
	if _, repeated := announced.LoadOrStore(reason, true); repeated || testing.Verbose() {
		return
	}
	terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	_, _ = fmt.Fprintf(terminal, "skip\tsome tests of %s: %s\n", strings.TrimSuffix(filepath.Base(os.Args[0]), ".test"), reason)
	_ = terminal.Close()
}

// uniqueName is valid, unquoted, as a topic and as a database.
func uniqueName() string {
	return "weir_test_" + strings.ToLower(rand.Text()[:12])
}

// adminContext bounds set-up and clean-up. The test's own context is cancelled before clean-up runs.
func adminContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 3*time.Minute)
}

func must(t testing.TB, doing string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", doing, err)
	}
}
