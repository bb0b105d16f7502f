package export_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/plan"
)

// maker writes random flows, which need not be valid.
type maker struct {
	*rand.Rand
	layout flow.Layout
}

func (m *maker) pick(options ...string) flow.Text {
	return flow.Text{Value: options[m.IntN(len(options))]}
}

func (m *maker) maybe(options ...string) flow.Text {
	if m.IntN(3) > 0 {
		return flow.Text{}
	}
	return m.pick(options...)
}

func (m *maker) identity(path, kind string, n int) flow.Identity {
	name := fmt.Sprintf(m.pick("%s-%d", "My %s %d", "%s.%d", "步骤 %s%d", "%s: <%d>").Value, kind, n)
	if m.IntN(2) == 0 && kind != "service" {
		position := flow.Position{Path: flow.Text{Value: flow.Join(path, name)}, At: flow.Point{X: m.Float64()*2000 - 1000, Y: float64(m.IntN(900))}}
		m.layout.Positions = slices.Insert(m.layout.Positions, m.IntN(len(m.layout.Positions)+1), position)
	}
	return flow.Identity{Name: flow.Text{Value: name}, ID: m.maybe(fmt.Sprint("old-", kind, n)), Description: m.maybe("a & b", " two\nlines ")}
}

func (m *maker) targets(names []string) (all []flow.Target) {
	for _, at := range m.Perm(len(names))[:1+m.IntN(2)] {
		t := flow.Target{To: flow.Text{Value: names[at]}}
		if !flow.IsEnd(names[at]) {
			t.Queue = flow.Queue{
				Limit: m.maybe("5", "10000", "none", "#{n}"), Size: m.maybe("2 GiB", "1 GB", "10 MB", "none"), Expire: m.maybe("1h30m", "0", "5 min"),
				Balance: m.maybe("none", "round-robin", "single-node"),
			}
			for range m.IntN(3) {
				t.Prioritize = append(t.Prioritize, m.pick("fifo", "oldest", "Newest", "priority"))
			}
		}
		all = append(all, t)
	}
	return all
}

func (m *maker) component(s *flow.Service, service bool, services []string) {
	all := components().All()
	declared := all[m.IntN(len(all))]
	for (declared.Kind == "service") != service {
		declared = all[m.IntN(len(all))]
	}
	s.Type, s.Disabled, s.Placeholder = m.pick(declared.Name, declared.Name, declared.Name, "com.acme.Thing"), m.maybe("true", "false"), m.maybe("", "", "not yet")
	for _, at := range m.Perm(len(declared.Properties)) {
		p := declared.Properties[at]
		value := m.pick(slices.Concat(p.Values, []string{p.Default, "#{n}", "${region}", "#{secret}", "a ${region:toUpper()} ##{b}", "mysql://u@h/d"})...)
		if p.Type == "service" {
			value = m.pick(services...)
		}
		if m.IntN(3) == 0 {
			s.Properties = append(s.Properties, flow.Entry{Name: m.pick(append([]string{p.Name}, p.OlderNames...)...), Value: value.Value})
		}
	}
	if declared.Dynamic != nil {
		s.Properties = slices.Insert(s.Properties, m.IntN(len(s.Properties)+1), flow.Entry{Name: flow.Text{Value: "own"}, Value: "${x}"})
	}
}

