package flow

import (
	"slices"
	"strconv"

	"github.com/weirflow/weir/internal/yamltree"
)

// Marshal returns a flow as a file, with the comments that it was read with.
func Marshal(f *Flow) []byte {
	var m mapping
	m.text("weir", Text{Value: strconv.Itoa(Version)})
	m.text("name", f.Name)
	m.text("description", f.Description)
	m.node("settings", f.Settings.node())
	m.contents(&f.Group)
	m.node("layout", f.Layout.node())
	for i, p := range m {
		m[i].Apart = p.Value.Kind != yamltree.Scalar
	}
	root := yamltree.Pair{Value: m.long()}
	f.Comments.place(&root)
	return yamltree.Write(root.Value)
}

// mapping collects the keys that have something to say.
type mapping []yamltree.Pair

func (m mapping) long() *yamltree.Node { return &yamltree.Node{Kind: yamltree.Map, Pairs: m} }
func (m mapping) short() *yamltree.Node {
	return &yamltree.Node{Kind: yamltree.Map, Pairs: m, Short: true}
}

func (m *mapping) put(key string, value *yamltree.Node) {
	*m = append(*m, yamltree.Pair{Key: key, Value: value})
}

func (m *mapping) node(key string, value *yamltree.Node) {
	if value.Text != "" || len(value.Pairs)+len(value.Items) > 0 {
		m.put(key, value)
	}
}

func (m *mapping) text(key string, t Text) { m.node(key, scalarNode(t.Value)) }

func scalarNode(text string) *yamltree.Node { return &yamltree.Node{Kind: yamltree.Scalar, Text: text} }

func listNode[T any](all []T, node func(T) *yamltree.Node) *yamltree.Node {
	list := &yamltree.Node{Kind: yamltree.List, Short: true}
	for _, each := range all {
		list.Items = append(list.Items, node(each))
	}
	return list
}

func textsNode(all []Text) *yamltree.Node {
	return listNode(all, func(t Text) *yamltree.Node { return scalarNode(t.Value) })
}

// namedNode is a mapping whose keys are the user's own names.
func namedNode[T any](all []T, pair func(*T) yamltree.Pair) *yamltree.Node {
	m := make(mapping, len(all))
	for i := range all {
		m[i] = pair(&all[i])
	}
	return m.long()
}

// partsNode sets its parts apart with empty lines.
func partsNode[T any](all []T, pair func(*T) yamltree.Pair) *yamltree.Node {
	node := namedNode(all, pair)
	for i := range node.Pairs {
		node.Pairs[i].Apart = true
	}
	return node
}

func (m *mapping) identity(i Identity) {
	m.text("id", i.ID)
	m.text("description", i.Description)
}

func (i Identity) pair(value *yamltree.Node) yamltree.Pair {
	p := yamltree.Pair{Key: i.Name.Value, Value: value}
	i.Comments.place(&p)
	return p
}

// contents adds the keys that the root shares with every other group.
func (m *mapping) contents(g *Group) {
	m.text("intake", g.Intake)
	m.text("release", g.Release)
	m.text("provenance", g.Provenance)
	m.node("inherited", g.Inherited.node())
	m.node("parameters", namedNode(g.Parameters, (*Parameter).pair))
	m.node("variables", namedNode(g.Variables, (*Entry).pair))
	m.node("services", namedNode(g.Services, (*Service).pair))
	m.node("inputs", namedNode(g.Inputs, (*Junction).pair))
	m.node("processors", partsNode(g.Processors, (*Processor).pair))
	m.node("funnels", namedNode(g.Funnels, (*Junction).pair))
	m.node("groups", partsNode(g.Groups, (*Group).pair))
	m.node("outputs", outputsNode(g.Outputs))
}

func (g *Group) pair() yamltree.Pair {
	var m mapping
	m.identity(g.Identity)
	m.text("disabled", g.Disabled)
	m.contents(g)
	m.node("routes", routesNode(g.Routes))
	return g.Identity.pair(m.long())
}

func (s Settings) node() *yamltree.Node {
	var m mapping
	m.node("run", s.Run.node())
	m.text("checkpoint", s.Checkpoint)
	m.text("loss-tolerant", s.LossTolerant)
	m.text("pause-at-errors", s.PauseAtErrors)
	m.text("pause-at-error-rate", s.PauseAtErrorRate)
	m.node("search-attributes", textsNode(s.SearchAttributes))
	return m.long()
}

func (i Inherited) node() *yamltree.Node {
	var m mapping
	m.node("parameters", textsNode(i.Parameters))
	m.node("variables", textsNode(i.Variables))
	m.node("services", textsNode(i.Services))
	return m.short()
}

func (e *Entry) pair() yamltree.Pair {
	return yamltree.Pair{Key: e.Name.Value, Value: scalarNode(e.Value)}
}

