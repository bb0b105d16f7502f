package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/server/servertest"
)

// A slot is a property that takes a secret, or a URL with one. Its value has {secret} where that goes.
type slot struct {
	component       string
	isService       bool
	property, value string
}

var otherAddress = regexp.MustCompile(`UR[LI]$|Hosts$|Endpoint`)

// slots has every sensitive property of the catalog, under each of its names.
func (p *planting) slots() (all []slot) {
	for _, c := range p.catalog.All() {
		add := func(property, value string) { all = append(all, slot{c.Name, c.Kind == decl.Service, property, value}) }
		for _, property := range c.Properties {
			for _, name := range append([]string{property.Name}, property.OlderNames...) {
				switch lower := strings.ToLower(property.Name); {
				case property.Sensitive, property.Unsupported != "" && strings.HasSuffix(lower, "password"):
					add(name, "{secret}")
				case property.Expression != decl.Attributes && (strings.Contains(lower, "url") || lower == "connection string") && property.Type == "text":
					add(name, "postgres://app:{secret}@{refuser}/shop")
					add(name, "jdbc:mysql://{refuser}/shop?user=app&password={secret}")
				case property.Type == "text" && otherAddress.MatchString(property.Name):
					add(name, "http://app:{secret}@{refuser}/shop")
				}
			}
		}
		if c.Dynamic != nil && c.Dynamic.Sensitive {
			add("any name", "{secret}")
		} else if c.Dynamic != nil && c.Dynamic.Credentials {
			add("password", "{secret}")
			add("SENSITIVE.any", "{secret}")
		}
	}
	if !slices.Contains(all, slot{"HikariCPConnectionPool", true, "hikaricp-password", "{secret}"}) {
		p.t.Fatalf("the catalog's secrets were not found: %v", all)
	}
	// Slips of the keyboard, and the other places where a URL has its password.
	return append(all,
		slot{"DBCPConectionPool", true, "Password", "{secret}"},
		slot{"CaptureChangeMySQL", false, "Pasword", "{secret}"},
		slot{"DBCPConnectionPool", true, "Database Connection URL", "jdbc:oracle:thin:app/{secret}@{refuser}/shop"},
		slot{"DBCPConnectionPool", true, "Database Connection URL", "jdbc:sqlserver://{refuser};user=app;password={secret}"},
		slot{"DBCPConnectionPool", true, "Database Connection URL", "postgres://app:{secret}@[{refuser}/%zz"},
	)
}

// file returns a flow with a part for each slot, whose secrets stand in its properties or, if values is set, go there.
func (p *planting) file(name string, values object) string {
	parts, parameters := map[bool]object{true: {}, false: {}}, object{}
	for i, s := range p.slots() {
		value := p.sown(fmt.Sprint(name, ": ", s), s.value)
		if parameter := fmt.Sprint("p", i); values != nil {
			parameters[parameter], values[parameter], value = nil, value, "#{"+parameter+"}"
		}
		parts[s.isService][fmt.Sprint("part", i)] = object{"type": s.component, "properties": object{s.property: value}}
	}
	parts[false]["plain"] = object{"type": "UpdateAttribute", "properties": object{"note": control}}
	text, err := json.MarshalIndent(object{"weir": 1, "name": name, "parameters": parameters, "services": parts[true], "processors": parts[false]}, "", " ")
	must(p.t, err)
	return string(text)
}

func (p *planting) ops(way string, op func(i int, s slot) object) (all []object) {
	for i, s := range p.slots() {
		if _, err := p.catalog.Find(s.component); err != nil {
			continue // an edit cannot name such a type
		}
		made := op(i, s)
		made["properties"] = []object{{"name": s.property, "value": p.sown(fmt.Sprint(way, ": ", s), s.value)}}
		all = append(all, made)
	}
	return all
}

func adding(i int, s slot) object {
	return object{"op": map[bool]string{true: "add-service", false: "add-processor"}[s.isService], "type": s.component, "name": fmt.Sprint("part", i)}
}

