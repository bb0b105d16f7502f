//go:build unix

package plugins_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/access"
	"github.com/weirflow/weir/internal/plugin/folder/foldertest"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/flows"
	"github.com/weirflow/weir/internal/server/monitoring"
	"github.com/weirflow/weir/internal/server/plugins"
	"github.com/weirflow/weir/internal/server/servertest"
	"github.com/weirflow/weir/internal/server/trial"
	"github.com/weirflow/weir/internal/server/workspace"
	"github.com/weirflow/weir/sdk"
)

func TestMain(m *testing.M) {
	foldertest.Serve()
	os.Exit(m.Run())
}

type object = servertest.Object

// ends is the two ends of each test's flow, by the test's name.
var ends sync.Map

type end struct{ in, out chan string }

type wired struct {
	Test    string `prop:"Test"`
	Success sdk.Rel
}

func (w *wired) end() end {
	found, _ := ends.Load(w.Test)
	return found.(end)
}

type Feed struct{ wired }

func (*Feed) Traits() sdk.Traits { return sdk.Traits{Period: 10 * time.Millisecond} }

func (p *Feed) Poll(_ context.Context, tx *sdk.Tx) error {
	for in := p.end().in; len(in) > 0; {
		tx.Receive("test", []byte(<-in)).Route(p.Success)
	}
	return nil
}

type Collect struct{ wired }

func (p *Collect) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	content, err := f.Bytes()
	p.end().out <- string(content)
	return p.Success, err
}

type rig struct {
	*servertest.Server
	end
	t *testing.T
}

// start runs a flow whose middle step has a type, and a route from a relationship.
func start(t *testing.T, stepType, relationship string, builtin ...sdk.Component) rig {
	t.Parallel()
	r := rig{t: t, end: end{make(chan string, 10), make(chan string, 10)}}
	ends.Store(t.Name(), r.end)
	r.Server = servertest.Start(t, append(builtin, sdk.Source[Feed](), sdk.Transform[Collect]()), func(c *core.Core) error {
		return errors.Join(flows.Mount(c), trial.Mount(c), plugins.Mount(c), monitoring.Mount(c, monitoring.Config{}, nil))
	})
	r.Do("POST /flows", object{"text": fmt.Sprintf(`
weir: 1
name: shop
processors:
  feed: {type: Feed, properties: {Test: %s}, routes: {success: stamp}}
  stamp: {type: %s, routes: {%s: collect}}
  collect: {type: Collect, properties: {Test: %[1]s}, routes: {success: drop}}
`, t.Name(), stepType, relationship)}).OK()
	r.Do("POST /flows/shop/start", object{}).OK()
	return r
}

func (r rig) flow() *workspace.Flow { return r.Flows.Find("shop") }

func (r rig) path(file string) string { return filepath.Join(r.Plugins.Path(), file) }

// settled waits until the flows have followed the folder, which must come to have so many files that load.
func (r rig) settled(what string, is func(plugins.Listing) bool) {
	r.t.Helper()
	servertest.Eventually(r.t, what, func() bool {
		listing := servertest.Read[plugins.Listing](r.Do("GET /plugins", nil))
		present := r.flow().Current()
		return is(listing) && present.Plan.Steps[1].Component == r.Catalog.Lookup(present.Model.Processors[1].Type.Value)
	})
}

func (r rig) put(file, spec string) {
	r.t.Helper()
	foldertest.Write(r.t, r.path(file), spec)
	r.settled(spec+" is loaded", func(l plugins.Listing) bool {
		return slices.ContainsFunc(l.Plugins, func(f plugins.File) bool { return f.File.File == file && f.Version == strings.Fields(spec)[1] })
	})
}

func (r rig) remove(file string) {
	r.t.Helper()
	if err := os.Remove(r.path(file)); err != nil {
		r.t.Fatal(err)
	}
	r.settled(file+" is gone", func(l plugins.Listing) bool {
		return !slices.ContainsFunc(l.Plugins, func(f plugins.File) bool { return f.File.File == file })
	})
}

func (r rig) receive(want string) {
	r.t.Helper()
	servertest.Eventually(r.t, want+" arrives", func() bool { return len(r.out) > 0 })
	if got := <-r.out; got != want {
		r.t.Fatalf("got %q, want %q", got, want)
	}
}