func (m *maker) group(identity flow.Identity, path string, depth int) flow.Group {
	g := flow.Group{Identity: identity, Provenance: m.maybe("full")}
	if depth == 0 || m.IntN(2) == 0 {
		g.Parameters = []flow.Parameter{{Name: flow.Text{Value: "n"}, Value: new(m.pick("2", "7"))}, {Name: flow.Text{Value: "secret"}, Env: m.pick("A_B")}}
		g.Variables = []flow.Entry{{Name: flow.Text{Value: "region"}, Value: m.pick("eu", "#{n}").Value}}
	}
	names, services := []string{plan.Drop, plan.Errors}, []string{"absent"}
	for n := range m.IntN(4) {
		g.Services = append(g.Services, flow.Service{Identity: m.identity(path, "service", n)})
		m.component(&g.Services[n], true, services)
		services = append(services, g.Services[n].Name.Value)
	}
	add := func(kind string, n int) flow.Identity {
		i := m.identity(path, kind, n)
		names = append(names, i.Name.Value)
		return i
	}
	for n := range 1 + m.IntN(4) {
		g.Processors = append(g.Processors, flow.Processor{Service: flow.Service{Identity: add("step", n)}})
	}
	for n := range m.IntN(3 - depth) {
		identity := m.identity(path, "group", n)
		g.Groups = append(g.Groups, m.group(identity, flow.Join(path, identity.Name.Value), depth+1))
		names = append(names, flow.Join(identity.Name.Value, g.Groups[n].Inputs[0].Name.Value))
	}
	if depth > 0 {
		g.Disabled, g.Intake, g.Release = m.maybe("true", "false"), m.maybe("one", "batch", "any"), m.maybe("together")
		g.Outputs = []flow.Junction{{Identity: add("out", 0)}, {Identity: add("out", 1), Disabled: m.maybe("true")}}
		for n := range 1 + m.IntN(2) {
			g.Inputs = append(g.Inputs, flow.Junction{Identity: m.identity(path, "in", n), Targets: m.targets(names)})
		}
	}
	for n := range m.IntN(2) {
		targets := m.targets(names)
		g.Funnels = append(g.Funnels, flow.Junction{Identity: add("funnel", n), Disabled: m.maybe("true"), Targets: targets})
	}
	for i := range g.Processors {
		m.processor(&g.Processors[i], names, services)
	}
	for i, child := range g.Groups {
		for _, at := range m.Perm(2) {
			g.Groups[i].Routes = append(g.Groups[i].Routes, flow.Route{Relationship: child.Outputs[at].Name, Targets: m.targets(names[:3])})
		}
	}
	if m.IntN(2) == 0 {
		m.layout.Labels = append(m.layout.Labels, flow.Label{Text: m.pick("note"), Group: flow.Text{Value: path}, At: flow.Point{X: 1}, Size: flow.Point{X: float64(m.IntN(2))}})
	}
	return g
}

func (m *maker) processor(p *flow.Processor, names, services []string) {
	m.component(&p.Service, false, services)
	p.Workers, p.Key, p.Penalty, p.Primary = m.maybe("1", "4", "#{n}"), m.maybe("${k}"), m.maybe("30 sec", "1m30s", "2 sec"), m.maybe("true")
	if p.Schedule.Every = m.maybe("0", "10 sec", "1h5m"); p.Schedule.Every.Value == "" {
		p.Schedule.Cron = m.maybe("0 0 1 ? * 2-6", "0 0 1 ? * MON", "0 /5 22-2 * * ? 2040", "@daily")
	}
	if p.Retry.Attempts = m.maybe("0", "3"); p.Retry.Attempts.Value != "" {
		p.Retry.Backoff = m.maybe("100 ms", "10 sec")
	}
	relationships := []string{"success", "failure", "retry", "original", "own"}
	for _, at := range m.Perm(len(relationships))[:m.IntN(4)] {
		p.Routes = append(p.Routes, flow.Route{Relationship: flow.Text{Value: relationships[at]}, Targets: m.targets(names)})
	}
}

func TestRandomFlowsSurviveAnExport(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &maker{Rand: rand.New(rand.NewPCG(seed, 0))}
			f := &flow.Flow{Group: m.group(flow.Identity{Name: m.pick("orders", "My Orders")}, "", 0)}
			f.Layout, f.Settings.Checkpoint, f.Settings.Run.Every = m.layout, m.maybe("1 sec"), m.maybe("once")
			roundTrip(t, f)
		})
	}
}
