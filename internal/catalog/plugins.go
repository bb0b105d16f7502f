package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/weirflow/weir/internal/decl"
)

// Plugins is the components of all plug-ins at one moment, in all their versions. It never changes, and the zero
// value has none.
type Plugins struct {
	byName map[string][]*decl.Component // older names too; the newest version comes first
}

// Admit returns p with the components of one version of one plug-in, unless one of them answers to a name
// that is another plug-in's.
func (p Plugins) Admit(arriving []*decl.Component) (Plugins, error) {
	next := Plugins{byName: map[string][]*decl.Component{}}
	maps.Copy(next.byName, p.byName)
	for _, component := range arriving {
		for _, name := range namesOf(component) {
			versions := next.byName[name]
			if len(versions) > 0 && versions[0].Plugin.Name != component.Plugin.Name {
				return p, fmt.Errorf("the name %s belongs to the plug-in %s; give the component another", name, versions[0].Plugin.Name)
			}
			at, taken := slices.BinarySearchFunc(versions, component.Plugin.Version, func(c *decl.Component, version string) int {
				return CompareVersions(version, c.Plugin.Version)
			})
			if taken {
				return p, fmt.Errorf("both %s and %s answer to the name %s", versions[at].Name, component.Name, name)
			}
			next.byName[name] = slices.Insert(slices.Clone(versions), at, component)
		}
	}
	return next, nil
}

// CompareVersions orders versions as Semantic Versioning does, so 1.10.0 is after 1.9.0 and 2.0.0 after 2.0.0-rc.1.
func CompareVersions(a, b string) int { return semver.Compare("v"+a, "v"+b) }

// Split takes a type as it is written apart. The version is empty unless it is pinned, as in Enrich@1.2.0.
func Split(written string) (name, version string) {
	name, version, _ = strings.Cut(written, "@")
	return name, version
}

// Spelling returns how to write a component that was found by a name: by its present name, and with the pin if there was one.
func Spelling(component *decl.Component, foundBy string) string {
	if _, version := Split(foundBy); version != "" {
		return component.Name + "@" + version
	}
	return component.Name
}

// versions returns the components that answer to a name, or to the last part of a Java class's.
func (p Plugins) versions(name string) []*decl.Component {
	if exact := p.byName[name]; exact != nil {
		return exact
	}
	return p.byName[javaPackage.ReplaceAllString(name, "")]
}

// find returns nil if there is no such component or version.
func (p Plugins) find(written string) *decl.Component {
	name, _ := Split(written)
	for _, component := range p.versions(name) {
		if written == name || written == name+"@"+component.Plugin.Version {
			return component
		}
	}
	return nil
}

// VersionOf returns what pins a step to a component.
func VersionOf(component *decl.Component) string {
	if component.Plugin == nil {
		return BuiltinVersion
	}
	return component.Plugin.Version
}

func versionsOf(components []*decl.Component) (all []string) {
	for _, component := range components {
		all = append(all, component.Plugin.Version)
	}
	return all
}