func (r rig) pass(content, want string) {
	r.t.Helper()
	r.in <- content
	r.receive(want)
}

// queue sends a FlowFile, which must wait before a step.
func (r rig) queue(content, before string) {
	r.t.Helper()
	r.in <- content
	servertest.Eventually(r.t, content+" waits", func() bool {
		for _, q := range r.flow().Engine().Status().Queues {
			if q.To == before && q.Count == 1 {
				return true
			}
		}
		return false
	})
}

func (r rig) retype(to string, confirm bool) servertest.Reply {
	return r.Do("POST /flows/shop/edits", object{
		"revision": r.flow().Current().Number, "confirm": confirm, "edits": []object{{"op": "set", "id": "stamp", "type": to}},
	})
}

func (r rig) awaitBulletin(cause string) {
	r.t.Helper()
	servertest.Eventually(r.t, "a bulletin says "+cause, func() bool {
		all := servertest.Read[monitoring.Bulletins](r.Do("GET /flows/shop/bulletins", nil)).Bulletins
		return slices.ContainsFunc(all, func(b monitoring.Bulletin) bool {
			return b.Part == "stamp" && b.Level == "error" && strings.Contains(b.Cause, cause)
		})
	})
}

func TestAPlaceholderStartsWhenItsPluginArrivesAndFollowsTheNewest(t *testing.T) {
	r := start(t, "com.acme.nifi.Stamp", "success")
	mark := func() int64 { return servertest.Read[monitoring.Overview](r.Do("GET /status", nil)).Catalog }
	before := mark()
	r.queue("a", "stamp")
	r.put("one", "stamps 1.0.0 plain")
	r.receive("a/1.0.0/1")
	r.put("two", "stamps 2.0.0 plain")
	r.pass("b", "b/2.0.0/2")
	r.put("two", "stamps 2.1.0 plain") // over the file of the program that is running
	r.pass("c", "c/2.1.0/3")
	if mark() == before || r.flow().Current().Number != 1 {
		t.Error("a page would not learn of the change, or it made a revision")
	}
	r.Restart()
	if problems := r.flow().Current().Problems; len(problems) > 0 {
		t.Errorf("the flow opened before its plug-in: %v", problems)
	}
	r.pass("d", "d/2.1.0/4")
}

func TestAStepChangesVersionWithItsQueueAndState(t *testing.T) {
	r := start(t, "Stamp@1.0.0", "success")
	r.put("one", "stamps 1.0.0 plain")
	r.put("two", "stamps 2.0.0 plain")
	r.pass("a", "a/1.0.0/1")
	r.Do("POST /flows/shop/pause", object{"parts": []string{"stamp"}}).OK()
	r.queue("b", "stamp")
	r.retype("Stamp@2.0.0", false).OK()
	r.Do("POST /flows/shop/resume", object{"parts": []string{"stamp"}}).OK()
	r.receive("b/2.0.0/2")

	listing := servertest.Read[plugins.Listing](r.Do("GET /plugins", nil))
	one, two := listing.Plugins[0], listing.Plugins[1]
	if want := []plugins.Use{{Flow: r.flow().ID, FlowName: "shop", Part: "stamp", Type: "Stamp@2.0.0"}}; len(one.UsedBy) > 0 || !slices.Equal(two.UsedBy, want) ||
		two.State != "running" || two.PID == 0 || listing.Folder != r.Plugins.Path() {
		t.Errorf("listed %+v", listing)
	}
	stranger := r.As("stranger", access.Grant{Resource: access.Named(workspace.FlowKind, "other"), Rights: access.Rights{Role: access.View}})
	if seen := servertest.Read[plugins.Listing](stranger.Do("GET /plugins", nil)); seen.Folder != "" || len(seen.Plugins[1].UsedBy) > 0 {
		t.Errorf("one who may not see the flow got %+v", seen)
	}
	found := servertest.Read[trial.Components](r.Do("GET /components?search=stamp", nil)).Components
	older := servertest.Read[trial.Component](r.Do("GET /components/Stamp@1.0.0", nil))
	if got := fmt.Sprint(len(found), found[0].Versions, found[0].Provider, older.Provider, older.KeepsState); got != "1 [2.0.0 1.0.0] {stamps 2.0.0} {stamps 1.0.0} true" {
		t.Errorf("the components are %s", got)
	}
}

