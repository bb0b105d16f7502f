package testserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// A Service is a server of `scripts/services` that a test stops and starts. Only the tests of one package may use such a
// server, and one that stops it must not run in parallel with them.
type Service struct {
	t    testing.TB
	name string
	env  []string
}

// Control returns the named server, which runs again after the test.
func Control(t testing.TB, name string) *Service {
	s := &Service{t: t, name: name}
	t.Cleanup(s.Start)
	return s
}

// PrivateKafka starts a real broker of the test's own, which ends at clean-up, and returns its plain listener.
func PrivateKafka(t testing.TB) (string, *Service) {
	t.Helper()
	installed, err := filepath.Glob(filepath.Join(lookup(t, "WEIR_TEST_CERTS", "kafka"), "..", "kafka-*"))
	must(t, "find Kafka", err)
	folder, err := os.MkdirTemp("", "weir-server-") // t.TempDir is closed to the user that the server runs as
	must(t, "make the server's folder", err)
	s := &Service{t: t, name: "kafka", env: []string{"WEIR_SERVICES_DIR=" + folder}}
	t.Cleanup(func() {
		s.run("down")
		must(t, "remove the server's folder", os.RemoveAll(folder))
	})
	for _, path := range installed {
		must(t, "share the installed Kafka", os.Symlink(path, filepath.Join(folder, filepath.Base(path))))
	}
	_, rest, _ := strings.Cut(s.run("up"), "WEIR_TEST_KAFKA=")
	return strings.Fields(rest)[0], s
}

// Stop shuts the server down, and keeps its data.
func (s *Service) Stop() { s.run("stop") }

// Start returns once the server answers again, on the same ports.
func (s *Service) Start() { s.run("start") }

func (s *Service) run(command string) (exports string) {
	s.t.Helper()
	_, source, _, _ := runtime.Caller(0)
	ctx, cancel := adminContext()
	defer cancel()
	script := filepath.Join(filepath.Dir(source), "..", "..", "scripts", "services")
	var complaints strings.Builder
	process := exec.CommandContext(ctx, script, command, s.name)
	process.Env, process.Stderr = append(os.Environ(), s.env...), &complaints
	output, err := process.Output()
	if err != nil {
		s.t.Fatalf("%s %s: %v\n%s", command, s.name, err, &complaints)
	}
	return string(output)
}

// optional is like lookup, for a server that `scripts/test` does not always start. Only `scripts/test --all` requires it.
func optional(t testing.TB, variable, service string) string {
	t.Helper()
	if os.Getenv(variable) == "" && os.Getenv("WEIR_TEST_ALL") == "" {
		skip(t, unset(variable, service))
	}
	return lookup(t, variable, service)
}
