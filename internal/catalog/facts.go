package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/decl"
)

// Facts says in sentences what a property takes. code marks up a name or value.
func (p Property) Facts(code func(string) string) string {
	var facts []string
	add := func(holds bool, sentence string) {
		if holds {
			facts = append(facts, sentence+".")
		}
	}
	kinds := map[string]string{
		"integer": "A whole number", "number": "A number", "boolean": code("true") + " or " + code("false"),
		"period": "A period", "size": "A size", "choice": "One of " + each(p.Values, code), "service": "The name of a service",
	}
	takes := kinds[p.Type]
	if len(p.Services) > 0 {
		takes += ": " + each(p.Services, code)
	}
	if p.Min != "" {
		takes += ", at least " + p.Min
	}
	if p.Max != "" {
		takes += ", at most " + p.Max
	}
	add(takes != "", takes)
	add(p.Sensitive, "Secret")
	add(p.Expression == decl.Attributes, "Expressions read attributes and variables")
	add(p.Expression == decl.Environment, "Expressions read variables")
	add(len(p.When) > 0, "Applies when "+strings.Join(p.When, " and "))
	add(len(p.Aliases) > 0, "Also named "+each(p.Aliases, code))
	return strings.Join(facts, " ")
}

// ShownDefault returns the default, in quotes if it would otherwise be hard to see.
func (p Property) ShownDefault() string {
	if p.Default != strings.TrimSpace(p.Default) || strings.ContainsAny(p.Default, "\n\t") {
		return strconv.Quote(p.Default)
	}
	return p.Default
}

// Unrouted says what becomes of the relationship's FlowFiles when it has no route.
func (r Relationship) Unrouted() string {
	switch {
	case r.Role == decl.Failure:
		return "goes to the error queue"
	case r.Role == decl.Retry:
		return "is tried again in place"
	case r.Role == decl.Optional:
		return "ends here"
	case len(r.When) > 0:
		return "needs a route when " + strings.Join(r.When, " and ")
	default:
		return "needs a route"
	}
}

func each(names []string, code func(string) string) string {
	marked := make([]string, len(names))
	for i, name := range names {
		marked[i] = code(name)
	}
	return strings.Join(marked, ", ")
}

// Facts gives a relationship's older names.
func (r Relationship) Facts(code func(string) string) string {
	if len(r.Aliases) == 0 {
		return ""
	}
	return "Also named " + each(r.Aliases, code) + "."
}

// Notes says in sentences what the declaration adds to a component's help.
func (d Description) Notes(code func(string) string) string {
	var notes []string
	if d.Plugin != "" {
		notes = append(notes, "This is version "+d.PluginVersion+", from the plug-in "+code(d.Plugin)+".")
	}
	if len(d.Versions) > 1 {
		notes = append(notes, "Its versions are "+strings.Join(d.Versions, ", ")+"; "+code(d.Type+"@"+cmp.Or(d.PluginVersion, BuiltinVersion))+" keeps a step on this one.")
	}
	if len(d.Aliases) > 0 {
		notes = append(notes, "It also loads as "+each(d.Aliases, code)+".")
	}
	if d.DynamicRoutes {
		notes = append(notes, "Its settings can add relationships.")
	}
	if d.Restricted {
		notes = append(notes, "It is restricted: it runs commands or touches the machine's files.")
	} else if d.RestrictedBySetting {
		notes = append(notes, "It is restricted where a setting uses the machine's files or credentials, or listens beyond loopback.")
	}
	return strings.Join(notes, " ")
}

// Supported returns the properties that can be set, and then the user-named ones.
func (d Description) Supported() (all []Property) {
	for _, p := range d.Properties {
		if p.Unsupported == "" {
			all = append(all, p)
		}
	}
	if d.UserNamed != nil {
		p := *d.UserNamed
		p.Name = "(any other name)"
		all = append(all, p)
	}
	return all
}

// Refusal is the properties that are refused for one reason.
type Refusal struct {
	Properties []string
	Why        string
}

// Refusals groups the unsupported properties by their reason.
func (d Description) Refusals() (all []Refusal) {
	for _, p := range d.Properties {
		if at := slices.IndexFunc(all, func(r Refusal) bool { return r.Why == p.Unsupported }); at >= 0 {
			all[at].Properties = append(all[at].Properties, p.Name)
		} else if p.Unsupported != "" {
			all = append(all, Refusal{[]string{p.Name}, p.Unsupported})
		}
	}
	return all
}

// Section is the components of one sort, for a list.
type Section struct {
	Title      string
	Components []Description
}

// Sections sorts components by their place in a flow.
func Sections(all []Description) []Section {
	sections := []Section{{Title: "Sources"}, {Title: "Processors"}, {Title: "Sinks"}, {Title: "Services"}}
	place := map[decl.Kind]int{decl.Source: 0, decl.Transform: 1, decl.Processor: 1, decl.Sink: 2, decl.Service: 3}
	for _, d := range all {
		sections[place[d.Kind]].Components = append(sections[place[d.Kind]].Components, d)
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Components) == 0 })
}
