package testserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// A Service is a server of `scripts/services` that a test stops and starts. Only the tests of one package may use such a
// server, and one that stops it must not run in parallel with them.
type Service struct {
	t    testing.TB
	name string
}

// Control returns the named server, which runs again after the test.
func Control(t testing.TB, name string) *Service {
	s := &Service{t: t, name: name}
	t.Cleanup(s.Start)
	return s
}

// Stop shuts the server down, and keeps its data.
func (s *Service) Stop() { s.run("stop") }

// Start returns once the server answers again, on the same ports.
func (s *Service) Start() { s.run("start") }

func (s *Service) run(command string) {
	s.t.Helper()
	_, source, _, _ := runtime.Caller(0)
	ctx, cancel := adminContext()
	defer cancel()
	script := filepath.Join(filepath.Dir(source), "..", "..", "scripts", "services")
	if output, err := exec.CommandContext(ctx, script, command, s.name).CombinedOutput(); err != nil {
		s.t.Fatalf("%s %s: %v\n%s", command, s.name, err, output)
	}
}

// optional is like lookup, for a server that `scripts/test` does not always start. Only `scripts/test --all` requires it.
func optional(t testing.TB, variable, service string) string {
	t.Helper()
	if os.Getenv(variable) == "" && os.Getenv("WEIR_TEST_ALL") == "" {
		skip(t, unset(variable, service))
	}
	return lookup(t, variable, service)
}