func changing(i int, s slot) object {
	return object{"op": "set", "id": fmt.Sprint(map[bool]string{true: "service:"}[s.isService], "part", i)}
}

// change sends a change as a dry run, against a stale revision, strictly, and then so that it is made.
func (p *planting) change(request, flow string, body object) {
	p.t.Helper()
	with := func(name string, value any) object {
		copied := object{"revision": p.revision(flow)}
		maps.Copy(copied, body)
		copied[name] = value
		return copied
	}
	p.Do(request, with("dryRun", true)).OK()
	p.Do(request, with("revision", 999)).Refused(http.StatusConflict, "body.revision")
	p.Do(request, with("strict", true)).Refused(http.StatusUnprocessableEntity, "")
	p.Do(request, with("confirm", true)).OK()
}

// plantInFlows takes each way into a flow, and has a flow of that name for it.
func (p *planting) plantInFlows() {
	created := p.file("created", nil)
	p.Do("POST /flows", object{"text": created, "host": true, "strict": true}).Refused(http.StatusUnprocessableEntity, "")
	p.Do("POST /flows", object{"text": created, "host": true, "dryRun": true}).OK()
	p.Do("POST /flows", object{"text": created, "host": true, "start": true, "comment": "with " + p.last}).OK()
	p.Do("POST /flows", object{"text": created, "host": true}).Refused(http.StatusConflict, "")
	for _, name := range []string{"rewritten", "edited", "pasted", "given"} {
		p.Do("POST /flows", object{"name": name, "host": true, "start": true}).OK()
	}
	rewritten := p.file("rewritten", nil)
	p.change("PUT /flows/rewritten/text", "rewritten", object{"text": rewritten, "comment": "with " + p.last})
	p.change("POST /flows/edited/edits", "edited", object{"edits": p.ops("added", adding)})
	p.change("POST /flows/edited/edits", "edited", object{"edits": p.ops("set", changing)})
	p.Do("POST /flows/edited/undo", object{"revision": p.revision("edited")}).OK()
	p.change("POST /flows/pasted/edits", "pasted", object{"edits": []object{{"op": "paste", "text": p.file("pasted", nil)}}})
	p.change("POST /flows/pasted/edits", "pasted", object{"edits": []object{
		{"op": "set-parameter", "name": "declared", "secret": true, "value": p.secret("set-parameter")},
		{"op": "set-secret", "name": "declared", "value": p.secret("set-secret")},
		{"op": "set-parameter", "name": "revealed", "secret": true, "value": p.secret("a secret that is made plain")},
		{"op": "add-processor", "type": "GenerateFlowFile", "name": "tell", "properties": []object{{"name": "Custom Text", "value": "#{declared}"}}},
		{"op": "connect", "from": "tell", "to": "drop"},
	}, "startNew": true})
	p.change("POST /flows/pasted/edits", "pasted", object{"edits": []object{{"op": "set-parameter", "name": "revealed", "secret": false}}})
	p.Do("POST /flows/pasted/preview", object{"step": "tell", "allowOutside": true}).Refused(http.StatusUnprocessableEntity, "")
	values := object{}
	p.change("PUT /flows/given/text", "given", object{"text": p.file("given", values), "parameters": values})

	for _, name := range []string{"created", "rewritten", "edited", "pasted", "given"} {
		p.commit(name)
	}
	for name := range values {
		values[name] = p.sown("imported: "+name, "postgres://app:{secret}@{refuser}/shop")
	}
	version := object{"registry": "git", "bucket": "all", "name": "given", "as": "imported", "host": true, "parameters": values}
	p.Do("POST /versions/import", version).OK()
	p.change("POST /flows/edited/versions/import", "edited", version)
	p.commit("imported")
}

func (p *planting) commit(flow string) {
	p.t.Helper()
	for _, dryRun := range []bool{true, false} {
		p.Do("POST /flows/"+flow+"/versions/commit", object{
			"revision": p.revision(flow), "registry": "git", "bucket": "all", "name": flow, "comment": control, "withValues": true, "dryRun": dryRun,
		}).OK()
	}
}

