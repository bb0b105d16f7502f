package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/yamltree"
)

// Parse reads a flow file. It returns as much of the model as it can, or nil if the file is not a flow at all.
func Parse(data []byte) (*Flow, Problems) {
	var problems Problems
	r := reader{reporter{problems: &problems}}
	root, mistakes := yamltree.Parse(data)
	for _, mistake := range mistakes {
		r.fail(mistake.Line, "%s", mistake.Message)
	}
	if root == nil || !r.version(root) {
		return nil, problems.sorted()
	}
	f := &Flow{}
	f.Comments = commentsOf(yamltree.Pair{Value: root}, closing)
	r.fields(yamltree.Pair{Value: root}, slices.Concat(
		[]field{
			{"weir", func(yamltree.Pair) {}},
			r.text("name", &f.Name),
			r.text("description", &f.Description),
			{"settings", func(p yamltree.Pair) { f.Settings = r.settings(p) }},
		},
		r.contents(&f.Group, ""),
		[]field{{"layout", func(p yamltree.Pair) { f.Layout = r.layout(p) }}},
	)...)
	return f, problems.sorted()
}

// version tells whether the rest of the file is worth reading.
func (r reader) version(root *yamltree.Node) bool {
	find := func(key string) int {
		return slices.IndexFunc(root.Pairs, func(p yamltree.Pair) bool { return p.Key == key })
	}
	at := find("weir")
	if at < 0 {
		r.fail(1, "a flow file starts with `weir: %d`; `weir init` writes an example", Version)
		return find("processors") >= 0
	}
	p := root.Pairs[at]
	switch n, _ := strconv.Atoi(p.Value.Text); {
	case n > Version:
		r.fail(p.Line, "this flow is in format %d, and this Weir reads up to %d; upgrade Weir", n, Version)
		return false
	case n < 1:
		r.fail(p.Line, "the format version must be `weir: %d`", Version)
	}
	return true
}

func (r reader) settings(p yamltree.Pair) (s Settings) {
	r.fields(p,
		field{"run", func(p yamltree.Pair) { s.Run = r.schedule(p) }},
		r.text("checkpoint", &s.Checkpoint),
		r.text("loss-tolerant", &s.LossTolerant),
		r.text("pause-at-errors", &s.PauseAtErrors),
		r.text("pause-at-error-rate", &s.PauseAtErrorRate),
		r.texts("search-attributes", &s.SearchAttributes),
	)
	return s
}

// contents lists the keys that the root shares with every other group.
func (r reader) contents(g *Group, path string) []field {
	part := func(p yamltree.Pair) reader { return r.within(Join(path, p.Key)) }
	junction := func(p yamltree.Pair) Junction { return part(p).junction(p) }
	return []field{
		r.text("intake", &g.Intake),
		r.text("release", &g.Release),
		r.text("provenance", &g.Provenance),
		{"inherited", func(p yamltree.Pair) {
			names := &g.Inherited
			r.fields(p, r.texts("parameters", &names.Parameters), r.texts("variables", &names.Variables), r.texts("services", &names.Services))
		}},
		named(r, "parameters", &g.Parameters, r.parameter),
		named(r, "variables", &g.Variables, r.entry),
		named(r, "services", &g.Services, func(p yamltree.Pair) Service { return part(p).service(p) }),
		named(r, "inputs", &g.Inputs, junction),
		named(r, "processors", &g.Processors, func(p yamltree.Pair) Processor { return part(p).processor(p) }),
		named(r, "funnels", &g.Funnels, junction),
		named(r, "groups", &g.Groups, func(p yamltree.Pair) Group { return part(p).group(p) }),
		{"outputs", func(p yamltree.Pair) { g.Outputs = r.outputs(p) }},
	}
}

func (r reader) identity(p yamltree.Pair, into *Identity) []field {
	into.Name = keyOf(p)
	return []field{r.text("id", &into.ID), r.text("description", &into.Description)}
}

