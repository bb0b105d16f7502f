package trial

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/server/api"
)

func (r routes) mountComponents() {
	const tag = "components"
	api.JSON(r.API, api.Route{ID: "list-components", Pattern: "GET /components", Tag: tag, Needs: api.SignedIn(),
		Summary: "List and search the types of processor and service"}, r.listComponents)
	api.JSON(r.API, api.Route{ID: "get-component", Pattern: "GET /components/{type}", Tag: tag, Needs: api.SignedIn(),
		Summary: "Show a type's help, and all that its form needs"}, r.getComponent)
	api.JSON(r.API, api.Route{ID: "list-functions", Pattern: "GET /functions", Tag: tag, Needs: api.SignedIn(),
		Summary: "List the functions of the Expression Language"}, func(context.Context, *struct{}) (Functions, error) {
		return Functions{expr.Signatures()}, nil
	})
}

// Functions is those of the Expression Language, by name.
type Functions struct {
	Functions []expr.Signature `json:"functions"`
}

// Provider is where a component comes from.
type Provider struct {
	Origin  string `json:"origin" doc:"weir, or the plug-in or Go module that adds it."`
	Version string `json:"version" doc:"Of its origin."`
}

// ListedComponent is a type in a list.
type ListedComponent struct {
	Type       string    `json:"type"`
	Aliases    []string  `json:"aliases"`
	Kind       decl.Kind `json:"kind"`
	Summary    string    `json:"summary"`
	Words      []string  `json:"words" doc:"What people may type to find it, in lower case."`
	Restricted bool      `json:"restricted"`
	Plugin     string    `json:"plugin,omitempty" doc:"The name of the plug-in that adds it."`
	Versions   []string  `json:"versions,omitempty" doc:"All in which a plug-in's component is loaded, the newest first."`
	Provider
}

// Components is a list of types.
type Components struct {
	Components []ListedComponent `json:"components"`
}

func (r routes) listComponents(_ context.Context, in *struct {
	Search string    `query:"search" maxLength:"200" doc:"Words, each of which must start one of a type's words or stand in its summary. The best match comes first."`
	Kind   decl.Kind `query:"kind" enum:"source,transform,sink,processor,service"`
}) (all Components, _ error) {
	terms, scores, modules := strings.Fields(strings.ToLower(in.Search)), map[string]int{}, modules()
	now := r.Catalog.Now()
	for _, c := range now.All() {
		d := now.Describe(c, catalog.BuiltinHelp())
		listed := ListedComponent{
			Type: d.Type, Aliases: d.Aliases, Kind: d.Kind, Summary: d.Summary, Words: wordsOf(c), Restricted: d.Restricted,
			Plugin: d.Plugin, Versions: d.Versions, Provider: r.provider(c, modules),
		}
		if scores[d.Type] = listed.score(terms); scores[d.Type] > 0 && (in.Kind == "" || in.Kind == d.Kind) {
			all.Components = append(all.Components, listed)
		}
	}
	slices.SortStableFunc(all.Components, func(a, b ListedComponent) int { return scores[b.Type] - scores[a.Type] })
	return all, nil
}

// score is 0 unless each term matches.
func (c ListedComponent) score(terms []string) int {
	score, name := 1, strings.ToLower(c.Type)
	for _, term := range terms {
		switch {
		case term == name || slices.ContainsFunc(c.Aliases, func(alias string) bool { return strings.EqualFold(alias, term) }):
			score += 100
		case strings.Contains(name, term):
			score += 4
		case slices.ContainsFunc(c.Words, func(word string) bool { return strings.HasPrefix(word, term) }):
			score += 2
		case !strings.Contains(strings.ToLower(c.Summary), term):
			return 0
		}
	}
	return score
}

func modules() []*debug.Module {
	build, known := debug.ReadBuildInfo()
	if !known {
		return nil
	}
	return append(build.Deps, &build.Main)
}

func (r routes) provider(c *decl.Component, modules []*debug.Module) Provider {
	const builtIn = "github.com/weirflow/weir/internal/"
	if c.Plugin != nil {
		return Provider{Origin: c.Plugin.Name, Version: c.Plugin.Version}
	}
	source := c.Type.PkgPath()
	if strings.HasPrefix(source, builtIn) {
		return Provider{Origin: "weir", Version: r.Version}
	}
	found, longest := Provider{Origin: source}, 0
	for _, m := range modules {
		if (source == "main" && m == modules[len(modules)-1] || strings.HasPrefix(source+"/", m.Path+"/")) && len(m.Path) > longest {
			found, longest = Provider{Origin: m.Path, Version: m.Version}, len(m.Path)
		}
	}
	return found
}

// Condition holds while a property has one of some values, or any value if there are none, and itself applies.
type Condition struct {
	Property string   `json:"property"`
	Values   []string `json:"values"`
}

// Component is a type as `weir components --json` describes it, with more for a form.
type Component struct {
	catalog.Description
	Provider
	TakesInput       bool                   `json:"takesInput" doc:"A route may lead to it."`
	KeepsState       bool                   `json:"keepsState" doc:"It saves state, such as a position."`
	Seeks            bool                   `json:"seeks" doc:"It can be moved to another position."`
	Verifies         bool                   `json:"verifies" doc:"It has a connection or a file of its own to test."`
	PropertyWhen     map[string][]Condition `json:"propertyWhen" doc:"By a property's name, all that must hold for it to apply. Case does not count."`
	RelationshipWhen map[string][]Condition `json:"relationshipWhen"`
	SecretNames      string                 `json:"secretNames,omitempty" doc:"A regular expression of JavaScript. A user-named property whose name has it, in any case, is kept secret."`
}

func (r routes) getComponent(_ context.Context, in *struct {
	Type string `path:"type" maxLength:"300" doc:"Its name, or an older one. A plug-in's may have a version, as in Enrich@1.2.0."`
}) (Component, error) {
	c, err := r.Catalog.Find(in.Type)
	if err != nil {
		return Component{}, api.NotFound("path.type", "%v", err)
	}
	shown := Component{
		Description: r.Catalog.Describe(c, catalog.BuiltinHelp()), Provider: r.provider(c, modules()),
		TakesInput: c.Kind != decl.Service && c.Fed().Kind != decl.Source,
		KeepsState: len(c.States) > 0, Seeks: c.HasMethod("Seek"), Verifies: c.HasMethod("Verify"),
		PropertyWhen: map[string][]Condition{}, RelationshipWhen: map[string][]Condition{},
	}
	if c.Dynamic != nil && c.Dynamic.Credentials {
		shown.SecretNames = decl.SecretNames()
	}
	for _, p := range c.Properties {
		for _, when := range p.When {
			shown.PropertyWhen[p.Name] = append(shown.PropertyWhen[p.Name], Condition(when))
		}
	}
	for _, rel := range c.Relationships {
		for _, when := range rel.When {
			shown.RelationshipWhen[rel.Name] = append(shown.RelationshipWhen[rel.Name], Condition(when))
		}
	}
	return shown, nil
}
