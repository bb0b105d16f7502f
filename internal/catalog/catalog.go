// Package catalog finds components by name, and describes them for people and programs.
package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/sdk"
)

// Catalog is a set of component types: those that are built in, which never change, and perhaps those of plug-ins.
type Catalog struct {
	all     []*decl.Component
	byName  map[string]*decl.Component // older names too
	plugins func() Plugins
}

// New returns a catalog of built-in components. No two may answer to one name.
func New(components ...sdk.Component) (*Catalog, error) {
	c := &Catalog{byName: make(map[string]*decl.Component, len(components))}
	for _, handle := range components {
		component := decl.Handle(handle).Component()
		for _, name := range namesOf(component) {
			if other, taken := c.byName[name]; taken {
				return nil, fmt.Errorf("both %s and %s answer to the name %s", other.Type, component.Type, name)
			}
			c.byName[name] = component
		}
		c.all = append(c.all, component)
	}
	return c.Builtin(), nil
}

func namesOf(c *decl.Component) []string { return append([]string{c.Name}, c.OlderNames...) }

// With returns a catalog that follows a source of plug-ins. It asks only for what the built-in components cannot answer.
func (c *Catalog) With(plugins func() Plugins) *Catalog {
	return &Catalog{all: c.all, byName: c.byName, plugins: plugins}
}

// Builtin returns the catalog without plug-ins.
func (c *Catalog) Builtin() *Catalog { return c.With(func() Plugins { return Plugins{} }) }

// Now returns a catalog whose answers agree with each other, whatever plug-ins come and go between them.
func (c *Catalog) Now() *Catalog { return c.With(sync.OnceValue(c.plugins)) }

// All returns the components in order of name, each in its newest version.
func (c *Catalog) All() []*decl.Component {
	all := slices.Concat(c.all, c.plugins().newest())
	slices.SortFunc(all, func(a, b *decl.Component) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Versions returns those in which a plug-in's component is loaded, the newest first. A built-in one has none.
func (c *Catalog) Versions(component *decl.Component) []string {
	if component.Plugin == nil {
		return nil
	}
	return versionsOf(c.plugins().versions(component.Name))
}

var (
	versionSuffix = regexp.MustCompile(`_\d+_\d+$`)
	javaPackage   = regexp.MustCompile(`^([a-z]\w*\.)+`)
)

func (c *Catalog) findBuiltin(name string) *decl.Component {
	if component := c.byName[name]; component != nil {
		return component
	}
	return c.byName[versionSuffix.ReplaceAllString(name, "")]
}

// Lookup is Find without the search for an explanation. It returns nil if there is no such component.
func (c *Catalog) Lookup(written string) *decl.Component {
	if component := c.findBuiltin(written); component != nil {
		return component
	}
	return c.plugins().find(written)
}

// Find returns the component with a present or older name. A built-in one may have a suffix such as _2_6. A plug-in's
// may have a Java package before it, and a version such as @1.2.0 after it; without one it is the newest.
// The error names the nearest match.
func (c *Catalog) Find(written string) (*decl.Component, error) {
	if component := c.Lookup(written); component != nil {
		return component, nil
	}
	name, version := Split(written)
	if builtin := c.findBuiltin(name); builtin != nil {
		return nil, fmt.Errorf("%s is built in, and has no versions; leave out %q", builtin.Name, "@"+version)
	}
	plugins := c.plugins()
	if versions := plugins.versions(name); versions != nil {
		return nil, fmt.Errorf("%s has no version %q; the plug-in folder has %s", versions[0].Name, version, strings.Join(versionsOf(versions), ", "))
	} else if name != written {
		return nil, fmt.Errorf("no plug-in has a component %q; `weir plugin list` shows those that load", name)
	}
	known := slices.AppendSeq(slices.Collect(maps.Keys(c.byName)), maps.Keys(plugins.byName))
	slices.Sort(known)
	if nearest, ok := suggest.Nearest(javaPackage.ReplaceAllString(versionSuffix.ReplaceAllString(name, ""), ""), known); ok {
		return nil, fmt.Errorf("there is no component %q; did you mean %q?", name, cmp.Or(c.byName[nearest], plugins.find(nearest)).Name)
	}
	return nil, fmt.Errorf("there is no component %q; `weir components` lists them", name)
}
