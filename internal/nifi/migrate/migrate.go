// Package migrate brings one component from NiFi's terms to Weir's, so that it behaves as it did in NiFi.
package migrate

import (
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
	// Services must be made beside it, each through Component. Properties refer to their IDs.
	Services []nifi.Component
	// Placeholder is why it must not start, where compiling it would not show that.
	Placeholder string

	Unsupported, Needs, Notes []nifi.Finding
	Script                    *nifi.Script
	// Position is nil unless it keeps its place in NiFi's state.
	Position func(step, flowFile string) nifi.Position
}

// Component migrates a processor or a service.
func Component(c *nifi.Component, from Source) Result {
	return Result{Type: c.Class, Properties: c.Properties}
}

// Replacement names the nearest thing that works for a class, or for one of its properties, or is empty.
func Replacement(class, property string) string { return "" }
