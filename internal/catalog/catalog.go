// Package catalog finds components by name, and describes them for people and programs.
package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/sdk"
)

// Catalog is a set of component types. It does not change once made.
type Catalog struct {
	all    []*decl.Component
	byName map[string]*decl.Component // older names too
}

// New returns a catalog of the components. No two may answer to one name.
func New(components ...sdk.Component) (*Catalog, error) {
	c := &Catalog{byName: make(map[string]*decl.Component, len(components))}
	for _, handle := range components {
		component := decl.Handle(handle).Component()
		for _, name := range append([]string{component.Name}, component.OlderNames...) {
			if other, taken := c.byName[name]; taken {
				return nil, fmt.Errorf("both %s and %s answer to the name %s", other.Type, component.Type, name)
			}
			c.byName[name] = component
		}
		c.all = append(c.all, component)
	}
	slices.SortFunc(c.all, func(a, b *decl.Component) int { return cmp.Compare(a.Name, b.Name) })
	return c, nil
}

// All returns the components in order of name.
func (c *Catalog) All() []*decl.Component { return slices.Clone(c.all) }

var (
	versionSuffix = regexp.MustCompile(`_\d+_\d+$`)
	javaPackage   = regexp.MustCompile(`^([a-z]\w*\.)+`)
)

// Find returns the component with a present or older name, which may have a version suffix such as _2_6.
// The error names the nearest match.
func (c *Catalog) Find(name string) (*decl.Component, error) {
	plain := versionSuffix.ReplaceAllString(name, "")
	if component := cmp.Or(c.byName[name], c.byName[plain]); component != nil {
		return component, nil
	}
	if nearest, ok := suggest.Nearest(javaPackage.ReplaceAllString(plain, ""), slices.Sorted(maps.Keys(c.byName))); ok {
		return nil, fmt.Errorf("there is no component %q; did you mean %q?", name, c.byName[nearest].Name)
	}
	return nil, fmt.Errorf("there is no component %q; `weir components` lists them", name)
}