func (p *Parameter) pair() yamltree.Pair {
	var m mapping
	m.text("env", p.Env)
	m.text("file", p.File)
	m.text("secret", p.Secret)
	m.text("lifted", p.Lifted)
	m.text("description", p.Description)
	switch {
	case len(m) == 0 && p.Value == nil:
		return yamltree.Pair{Key: p.Name.Value, Value: &yamltree.Node{}}
	case len(m) == 0:
		return yamltree.Pair{Key: p.Name.Value, Value: scalarNode(p.Value.Value)}
	case p.Value != nil:
		m.put("value", scalarNode(p.Value.Value))
	}
	return yamltree.Pair{Key: p.Name.Value, Value: m.short()}
}

func (m *mapping) component(s *Service) {
	m.text("type", s.Type)
	m.identity(s.Identity)
	m.text("placeholder", s.Placeholder)
	m.node("properties", namedNode(s.Properties, (*Entry).pair))
}

func (s *Service) pair() yamltree.Pair {
	var m mapping
	m.component(s)
	m.text("disabled", s.Disabled)
	node := m.long()
	node.Short = len(m) == 1
	return s.Identity.pair(node)
}

func (p *Processor) pair() yamltree.Pair {
	var m mapping
	m.component(&p.Service)
	m.text("workers", p.Workers)
	m.text("key", p.Key)
	m.node("schedule", p.Schedule.node())
	m.node("retry", p.Retry.node())
	m.text("penalty", p.Penalty)
	m.text("primary", p.Primary)
	m.text("disabled", p.Disabled)
	m.node("routes", routesNode(p.Routes))
	return p.Identity.pair(m.long())
}

func (s Schedule) node() *yamltree.Node {
	var m mapping
	m.text("every", s.Every)
	m.text("cron", s.Cron)
	m.text("zone", s.Zone)
	if len(m) == 1 && !s.Zone.isSet() && looksLikeCron(m[0].Value.Text) == s.Cron.isSet() {
		return m[0].Value
	}
	return m.short()
}

func (r Retry) node() *yamltree.Node {
	var m mapping
	m.node("on", textsNode(r.On))
	m.text("attempts", r.Attempts)
	m.text("backoff", r.Backoff)
	m.text("max-backoff", r.MaxBackoff)
	if len(m) == 1 && r.Attempts.isSet() {
		return m[0].Value
	}
	return m.short()
}

func routesNode(routes []Route) *yamltree.Node {
	node := namedNode(routes, func(r *Route) yamltree.Pair {
		return yamltree.Pair{Key: r.Relationship.Value, Value: targetsNode(r.Targets)}
	})
	node.Short = true
	return node
}

func targetsNode(targets []Target) *yamltree.Node {
	list := listNode(targets, func(t Target) *yamltree.Node {
		if !t.HasSettings() {
			return scalarNode(t.To.Value)
		}
		m := mapping{{Key: "to", Value: scalarNode(t.To.Value)}}
		m.text("limit", t.Limit)
		m.text("size", t.Size)
		m.text("expire", t.Expire)
		m.node("prioritize", textsNode(t.Prioritize))
		if m.text("balance", t.Balance); t.BalanceAttribute.isSet() {
			m.put("balance", mapping{{Key: "attribute", Value: scalarNode(t.BalanceAttribute.Value)}}.short())
		}
		return m.short()
	})
	if len(targets) == 1 {
		return list.Items[0]
	}
	return list
}

func (j *Junction) own() (m mapping) {
	m.identity(j.Identity)
	m.text("disabled", j.Disabled)
	return m
}

func (j *Junction) pair() yamltree.Pair {
	m, targets := j.own(), targetsNode(j.Targets)
	switch {
	case len(m) == 0:
		return j.Identity.pair(targets)
	case targets.Kind == yamltree.Map:
		m = append(m, targets.Pairs...)
	case len(j.Targets) > 0:
		m.put("to", targets)
	}
	return j.Identity.pair(m.short())
}

func outputsNode(ports []Junction) *yamltree.Node {
	if slices.ContainsFunc(ports, func(j Junction) bool { return len(j.own()) > 0 }) {
		return namedNode(ports, func(j *Junction) yamltree.Pair { return yamltree.Pair{Key: j.Name.Value, Value: j.own().short()} })
	}
	return listNode(ports, func(j Junction) *yamltree.Node { return scalarNode(j.Name.Value) })
}

func (l Layout) node() *yamltree.Node {
	var m mapping
	m.node("positions", namedNode(l.Positions, func(p *Position) yamltree.Pair { return yamltree.Pair{Key: p.Path.Value, Value: p.At.node()} }))
	labels := listNode(l.Labels, func(label Label) *yamltree.Node {
		var m mapping
		m.text("text", label.Text)
		m.text("group", label.Group)
		if m.put("at", label.At.node()); label.Size != (Point{}) {
			m.put("size", label.Size.node())
		}
		return m.short()
	})
	labels.Short = false
	m.node("labels", labels)
	return m.long()
}

func (p Point) node() *yamltree.Node {
	return listNode([]float64{p.X, p.Y}, func(n float64) *yamltree.Node { return scalarNode(strconv.FormatFloat(n, 'f', -1, 64)) })
}
