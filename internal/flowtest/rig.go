package flowtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// rig is a flow's plan with a test's feeds, mocks and collectors in it.
type rig struct {
	plan     *plan.Plan
	suite    *flow.Suite
	test     *flow.Test
	problems flow.Problems

	real   []plan.Step        // as the flow has them
	mocks  map[string]*script // by step id
	checks []check
}

func build(suite *flow.Suite, test *flow.Test, p *plan.Plan) *rig {
	r := &rig{plan: p, suite: suite, test: test, real: slices.Clone(p.Steps), mocks: map[string]*script{}}
	p.Settings = plan.Settings{}
	mocks := map[string]flow.Mock{}
	for _, m := range test.Mocks {
		if m.Step.Value == allOthers && !r.has(allOthers) {
			r.mockOthers(m, mocks)
		} else if step := r.processor(m.Step); step != nil {
			mocks[step.ID] = m
		}
	}
	for i := range r.real {
		step := &p.Steps[i]
		// A test waits for no clock.
		step.Schedule, step.Penalty = plan.Schedule{}, time.Millisecond
		step.Retry.Backoff, step.Retry.MaxBackoff = time.Millisecond, 100*time.Millisecond
		if step.Role == plan.Processor && step.Component == nil { // it is disabled, and has only the relationships that it routes
			r.real[i].Component = new(decl.Component)
		}
		if m, asked := mocks[step.ID]; asked || step.Role == plan.Processor && reachesOutside(r.real[i].Component) {
			step.Invalid = "" // a mock has none of its mistakes
			r.mock(i, m)
		}
	}
	for _, place := range test.Given {
		r.give(place)
	}
	// Collectors copy the connections that the flow and its feeds have, and not each other's.
	connections := slices.Clone(p.Connections)
	for _, place := range test.Expect {
		r.expect(place, connections)
	}
	for id, s := range r.mocks {
		r.endMock(id, s)
	}
	r.refuseServers()
	return r
}

// allOthers names, under `mock`, each processor that a test neither mocks by name nor gives FlowFiles to.
const allOthers = "*"

func (r *rig) mockOthers(m flow.Mock, mocks map[string]flow.Mock) {
	for i, step := range r.real {
		earlier, mocked := mocks[step.ID]
		given := slices.ContainsFunc(r.test.Given, func(place flow.Place) bool { return place.Name.Value == step.Name })
		if given {
			continue
		}
		r.plan.Steps[i].Disabled = false // what the test leaves out should not hold it up
		if step.Role == plan.Processor && (!mocked || earlier.Step.Value == allOthers) {
			mocks[step.ID] = m
		}
	}
}

func (r *rig) has(name string) bool {
	return slices.ContainsFunc(r.real, func(step plan.Step) bool { return step.Name == name })
}

func reachesOutside(c *decl.Component) bool {
	return c.Kind == decl.Source || c.OutsideEffects || ReadsOwnServer(c)
}

func (r *rig) fail(line int, format string, args ...any) {
	r.problems = append(r.problems, flow.Problem{File: r.suite.File, Line: line, Part: r.test.Name.Value, Message: fmt.Sprintf(format, args...)})
}

func hint(name string, known []string) string {
	if nearest, ok := suggest.Nearest(name, known); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return "; choose from: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", ")
}

func (r *rig) processor(name flow.Text) *plan.Step {
	var known []string
	for i, step := range r.real {
		if step.Role == plan.Processor && step.Name == name.Value {
			return &r.real[i]
		} else if step.Role == plan.Processor {
			known = append(known, step.Name)
		}
	}
	r.fail(name.Line, "the flow has no processor %q%s", name.Value, hint(name.Value, known))
	return nil
}

// relationships returns those that a step declares, and those that its settings add and the flow routes.
func (r *rig) relationships(step *plan.Step) (names []string) {
	for _, rel := range step.Component.Relationships {
		names = append(names, rel.Name)
	}
	for _, c := range r.plan.Connections {
		if c.From == step.ID {
			names = append(names, c.Relationship)
		}
	}
	return names
}

