package catalog

import (
	"strings"
	"unicode"

	"github.com/weirflow/weir/internal/decl"
)

// Description is a component as users see it. Its JSON is the output of `weir components --json`.
type Description struct {
	Type       string    `json:"type"`
	Aliases    []string  `json:"aliases"`
	Kind       decl.Kind `json:"kind"`
	Summary    string    `json:"summary"`
	Help       string    `json:"help"`
	Restricted bool      `json:"restricted"`
	// RestrictedBySetting says that only some settings make it use the machine's files or credentials, or listen beyond loopback.
	RestrictedBySetting bool `json:"restrictedBySetting"`
	Effects             bool `json:"outsideEffects"`

	Plugin string `json:"plugin,omitempty" doc:"The name of the plug-in that adds it."`
	// PluginVersion is the one that is described.
	PluginVersion string   `json:"pluginVersion,omitempty"`
	Versions      []string `json:"versions,omitempty" doc:"All in which a plug-in's component is loaded, the newest first."`

	Properties []Property `json:"properties"`
	UserNamed  *Property  `json:"userNamed,omitempty"`

	Relationships []string       `json:"relationships"`
	Routes        []Relationship `json:"relationshipDetails"`
	DynamicRoutes bool           `json:"dynamicRelationships"`
	Writes        []string       `json:"writes"`
}

// Property describes one setting.
type Property struct {
	Name        string     `json:"name"`
	Aliases     []string   `json:"aliases"`
	Help        string     `json:"help"`
	Type        string     `json:"type"`
	Default     string     `json:"default,omitempty"`
	Required    bool       `json:"required"`
	Sensitive   bool       `json:"sensitive"`
	Expression  decl.Scope `json:"expression,omitempty"`
	Values      []string   `json:"values,omitempty"`
	Min         string     `json:"min,omitempty"`
	Max         string     `json:"max,omitempty"`
	When        []string   `json:"when,omitempty"`
	Services    []string   `json:"services,omitempty"` // the types that it can refer to
	Unsupported string     `json:"unsupported,omitempty"`
}

// Relationship describes one way out of a processor.
type Relationship struct {
	Name    string    `json:"name"`
	Aliases []string  `json:"aliases"`
	Help    string    `json:"help"`
	Role    decl.Role `json:"role"`
	When    []string  `json:"when,omitempty"`
}

// Describe joins a component's declaration with its help. A plug-in's brings its own.
func (c *Catalog) Describe(component *decl.Component, help Help) Description {
	text := c.comment(help, component.Type, "", component.Help)
	d := Description{
		Type: component.Name, Aliases: list(component.OlderNames), Kind: component.Kind,
		Summary: summary(component.Name, text), Help: text, Versions: c.Versions(component),
		Restricted: component.AlwaysRestricted(), RestrictedBySetting: component.Confinable,
		Effects: component.OutsideEffects, DynamicRoutes: component.DynamicRoutes,
		Properties: []Property{}, Relationships: []string{}, Routes: []Relationship{}, Writes: list(component.Writes),
	}
	if origin := component.Plugin; origin != nil {
		d.Plugin, d.PluginVersion = origin.Name, origin.Version
	}
	if taken := c.StandsInFor(component); len(taken) > 0 {
		notice := "Stands in for the built-in " + strings.Join(taken, " and ")
		d.Summary = strings.TrimSpace(notice + ". " + d.Summary)
		d.Help = strings.TrimSpace(d.Help + "\n\n" + notice + ". The type " + taken[0] + "@" + BuiltinVersion + " gives you Weir's own.")
	}
	for _, p := range component.Properties {
		d.Properties = append(d.Properties, c.property(p, help))
	}
	if component.Dynamic != nil {
		d.UserNamed = new(c.property(component.Dynamic, help))
	}
	for _, r := range component.Relationships {
		d.Relationships = append(d.Relationships, r.Name)
		d.Routes = append(d.Routes, Relationship{
			Name: r.Name, Aliases: list(r.OlderNames), Role: r.Role, When: conditions(r.When),
			Help: c.comment(help, r.Field.Owner, r.Field.Name, r.Field.Help),
		})
	}
	return d
}

func (c *Catalog) property(p *decl.Property, help Help) Property {
	described := Property{
		Name: p.Name, Aliases: list(p.OlderNames), Help: c.comment(help, p.Field.Owner, p.Field.Name, p.Field.Help),
		Type: p.Type, Default: p.Default, Required: p.Required, Sensitive: p.Sensitive, Expression: p.Expression,
		Values: p.Values, Min: p.Min, Max: p.Max, When: conditions(p.When), Unsupported: p.Unsupported,
	}
	if p.Service == nil {
		return described
	}
	for _, service := range c.All() {
		if service.Offers(p) {
			described.Services = append(described.Services, service.Name)
		}
	}
	return described
}

// summary turns "Shout writes capitals. More." into "Writes capitals."
func summary(name, help string) string {
	first, _, _ := strings.Cut(help, "\n")
	if end := strings.Index(first, ". "); end >= 0 {
		first = first[:end+1]
	}
	letters := []rune(strings.TrimPrefix(first, name+" "))
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

func conditions(when []decl.Condition) (all []string) {
	for _, condition := range when {
		all = append(all, condition.String())
	}
	return all
}

// list keeps an empty list from becoming null in JSON.
func list(names []string) []string { return append([]string{}, names...) }