// plantInMistakes has secrets in files and requests that cannot even be read.
func (p *planting) plantInMistakes() {
	const pool = "weir: 1\nname: mistaken\nservices:\n  db:\n    type: DBCPConnectionPool\n    properties:\n      "
	refused := func(request string, body any) {
		p.t.Helper()
		if reply := p.Do(request, body); reply.Status/100 != 4 {
			p.t.Errorf("%s %v: %d %s", request, body, reply.Status, reply.Body)
		}
	}
	for _, mistake := range []string{
		pool + `Password: "{secret}`,
		pool + `Password: "{secret}\q"`,
		pool + `Password: {secret}: {secret}`,
		pool + `Password: *{secret}`,
		pool + `Password: !{secret}`,
		pool + `Password: @{secret}`,
		pool + `Password: |{secret}`,
		pool + `Password: [{secret}]`,
		pool + `Password: {{secret}}`,
		pool + `Password:{secret}`,
		pool + "Password: {secret}\n      Password: {secret}",
		pool + "Database User: app\n    Password: {secret}",
		"weir: 1\nname: mistaken\nparameters:\n  p: {secret: true, valeu: {secret}}",
	} {
		text := p.sown(mistake, mistake)
		refused("POST /flows", object{"text": text})
		refused("PUT /flows/given/text", object{"revision": p.revision("given"), "text": text})
		refused("POST /flows/given/edits", object{"revision": p.revision("given"), "edits": []object{{"op": "paste", "text": text}}})
	}
	revision := fmt.Sprint(p.revision("given"))
	for _, mistake := range [][2]string{
		{"POST /flows/given/edits", `{"revision": ` + revision + `, "parameters": {"undeclared": "{secret}"}}`},
		{"POST /flows/given/edits", `{"revision": ` + revision + `, "edits": [{"op": "set-secret", "name": "undeclared", "value": "{secret}", "to": "a"}]}`},
		{"POST /flows/given/edits", `{"revision": ` + revision + `, "edits": [{"op": "set-secret", "name": "p0", "value": ["{secret}"]}]}`},
		{"POST /flows/given/edits", `{"revision": ` + revision + `, "edits": [{"op": "set-secret", "name": "p0", "value": "{secret}`},
		{"POST /contexts", `{"name": "a", "parameters": [{"name": "url", "value": "postgres://app:{secret}@{refuser}/shop"}]}`},
		{"POST /contexts", `{"name": "a", "parameters": [{"name": "p", "secret": "yes", "value": "{secret}"}]}`},
		{"POST /endpoints", `{"name": "a", "url": "postgress://app:{secret}@{refuser}/shop"}`},
		{"POST /endpoints", `{"name": "a", "url": "postgres://app:{secret}@[{refuser}/%zz"}`},
		{"POST /endpoints", `{"name": "a", "url": "postgres://app:{secret}@{refuser}/shop", "password": "{secret}", "sasl": "plain"}`},
		{"POST /endpoints", `{"name": "a", "url": "postgres://app@{refuser}/shop", "pasword": "{secret}"}`},
		{"POST /registries", `{"name": "a", "location": {"url": "https://app:{secret}@{refuser}/flows.git"}}`},
		{"POST /registries", `{"name": "a", "location": {"url": "https://{secret}@{refuser}/flows.git"}}`},
		{"POST /registries", `{"name": "a", "location": {"url": "ssh://git@{refuser}/flows.git"}, "key": "{secret}", "passphrase": "{secret}"}`},
		{"POST /alerting/webhooks", `{"name": "a", "url": "htp://{refuser}/{secret}", "secret": "{secret}"}`},
		{"POST /sign-in", `{"user": "admin", "password": "{secret}"}`},
		{"POST /sign-in", `{"user": "{secret}", "password": "admin"}`},
		{"PUT /me/password", `{"current": "{secret}", "password": "{secret}"}`},
		{"DELETE /tokens/weir_{secret}", ""},
		{"GET /sign-in/link?code={secret}", ""},
	} {
		refused(p.sown(mistake[0], mistake[0]), orNone(p.sown(mistake[1], mistake[1])))
	}
	p.withToken("weir_"+p.secret("a wrong token")).Do("GET /me", nil).Refused(http.StatusUnauthorized, "")
}

