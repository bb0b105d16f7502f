package e2e

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/server/flows"
)

const greetingFromNiFi = `{"flowContents": {"name": "Greeting",
  "controllerServices": [{"identifier": "db", "name": "Shop", "type": "org.apache.nifi.dbcp.DBCPConnectionPool", "properties": {
    "Database Connection URL": "jdbc:postgresql://db.invalid/shop", "Database User": "app", "Password": "hunter22"}}],
  "processors": [{"identifier": "save", "name": "Save", "type": "org.apache.nifi.processors.standard.PutSQL", "scheduledState": "RUNNING",
    "properties": {"JDBC Connection Pool": "db", "SQL Statement": "SELECT 1"}, "autoTerminatedRelationships": ["success", "failure", "retry"]}]}}`

func TestApplyTakesNiFisFileAndKeepsItsSecretOutOfSight(t *testing.T) {
	t.Parallel()
	s := &site{T: t, folder: t.TempDir()}
	server := s.serve("server")
	apply := func(code int, text, want string) {
		t.Helper()
		s.writeFile("greeting.json", text)
		p := s.start("apply", "greeting.json", "--yes").wantExit(code)
		var stored flows.Text
		server.call("GET /flows/greeting/text", nil, &stored)
		if seen := p.stdout.String() + p.log() + stored.Text; !strings.Contains(seen, want) || strings.Contains(seen, "hunter22") {
			t.Fatalf("want %q and no password in\n%s", want, seen)
		}
	}
	apply(0, greetingFromNiFi, "greeting is at revision 1, and is stopped")
	apply(0, greetingFromNiFi, "greeting is at revision 1, and is stopped")
	apply(0, strings.Replace(greetingFromNiFi, "SELECT 1", "SELECT 2", 1), "greeting is at revision 2, and is stopped")
	apply(2, strings.Replace(greetingFromNiFi, "org.apache.nifi.processors.standard.PutSQL", "com.example.Save", 1), "com.example.Save")
	apply(2, greetingFromNiFi[:200], "cut off")
}