func (r *rig) hasRelationship(step *plan.Step, name flow.Text) bool {
	known := r.relationships(step)
	if !slices.Contains(known, name.Value) {
		r.fail(name.Line, "%s has no relationship %q%s", step.Name, name.Value, hint(name.Value, known))
		return false
	}
	return true
}

// unit makes a step of the test's own. No id of a flow has a line break.
func (r *rig) unit(name string, c sdk.Component, s *script) plan.Unit {
	id := fmt.Sprint("\n", len(r.plan.Services))
	r.plan.Services = append(r.plan.Services, plan.Service{Unit: plan.Unit{ID: id + " script"}, Provided: s})
	return plan.Unit{
		ID: id, Name: name, Component: decl.Handle(c).Component(), Services: map[string]string{"script": id + " script"},
		Config: decl.Config{Properties: []decl.Value{{Name: "Script", Text: "script"}}},
	}
}

func (r *rig) mock(index int, m flow.Mock) {
	step := &r.real[index]
	s := &script{route: m.Route.Value, fail: m.Fail.Value}
	switch {
	case s.route == plan.Drop && s.fail == "" && !slices.Contains(r.relationships(step), plan.Drop):
		s.drops = true
	case s.route != "":
		r.hasRelationship(step, m.Route)
	case s.fail != "":
		s.route = "failure"
	case slices.Contains(r.relationships(step), "success"):
		s.route = "success"
	}
	if s.fail == "" && roleOf(step, s.route) == decl.Failure {
		s.fail = "the test routed it to " + s.route
	}
	compile := func(text string, line int) *expr.Template {
		template, err := step.Config.Compile(text)
		if err != nil {
			r.fail(line, "%v", err)
		}
		return template
	}
	if m.Content != nil {
		s.content = compile(m.Content.Value, m.Content.Line)
	}
	for _, a := range m.Attributes {
		s.attributes = append(s.attributes, sdk.Named[*expr.Template]{Name: a.Name.Value, Value: compile(a.Value, a.Name.Line)})
	}
	unit := r.unit(step.Name, sdk.Transform[mock](), s)
	unit.ID = step.ID
	r.plan.Steps[index].Unit, r.mocks[step.ID] = unit, s
}

func roleOf(step *plan.Step, relationship string) decl.Role {
	for _, rel := range step.Component.Relationships {
		if rel.Name == relationship {
			return rel.Role
		}
	}
	return decl.Data
}

// endMock gives a mock the relationships of its step. Those without a route end as they would have.
func (r *rig) endMock(id string, s *script) {
	step := &r.real[slices.IndexFunc(r.real, func(step plan.Step) bool { return step.ID == id })]
	s.relationships = r.relationships(step)
	for _, name := range s.relationships {
		if slices.ContainsFunc(r.plan.Connections, func(c plan.Connection) bool { return c.From == id && c.Relationship == name }) {
			continue
		}
		to := plan.Drop
		if role := roleOf(step, name); role == decl.Failure || role == decl.Retry {
			to = plan.Errors
		}
		r.plan.Connections = append(r.plan.Connections, plan.Connection{From: id, Relationship: name, To: to})
	}
}

func (r *rig) give(place flow.Place) {
	step := r.processor(place.Name)
	if step == nil {
		return
	}
	s := new(script)
	for _, sample := range place.Files {
		f := flowFile{content: r.content(sample)}
		if sample.File.Value != "" {
			f.attributes = append(f.attributes, record.Attribute{Name: "filename", Value: filepath.Base(sample.File.Value)})
		}
		for _, a := range sample.Attributes {
			f.attributes = slices.DeleteFunc(f.attributes, func(other record.Attribute) bool { return other.Name == a.Name.Value })
			f.attributes = append(f.attributes, record.Attribute{Name: a.Name.Value, Value: a.Value})
		}
		s.give = append(s.give, f)
	}
	unit := r.unit("given to "+step.Name, sdk.Source[feed](), s)
	r.plan.Steps = append(r.plan.Steps, plan.Step{Unit: unit, Group: step.Group})
	r.plan.Connections = append(r.plan.Connections, plan.Connection{From: unit.ID, Relationship: "success", To: step.ID})
}

