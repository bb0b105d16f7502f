package edit

import (
	"iter"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
)

// value is a text in which parameters can stand.
type value struct {
	*string
	of       *node
	field    string // as in a Field
	property string // as written, if it is one
	scope    *node  // the group in which its names are looked up
}

// values yields all of a node's own.
func (t *tree) values(n *node) iter.Seq[value] {
	return func(yield func(value) bool) {
		scope, more := n.parent, true
		if n.kind == flow.KindGroup {
			scope = n
		}
		give := func(v value) { more = more && (*v.string == "" || yield(v)) }
		for i := range n.Properties {
			give(n.propertyValue(i))
		}
		for _, s := range t.settingsOf(n) {
			give(value{&s.Value, n, s.name, "", scope})
		}
		for i := range n.variables {
			give(value{&n.variables[i].Value, n, "variables." + n.variables[i].Name.Value, "", scope})
		}
		for _, r := range n.routes {
			for _, w := range r.wires {
				for _, s := range queueSettings(&w.Queue) {
					give(value{&s.Value, n, n.routeName(r), "", n.parent})
				}
			}
		}
	}
}

func (n *node) propertyValue(i int) value {
	p := &n.Properties[i]
	return value{&p.Value, n, "properties." + p.Name.Value, p.Name.Value, n.parent}
}

// setting is a text of a part, under its name in a file.
type setting struct {
	name string
	*flow.Text
}

func (t *tree) settingsOf(n *node) []setting {
	all := []setting{{"disabled", &n.Disabled}}
	switch n.kind {
	case flow.KindProcessor:
		all = append(append(all, scheduleSettings("schedule", &n.Schedule)...),
			setting{"workers", &n.Workers}, setting{"key", &n.Key}, setting{"penalty", &n.Penalty}, setting{"primary", &n.Primary},
			setting{"retry.attempts", &n.Retry.Attempts}, setting{"retry.backoff", &n.Retry.Backoff}, setting{"retry.max-backoff", &n.Retry.MaxBackoff})
	case flow.KindGroup:
		all = append(all, setting{"intake", &n.intake}, setting{"release", &n.release}, setting{"provenance", &n.provenance})
	default:
	}
	if n == t.root {
		all = append(all, flowSettings(&t.settings)...)
	}
	return all
}

func flowSettings(s *flow.Settings) []setting {
	return slices.Concat(scheduleSettings("settings.run", &s.Run), []setting{
		{"settings.checkpoint", &s.Checkpoint}, {"settings.loss-tolerant", &s.LossTolerant},
		{"settings.pause-at-errors", &s.PauseAtErrors}, {"settings.pause-at-error-rate", &s.PauseAtErrorRate},
	}, listSettings("settings.search-attributes", s.SearchAttributes))
}

func scheduleSettings(name string, s *flow.Schedule) []setting {
	return []setting{{name + ".every", &s.Every}, {name + ".cron", &s.Cron}, {name + ".zone", &s.Zone}}
}

func queueSettings(q *flow.Queue) []setting {
	return append([]setting{
		{"limit", &q.Limit}, {"size", &q.Size}, {"expire", &q.Expire}, {"balance", &q.Balance}, {"balance by", &q.BalanceAttribute},
	}, listSettings("prioritize", q.Prioritize)...)
}

func listSettings(name string, list []flow.Text) (all []setting) {
	for i := range list {
		all = append(all, setting{name, &list[i]})
	}
	return all
}

// declaration returns what the component says of a property, or nil.
func (n *node) declaration(property string) *decl.Property {
	if n.component == nil || property == "" {
		return nil
	}
	if p := n.component.Property(property); p != nil {
		return p
	}
	return n.component.Dynamic
}

func (v value) secrecy() decl.Secrecy {
	// Of an unknown type only the name speaks, and a switch such as "Use Default Credentials" sounds like a secret.
	isSwitch := v.of.component == nil && (strings.EqualFold(*v.string, "true") || strings.EqualFold(*v.string, "false"))
	if v.property == "" || isSwitch {
		return decl.Public
	}
	return v.of.component.Secrecy(v.property)
}

// isPublicURL tells of a URL that takes no password. One that is typed there is lifted too, so that it is not stored as text.
func (v value) isPublicURL() bool { return v.property != "" && v.of.component.IsPublicURL(v.property) }

// hasExpressions tells whether ${...} means something in a value. In a property that is not known, it may.
func (v value) hasExpressions() bool {
	p := v.of.declaration(v.property)
	return v.field == "key" || v.property != "" && (p == nil || p.Expression != decl.NoExpression)
}