func (r reader) group(p yamltree.Pair) (g Group) {
	g.Comments = commentsOf(p, Key{})
	r.fields(p, slices.Concat(r.identity(p, &g.Identity), r.contents(&g, r.part), []field{
		r.text("disabled", &g.Disabled),
		named(r, "routes", &g.Routes, r.route),
	})...)
	return g
}

func (r reader) entry(p yamltree.Pair) Entry { return Entry{keyOf(p), r.scalar(p).Value} }

func (r reader) parameter(p yamltree.Pair) Parameter {
	parameter := Parameter{Name: keyOf(p)}
	value := func(p yamltree.Pair) {
		if p.Value.Kind != yamltree.Empty {
			parameter.Value = new(r.scalar(p))
		}
	}
	if p.Value.Kind != yamltree.Map {
		value(p)
		return parameter
	}
	r.fields(p,
		field{"value", value},
		r.text("env", &parameter.Env),
		r.text("file", &parameter.File),
		r.text("secret", &parameter.Secret),
		r.text("lifted", &parameter.Lifted),
		r.text("description", &parameter.Description),
	)
	return parameter
}

func (r reader) component(p yamltree.Pair, s *Service) []field {
	s.Comments = commentsOf(p, Key{})
	return append(r.identity(p, &s.Identity), r.text("type", &s.Type), r.text("placeholder", &s.Placeholder),
		named(r, "properties", &s.Properties, r.entry))
}

func (r reader) service(p yamltree.Pair) (s Service) {
	r.fields(p, append(r.component(p, &s), r.text("disabled", &s.Disabled))...)
	return s
}

func (r reader) processor(p yamltree.Pair) (s Processor) {
	r.fields(p, append(r.component(p, &s.Service),
		named(r, "routes", &s.Routes, r.route),
		r.text("workers", &s.Workers),
		r.text("key", &s.Key),
		field{"schedule", func(p yamltree.Pair) { s.Schedule = r.schedule(p) }},
		field{"retry", func(p yamltree.Pair) { s.Retry = r.retry(p) }},
		r.text("penalty", &s.Penalty),
		r.text("primary", &s.Primary),
		r.text("disabled", &s.Disabled),
	)...)
	return s
}

func (r reader) schedule(p yamltree.Pair) (s Schedule) {
	if p.Value.Kind == yamltree.Map {
		r.fields(p, r.text("every", &s.Every), r.text("cron", &s.Cron), r.text("zone", &s.Zone))
	} else if text := r.scalar(p); looksLikeCron(text.Value) {
		s.Cron = text
	} else {
		s.Every = text
	}
	return s
}

func looksLikeCron(text string) bool {
	return len(strings.Fields(text)) > 2 || strings.HasPrefix(text, "@")
}

func (r reader) retry(p yamltree.Pair) (retry Retry) {
	if p.Value.Kind != yamltree.Map {
		return Retry{Attempts: r.scalar(p)}
	}
	r.fields(p,
		r.texts("on", &retry.On),
		r.text("attempts", &retry.Attempts),
		r.text("backoff", &retry.Backoff),
		r.text("max-backoff", &retry.MaxBackoff),
	)
	return retry
}

func (r reader) layout(p yamltree.Pair) (l Layout) {
	position := func(p yamltree.Pair) Position { return Position{keyOf(p), r.point(p)} }
	r.fields(p, named(r, "positions", &l.Positions, position), field{"labels", func(p yamltree.Pair) {
		for _, item := range items(p) {
			l.Labels = append(l.Labels, r.label(item))
		}
	}})
	return l
}

func (r reader) label(p yamltree.Pair) (l Label) {
	r.fields(p,
		r.text("text", &l.Text),
		r.text("group", &l.Group),
		field{"at", func(p yamltree.Pair) { l.At = r.point(p) }},
		field{"size", func(p yamltree.Pair) { l.Size = r.point(p) }},
	)
	return l
}

// Join adds a name to a path, or an id to its group's.
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "/" + name
}
