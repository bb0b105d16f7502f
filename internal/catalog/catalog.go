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

// BuiltinVersion names a built-in component whose plain name another has taken, as in PutFile@builtin.
const BuiltinVersion = "builtin"

// Catalog is a set of component types: those that are built in, and perhaps a user's own, compiled in or from plug-ins.
// A user's keeps its name beside a built-in one, so that a release which adds that one breaks no flow.
type Catalog struct {
	builtin, own compiled
	ownHelp      Help
	plugins      func() Plugins
}

// compiled has components of this binary by their names, the older ones too.
type compiled map[string]*decl.Component

func index(components []sdk.Component) (compiled, error) {
	byName := make(compiled, len(components))
	for _, handle := range components {
		component := decl.Handle(handle).Component()
		for _, name := range namesOf(component) {
			if other, taken := byName[name]; taken {
				return nil, fmt.Errorf("both %s and %s answer to the name %s", other.Type, component.Type, name)
			}
			byName[name] = component
		}
	}
	return byName, nil
}

func namesOf(c *decl.Component) []string { return append([]string{c.Name}, c.OlderNames...) }

func noPlugins() Plugins { return Plugins{} }

// New returns a catalog of built-in components. No two may answer to one name.
func New(components ...sdk.Component) (*Catalog, error) {
	builtin, err := index(components)
	return &Catalog{builtin: builtin, plugins: noPlugins}, err
}

// WithOwn returns a catalog that also has the components which a user has compiled in. Their help is by type and field,
// without a package.
func (c *Catalog) WithOwn(components []sdk.Component, help Help) (*Catalog, error) {
	own, err := index(components)
	return &Catalog{builtin: c.builtin, own: own, ownHelp: help, plugins: c.plugins}, err
}

// With returns a catalog that follows a source of plug-ins.
func (c *Catalog) With(plugins func() Plugins) *Catalog {
	following := *c
	following.plugins = plugins
	return &following
}

// Builtin returns the catalog of Weir's own components, for the flows that Weir writes itself.
func (c *Catalog) Builtin() *Catalog { return &Catalog{builtin: c.builtin, plugins: noPlugins} }

// Now returns a catalog whose answers agree with each other, whatever plug-ins come and go between them.
func (c *Catalog) Now() *Catalog { return c.With(sync.OnceValue(c.plugins)) }

// All returns the components in order of name, each as its plain name finds it.
func (c *Catalog) All() (all []*decl.Component) {
	now := c.Now()
	for _, name := range now.names() {
		if component := now.Lookup(name); component.Name == name {
			all = append(all, component)
		}
	}
	return all
}

// names returns all that components answer to, sorted.
func (c *Catalog) names() []string {
	all := slices.AppendSeq(slices.Collect(maps.Keys(c.builtin)), maps.Keys(c.own))
	all = slices.AppendSeq(all, maps.Keys(c.plugins().byName))
	slices.Sort(all)
	return slices.Compact(all)
}

// Versions returns those in which plug-ins have a component's name, the newest first, and then [BuiltinVersion] if they
// stand in for a built-in one.
func (c *Catalog) Versions(component *decl.Component) []string {
	return c.versionsNamed(component.Name)
}

func (c *Catalog) versionsNamed(name string) []string {
	versions := versionsOf(c.plugins().versions(name))
	if versions != nil && c.builtin[name] != nil {
		return append(versions, BuiltinVersion)
	}
	return versions
}

// StandsInFor returns the names that a user's component takes from built-in ones.
func (c *Catalog) StandsInFor(component *decl.Component) []string {
	return slices.DeleteFunc(namesOf(component), func(name string) bool {
		return c.builtin[name] == nil || c.builtin[name] == component
	})
}

var (
	versionSuffix = regexp.MustCompile(`_\d+_\d+$`)
	javaPackage   = regexp.MustCompile(`^([a-z]\w*\.)+`)
)

func (all compiled) find(name string) *decl.Component {
	return cmp.Or(all[name], all[versionSuffix.ReplaceAllString(name, "")])
}

// Lookup is Find without the search for an explanation. It returns nil if there is no such component.
func (c *Catalog) Lookup(written string) *decl.Component {
	if name, version := Split(written); version == BuiltinVersion {
		return c.builtin.find(name)
	} else if found := c.plugins().find(written); found != nil {
		return found
	}
	return cmp.Or(c.own[written], c.builtin[written], c.own.find(written), c.builtin.find(written),
		c.own[javaPackage.ReplaceAllString(written, "")])
}

// Find returns the component with a present or older name. A built-in one may have a suffix such as _2_6, and a user's
// a Java package. A plug-in's may have a version such as @1.2.0; without one it is the newest. [BuiltinVersion] passes
// over a user's components. The error names the nearest match.
func (c *Catalog) Find(written string) (*decl.Component, error) {
	if component := c.Lookup(written); component != nil {
		return component, nil
	}
	name, version := Split(written)
	now := c.Now()
	if versions := now.versionsNamed(name); versions != nil {
		return nil, fmt.Errorf("%s has no version %q; the plug-in folder has %s", now.Lookup(name).Name, version, strings.Join(versions, ", "))
	} else if present := now.Lookup(name); present != nil {
		return nil, fmt.Errorf("%s is built in, and no plug-in has that name; leave out %q", present.Name, "@"+version)
	} else if name != written {
		return nil, fmt.Errorf("no plug-in has a component %q; `weir plugin list` shows those that load", name)
	}
	if nearest, ok := suggest.Nearest(javaPackage.ReplaceAllString(versionSuffix.ReplaceAllString(name, ""), ""), now.names()); ok {
		return nil, fmt.Errorf("there is no component %q; did you mean %q?", name, now.Lookup(nearest).Name)
	}
	return nil, fmt.Errorf("there is no component %q; `weir components` lists them", name)
}