// maxSample bounds a file that a test names, since a test holds all its data in memory.
const maxSample = 256 << 20

func (r *rig) content(sample flow.Sample) []byte {
	if sample.File.Value == "" {
		return []byte(cmp.Or(sample.Content, &flow.Text{}).Value)
	}
	path := r.suite.Path(sample.File.Value)
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSample) {
		r.fail(sample.File.Line, "%s is not a regular file of at most %d MB", path, maxSample>>20)
		return nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		r.fail(sample.File.Line, "%v", err)
	}
	return data
}

func (r *rig) expect(place flow.Place, connections []plan.Connection) {
	c := check{place: place.Name}
	var reader flow.Text
	for _, sample := range place.Files {
		if sample.Reason.Value != "" && place.Name.Value != plan.Errors {
			r.fail(sample.Reason.Line, "only an entry under `errors` has a `reason`")
		}
		if reader.Value != "" && sample.Reader.Value != reader.Value || len(c.want) > 0 && reader.Value == "" && sample.Reader.Value != "" {
			r.fail(sample.Line, "all FlowFiles of one place need the same `reader`")
		}
		reader = sample.Reader
		want, err := expectationOf(sample, r.content(sample))
		if err != nil {
			r.fail(sample.JSON.Line, "`json` is not JSON: %v", err)
		}
		c.want = append(c.want, want)
	}
	if place.Name.Value != plan.Errors {
		c.collector = r.collect(place.Name, reader, connections)
	} else if reader.Value != "" {
		r.fail(reader.Line, "an entry under `errors` takes no `reader`")
	}
	r.checks = append(r.checks, c)
}

// collect adds a sink that gets a copy of what arrives at "STEP", or of what leaves by "STEP -> RELATIONSHIP".
func (r *rig) collect(place, reader flow.Text, connections []plan.Connection) *script {
	name, relationship, leaving := strings.Cut(place.Value, " -> ")
	if !leaving && !r.has(name) {
		name, relationship, leaving = strings.Cut(place.Value, "->")
	}
	step, s := r.processor(flow.Text{Value: name, Line: place.Line}), new(script)
	if step == nil || leaving && !r.hasRelationship(step, flow.Text{Value: relationship, Line: place.Line}) {
		return s
	}
	unit := r.unit("expected at "+place.Value, sdk.Sink[collect](), s)
	if reader.Value != "" {
		unit.Config.Properties = append(unit.Config.Properties, decl.Value{Name: "Reader", Text: "reader"})
		unit.Services["reader"] = r.reader(reader)
	}
	r.plan.Steps = append(r.plan.Steps, plan.Step{Unit: unit, Group: step.Group})
	if leaving {
		r.plan.Connections = append(r.plan.Connections, plan.Connection{From: step.ID, Relationship: relationship, To: unit.ID})
		return s
	}
	for _, c := range connections {
		if c.To == step.ID {
			r.plan.Connections = append(r.plan.Connections, plan.Connection{From: c.From, Relationship: c.Relationship, To: unit.ID})
		}
	}
	return s
}

func (r *rig) reader(name flow.Text) (id string) {
	property := decl.Handle(sdk.Sink[collect]()).Component().Property("Reader")
	var known []string
	for _, service := range r.plan.Services {
		if service.Component != nil && service.Component.Offers(property) {
			if known = append(known, service.Name); service.Name == name.Value {
				return service.ID
			}
		}
	}
	r.fail(name.Line, "the flow has no record reader %q%s", name.Value, hint(name.Value, known))
	return ""
}
