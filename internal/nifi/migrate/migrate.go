// Package migrate brings one component from NiFi's terms to Weir's, so that it behaves as it did in NiFi.
//
// A job finds the type, applies its rules, and tidies what is left. Each file named for a family of components holds rows:
// their Java packages and older classes, their rules, and what replaces those that Weir lacks. For a new component, add its
// package, and a rule wherever an older NiFi or Weir does something else; facts_test.go finds the defaults that differ.
package migrate

import (
	"slices"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/nifi"
)

// Source is what a component's surroundings tell.
type Source struct {
	Catalog *catalog.Catalog
	Flow    *nifi.Flow
	// HasInput says that a connection from another component leads to it.
	HasInput bool
	// Resolve fills in the parameters and variables of a text, as far as their values are known. It may be nil.
	Resolve func(text string) string
	// Service finds a service of the flow by its ID, or returns nil. It may be nil.
	Service func(id string) *nifi.Component
}

// Result is a component in Weir's terms. Its findings lack the component's path.
type Result struct {
	// Type is Weir's name, or the full Java class if Weir lacks it, and then Declared is nil.
	Type     string
	Declared *decl.Component
	// Properties are in the declared order, and then the user's own. References to services still hold IDs.
	Properties []nifi.Property
	// Relationships maps NiFi's names to Weir's, where they differ.
	Relationships map[string]string
	// Services are made to hold what the component held itself, and are yet to be migrated.
	Services []*nifi.Component
	// Placeholder is why it must not start, where compiling it would not show that.
	Placeholder string

	Unsupported, Needs, Notes []nifi.Finding
	Script                    *nifi.Script
	// Position is nil unless it keeps its place in NiFi's state.
	Position func(step, flowFile string) nifi.Position
}

// Component migrates a processor or a service.
func Component(c *nifi.Component, from Source) Result {
	j := newJob(c, from)
	if j.identify() {
		j.migrate()
	} else {
		j.keepAsItIs()
	}
	for i, f := range j.Unsupported {
		j.Unsupported[i].Replacement = Replacement(j.Type, f.Property)
		if j.cpp && j.Declared == nil && (j.class == "ExecuteSQL" || j.class == "QueryDatabaseTable") { // they write JSON
			j.Unsupported[i].Replacement = j.class + "Record"
		}
	}
	return j.Result
}

// Implied returns the settings that an import adds to those of a NiFi 2 component, since they make Weir do as NiFi does.
// written is what the export's file holds, so it lacks the properties that only Weir has.
func Implied(declared *decl.Component, written []nifi.Property, hasInput bool) (implied []nifi.Property) {
	j := newJob(&nifi.Component{Class: declared.Name, Properties: written}, Source{HasInput: hasInput})
	j.Type, j.Declared, j.class = declared.Name, declared, declared.Name
	j.migrate()
	for _, p := range j.Properties {
		given := func(w nifi.Property) bool {
			return !w.Unset && (w.Name == p.Name || declared.Property(w.Name) == declared.Property(p.Name))
		}
		if declared.Property(p.Name) != nil && !slices.ContainsFunc(written, given) {
			implied = append(implied, p)
		}
	}
	return implied
}