// failConnections runs a flow until each step that connects has said why it cannot, and tries each too.
func (p *planting) failConnections() {
	file := filepath.Join(p.t.TempDir(), "secret")
	must(p.t, os.WriteFile(file, []byte(p.secret("a parameter's file")), 0o600))
	text, err := os.ReadFile("testdata/failing.yaml")
	must(p.t, err)
	host, port, _ := strings.Cut(p.refuser, ":")
	_, flow, _ := strings.Cut(filled(string(text), map[string]string{
		"secret-file": file, "control": control, "refuser-host": host, "refuser-port": port, "plain-secret": url.QueryEscape(p.secret("a URL's password")),
	}), "\n")
	p.send("POST /contexts", `{"name": "base", "parameters": [{"name": "bound", "secret": true, "value": "{secret}"}]}`)
	p.send("POST /contexts", `{"name": "live", "inherits": ["base"]}`)
	p.Do("POST /flows", object{"text": p.sown("a flow without its grant", flow)}).Refused(http.StatusForbidden, "")
	p.Do("POST /flows", object{
		"text": p.sown("failing.yaml", flow), "parameters": object{"given": p.secret("a value")}, "contexts": object{"": "live"},
		"host": true, "strict": true, "start": true,
	}).OK()
	var steps []string
	for line := range strings.Lines(flow) {
		if name, _, _ := strings.Cut(strings.TrimSpace(line), ":"); strings.HasPrefix(name, "to-") {
			steps = append(steps, name)
		}
	}
	for _, step := range steps {
		p.await("GET /flows/failing/bulletins?part="+step, "bulletins.0")
		p.Do("POST /flows/failing/verify", object{"part": step}).OK()
		preview := object{"step": step, "allowOutside": true, "samples": []object{{"text": "{}"}}}
		if step == "to-binlog" {
			delete(preview, "samples")
		}
		if reply := p.Do("POST /flows/failing/preview", preview); field(reply, "problem") == nil && !strings.Contains(string(reply.Body), `"reason"`) {
			p.t.Errorf("the preview of %s did not fail: %s", step, reply.Body)
		}
	}
	p.send("POST /flows/failing/verify", `{"part": "service:redis"}`)
	p.send("POST /flows/failing/verify", `{"part": "service:mysql", "edits": [
		{"op": "set", "id": "service:mysql", "properties": [{"name": "Password", "value": "{secret}"}]}]}`)
	for _, name := range []string{"typed", "given", "bound", "url", "from-file"} {
		p.send("POST /flows/failing/try", `{"language": "expression", "code": "#{`+name+`}"}`)
		p.send("POST /flows/failing/try", `{"language": "expression", "code": "${#{`+name+`}:base64Encode()}"}`)
		p.send("POST /flows/failing/try-script", `{"code": "log.info(v.getValue())", "variables": {"v": "#{`+name+`}"}}`)
	}
	p.Do("POST /flows/failing/copy", object{"parts": steps}).OK()
	p.send("PUT /contexts/base", `{"revision": 1, "name": "base", "parameters": [{"name": "bound", "secret": true, "value": "{secret}"}]}`)
	p.send("POST /flows/failing/samples", `{"step": "say", "name": "first", "sample": {"text": "a"}}`)
	p.commit("failing")
	p.choices["step"] = append(steps, "say")
}

// send makes a request with secrets in it, and wants success.
func (p *planting) send(request, body string) servertest.Reply {
	p.t.Helper()
	return p.Do(request, orNone(p.sown(request, body))).OK()
}