func TestAStoppedStepStaysStoppedWhenItsPluginArrives(t *testing.T) {
	r := start(t, "Stamp", "success")
	r.Do("POST /flows/shop/stop", object{"parts": []string{"stamp"}}).OK()
	r.put("one", "stamps 1.0.0 plain")
	r.queue("a", "stamp")
	if step := r.flow().Engine().Status().Steps[1]; step.Condition != "stopped" {
		t.Fatalf("the step is %+v", step)
	}
	r.Do("POST /flows/shop/start", object{"parts": []string{"stamp"}}).OK()
	r.receive("a/1.0.0/1")
}

// The route has the relationship's older name, so the queue behind the step has another name while it is gone.
func TestAStepWhosePluginHasGoneWaitsWithItsQueues(t *testing.T) {
	r := start(t, "Stamp", "stamped")
	r.put("one", "stamps 1.0.0 plain")
	r.Do("POST /flows/shop/stop", object{"parts": []string{"collect"}}).OK()
	r.queue("a", "collect")
	r.remove("one")
	r.awaitBulletin(`there is no component "Stamp"`)
	r.queue("b", "stamp")
	r.Restart()
	r.put("one", "stamps 1.1.0 plain")
	r.Do("POST /flows/shop/start", object{}).OK()
	r.receive("a/1.0.0/1")
	r.receive("b/1.1.0/2")
}

func TestANewestVersionThatAStepCannotUseIsABulletin(t *testing.T) {
	r := start(t, "Stamp", "success")
	r.put("one", "stamps 1.0.0 plain")
	r.pass("a", "a/1.0.0/1")
	r.put("two", "stamps 2.0.0 demanding")
	r.awaitBulletin("Ink")
	r.queue("b", "stamp")
	r.retype("Stamp@1.0.0", false).OK()
	r.receive("b/1.0.0/2")
}

func TestAVersionThatWouldNotReadTheStateHoldsOnlyItsStep(t *testing.T) {
	r := start(t, "Stamp", "success")
	r.put("one", "stamps 1.0.0 plain")
	r.pass("a", "a/1.0.0/1")
	r.put("two", "stamps 2.0.0 stateless")
	r.awaitBulletin("saved state")
	if r.Restart(); r.flow() == nil {
		t.Fatalf("the flow is broken: %v", r.Flows.Broken())
	}
	r.queue("b", "stamp")
	r.retype("Stamp@2.0.0", false).Refused(409, "body.confirm")
	r.retype("Stamp@2.0.0", true).OK()
	r.receive("b")
}

func TestPreviewsAndTheHostGrantApplyAsToABuiltIn(t *testing.T) {
	r := start(t, "Stamp", "success")
	preview := func(allowed bool) servertest.Reply {
		return r.Do("POST /flows/shop/preview", object{"step": "stamp", "allowOutside": allowed, "samples": []object{{"text": "a"}}})
	}
	r.put("one", "stamps 1.0.0 plain")
	if body := string(preview(false).OK().Body); !strings.Contains(body, "a/1.0.0/1") {
		t.Errorf("the preview is %s", body)
	}
	r.put("two", "stamps 2.0.0 outside")
	preview(false).Refused(409, "body.allowOutside")
	preview(true).OK()

	r.put("three", "stamps 3.0.0 restricted")
	r.awaitBulletin("grant")
	r.queue("b", "stamp")
	r.Do("PUT /flows/shop/host", object{"allowed": true}).OK()
	r.receive("b/3.0.0/1")
}

// Stamp is the built-in that a later release adds.
type Stamp struct{ Success sdk.Rel }

func (p *Stamp) Transform(context.Context, *sdk.File) (sdk.Rel, error) { return p.Success, nil }

