package nifi_test

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/access"
	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/flows"
	"github.com/weirflow/weir/internal/server/nifi"
	. "github.com/weirflow/weir/internal/server/servertest" //nolint:revive // it is these tests' vocabulary
)

// orders has a processor that Weir lacks, an encrypted password, a step that reads files, and a group that lacks nothing.
//
//go:embed testdata/orders.json
var orders []byte

const (
	key      = "the key of this test"
	password = "swordfish-7d1c"
)

// home runs, and has a group for each of two teams.
const home = `weir: 1
name: home
processors:
  tick: {type: GenerateFlowFile, schedule: 1 hour, routes: {success: drop}}
groups:
  ours: {}
  theirs: {}
`

type rig struct {
	*Server
	t *testing.T
}

func start(t *testing.T) rig {
	t.Parallel()
	return rig{Start(t, builtin.Components(), func(c *core.Core) error { return errors.Join(flows.Mount(c), nifi.Mount(c)) }), t}
}

func upload(file []byte, more Object) Object {
	body := Object{"base64": base64.StdEncoding.EncodeToString(file), "file": "flow.json"}
	maps.Copy(body, more)
	return body
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

// on adds a flow's present revision to a body.
func (r rig) on(flow string, body Object) Object {
	body["revision"] = r.Flows.Find(flow).Current().Number
	return body
}

// addHome gives it no grant to use the machine.
func (r rig) addHome() { r.Do("POST /flows", Object{"text": home}).OK() }

func (r rig) asFlow(more Object) nifi.Imported {
	r.t.Helper()
	return Read[nifi.Imported](r.Do("POST /nifi/import", upload(orders, more)))
}

func (r rig) intoHome(more Object) nifi.Imported {
	r.t.Helper()
	return Read[nifi.Imported](r.Do("POST /flows/home/nifi/import", r.on("home", upload(orders, more))))
}

func (r rig) edit(flow string, edits ...Object) {
	r.t.Helper()
	r.Do("POST /flows/"+flow+"/edits", r.on(flow, Object{"edits": edits})).OK()
}

func reportsFor(c Client, flow string) []nifi.ImportReport {
	c.T.Helper()
	return Read[nifi.ImportReports](c.Do("GET /flows/"+flow+"/nifi/reports", nil)).Reports
}

func (r rig) condition(flow, id string) engine.Condition {
	r.t.Helper()
	steps := r.Flows.Find(flow).Engine().Status().Steps
	at := slices.IndexFunc(steps, func(s engine.StepStatus) bool { return s.ID == id })
	if at < 0 {
		r.t.Fatalf("there is no step %s", id)
	}
	return steps[at].Condition
}

func (r rig) user(role access.Role, flow, group string) Client {
	return r.As(string(role)+" of "+group, access.Grant{Resource: r.Flows.Find(flow).Resource(), Part: group, Rights: access.Rights{Role: role}})
}

// only returns the one finding of a list, and the id of its part.
func only(t *testing.T, findings []nifi.ImportFinding) (nifi.ImportFinding, string) {
	t.Helper()
	if len(findings) != 1 {
		t.Fatalf("want one finding, got %+v", findings)
	} else if findings[0].Part == nil {
		return findings[0], "(none)"
	}
	return findings[0], *findings[0].Part
}
