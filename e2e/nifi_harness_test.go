package e2e

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/testserver"
)

// nifiFile is a flow in testdata/nifi, which are written as NiFi 1.28 exports them. They keep only the descriptors of
// services and secrets.
func nifiFile(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", "nifi", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func (s *site) importFlow(name string, connections ...string) nifi.Report {
	s.Helper()
	return s.importFile(nifiFile(s.T, name), connections...)
}

// importFile writes flow.yaml, which must lack nothing but passwords, and replaces pairs of texts in it.
func (s *site) importFile(file string, connections ...string) (report nifi.Report) {
	s.Helper()
	s.must(json.Unmarshal(s.start("import", file, "-o", "flow.yaml", "--force", "--json").wantExit(3).stdout.Bytes(), &report))
	if len(report.Unsupported) > 0 || slices.ContainsFunc(report.Needs, func(f nifi.Finding) bool { return f.Property != "Password" }) {
		s.Fatalf("unsupported: %v\nneeds: %v", report.Unsupported, report.Needs)
	}
	path := filepath.Join(s.folder, "flow.yaml")
	flow, err := os.ReadFile(path)
	s.must(err)
	for pair := range slices.Chunk(connections, 2) {
		if !strings.Contains(string(flow), pair[0]) {
			s.Fatalf("the flow has no %q:\n%s", pair[0], flow)
		}
	}
	s.must(os.WriteFile(path, []byte(strings.NewReplacer(connections...).Replace(string(flow))), 0o600))
	return report
}

// carryPosition runs the report's command for a key of NiFi's state in a shell, after filling in pairs of a blank and NiFi's value.
func (s *site) carryPosition(report nifi.Report, key string, values ...string) {
	s.Helper()
	i := slices.IndexFunc(report.Positions, func(p nifi.Position) bool { return strings.Contains(p.Find, key) })
	if i < 0 {
		s.Fatalf("want a position that names %s, got %v", key, report.Positions)
	}
	self, err := os.Executable()
	s.must(err)
	line := strings.NewReplacer(values...).Replace(report.Positions[i].Command)
	shell := exec.CommandContext(s.Context(), "sh", "-c", `weir() { "$SELF" "$@" --yes; }; `+line)
	shell.Dir, shell.Env = s.folder, slices.Concat(os.Environ(), s.environment, []string{asWeir + "=1", "SELF=" + self})
	if output, err := shell.CombinedOutput(); err != nil {
		s.Fatalf("%s: %v\n%s", line, err, output)
	}
}

func (s *site) runImported() {
	s.Helper()
	s.start("run", "flow.yaml", "--until-idle").wantExit(0)
}

// login is a database as a pool in NiFi names it.
type login struct{ jdbc, host, database, user, password string }

func (s *site) login() login {
	u, err := url.Parse(s.url)
	s.must(err)
	password, _ := u.User.Password()
	driver := map[string]string{"mysql": "mariadb", "postgres": "postgresql"}[u.Scheme]
	return login{"jdbc:" + driver + "://" + u.Host + u.Path, u.Host, u.Path[1:], u.User.Username(), password}
}

// fromMariaDB returns a site in MariaDB and its target in PostgreSQL, and the texts to replace for the target and the users.
func fromMariaDB(t *testing.T) (source, target *site, connections []string) {
	t.Parallel()
	source, target = &site{T: t, folder: t.TempDir()}, &site{T: t}
	source.url, source.db = testserver.MariaDB(t)
	target.url, target.db = testserver.Postgres(t)
	from, to := source.login(), target.login()
	source.environment = []string{"SOURCE_PASSWORD=" + from.password, "TARGET_PASSWORD=" + to.password}
	return source, target, []string{
		"jdbc:postgresql://warehouse.invalid:5432/shop", to.jdbc,
		"source.user: nifi", "source.user: " + from.user, "target.user: nifi", "target.user: " + to.user,
	}
}