func TestAPluginStandsInForABuiltIn(t *testing.T) {
	r := start(t, "Stamp", "success", sdk.Transform[Stamp]())
	r.pass("a", "a")
	r.put("one", "stamps 1.0.0 plain")
	r.pass("b", "b/1.0.0/1")
	if shown := servertest.Read[plugins.Listing](r.Do("GET /plugins", nil)).Plugins[0]; len(shown.UsedBy) != 1 ||
		!strings.HasPrefix(shown.Components[0].Summary, "Stands in for the built-in Stamp.") {
		t.Errorf("listed %+v", shown)
	}

	// The built-in would not read the plug-in's state, so the step waits while that is away.
	r.remove("one")
	r.awaitBulletin("saved state")
	if r.Restart(); r.flow() == nil {
		t.Fatalf("the flow is broken: %v", r.Flows.Broken())
	}
	r.queue("c", "stamp")
	r.put("one", "stamps 1.0.0 plain")
	r.receive("c/1.0.0/2")

	r.retype("Stamp@builtin", true).OK()
	r.pass("d", "d")
	if shown := servertest.Read[trial.Component](r.Do("GET /components/Stamp@builtin", nil)); shown.Plugin != "" || fmt.Sprint(shown.Versions) != "[1.0.0 builtin]" {
		t.Errorf("described as %+v", shown)
	}
}

func TestATasksFlowKeepsItsBuiltIns(t *testing.T) {
	r := start(t, "Stamp", "success", sdk.Transform[Stamp]())
	r.put("one", "stamps 1.0.0 plain")
	api.JSON(r.API, api.Route{ID: "mark", Pattern: "POST /mark", Needs: api.SignedIn()}, func(ctx context.Context, _ *struct{}) (struct{}, error) {
		_, err := r.flow().Edit(ctx, workspace.Change{Terms: workspace.Terms{Base: 1}, Make: func(d *workspace.Draft) error {
			d.Marks[workspace.TaskMark] = "a task"
			return nil
		}})
		return struct{}{}, err
	})
	r.Do("POST /mark", nil).OK()
	r.pass("a", "a")
}

func TestAStepRunsOnceItsPluginStartsAgain(t *testing.T) {
	r := start(t, "Stamp", "success")
	obstacle := filepath.Join(t.TempDir(), "obstacle")
	foldertest.Write(t, r.path(".real"), "stamps 1.0.0 plain")
	// It loads, and then fails to start for as long as the obstacle that it leaves is there.
	script := fmt.Sprintf("#!/bin/sh\ntest -s '%s' && exit 1\ntest -e '%[1]s' || echo here > '%[1]s'\nexec '%s'\n", obstacle, r.path(".real"))
	if err := os.WriteFile(r.path("one"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	servertest.Eventually(t, "the check fails", func() bool { return strings.Contains(fmt.Sprint(r.flow().Current().Problems), "did not start") })
	r.queue("a", "stamp")
	if err := os.Truncate(obstacle, 0); err != nil {
		t.Fatal(err)
	}
	r.receive("a/1.0.0/1")
}

func TestASecretThatWasTypedBeforeItsPluginCameLeavesEveryRevision(t *testing.T) {
	r := start(t, "Stamp", "success")
	for i, ink := range []string{"violet-one", "violet-two"} {
		r.Do("POST /flows/shop/edits", object{"revision": i + 1, "edits": []object{{"op": "set", "id": "stamp", "properties": []object{{"name": "Ink", "value": ink}}}}}).OK()
	}
	r.put("one", "stamps 1.0.0 guarded")
	r.pass("a", "a/1.0.0/1")
	for range 2 {
		for number := range int64(3) {
			if revision, err := r.flow().Revision(t.Context(), "", number+1); err != nil || strings.Contains(string(revision.Text), "violet") {
				t.Errorf("revision %d: %v, %+v", number+1, err, revision)
			}
		}
		mirror, err := os.ReadFile(filepath.Join(r.Folder, "flows", r.flow().ID, workspace.FileName))
		if present := r.flow().Current(); err != nil || strings.Contains(string(mirror), "violet") || !slices.Contains(present.Plan.Secrets, "violet-two") {
			t.Errorf("the secret is lost, or is in the flow's folder: %v\n%s", err, mirror)
		}
		r.Restart()
	}
}
