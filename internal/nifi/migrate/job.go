package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

// A job is one component on its way. Its Result holds the properties as they stand.
type job struct {
	Result
	component *nifi.Component
	from      Source
	class     string // the simple name
	version   nifi.Version
	cpp       bool // it is MiNiFi C++'s
	// ours are the properties that rules wrote, which need no note if they turn out to have no effect.
	ours map[string]bool
	// shown are written even with their default.
	shown map[string]bool
}

func newJob(c *nifi.Component, from Source) *job {
	j := &job{component: c, from: from, version: versionOf(c, from.Flow), ours: map[string]bool{}, shown: map[string]bool{}}
	j.Properties = slices.Clone(c.Properties)
	return j
}

// versionOf prefers the component's own bundle, since one file may hold several.
func versionOf(c *nifi.Component, flow *nifi.Flow) nifi.Version {
	if v, ok := nifi.ParseVersion(c.Bundle.Version); ok && v.Major > 0 && c.Bundle.Group != ownBundle {
		return v
	}
	switch {
	case flow == nil || c.Bundle.Group == ownBundle:
		return nifi.Version{Major: 2, Minor: 11}
	case flow.Format == nifi.MiNiFiJava || flow.Format == nifi.MiNiFiCpp:
		return nifi.Version{Major: 1, Minor: 28} // the file names none, and this is the last that reads it
	}
	return flow.Version
}

func (j *job) migrate() {
	j.usePresentNames()
	j.apply(families().rules[j.Declared.Name])
	j.apply(families().everywhere)
	if strings.TrimSpace(j.component.Annotation) != "" && j.Type != "UpdateAttribute" {
		j.note("", "its annotation data is left out, since NiFi's %s does not read it", j.class)
	}
	j.tidy()
	j.refuse()
	for _, r := range j.Declared.Relationships {
		for _, older := range r.OlderNames {
			if _, byRule := j.Relationships[older]; !byRule {
				j.renameRelationship(older, r.Name)
			}
		}
	}
}

// keepAsItIs is for a plug-in's component, and for one that Weir lacks.
func (j *job) keepAsItIs() {
	j.listForeignScript()
	j.Properties = slices.DeleteFunc(j.Properties, func(p nifi.Property) bool { return p.Unset })
	if strings.TrimSpace(j.component.Annotation) != "" {
		j.Properties = append(j.Properties, nifi.Property{Name: annotationProperty, Value: j.component.Annotation})
	}
	if j.Declared != nil {
		return
	}
	reason := "Weir has no " + j.class
	switch _, err := j.from.Catalog.Find(j.class); {
	case j.Script != nil:
		reason += ", and runs no " + j.Script.Language
	case err == nil && j.cpp:
		reason = fmt.Sprintf("MiNiFi C++'s %s is not NiFi's component of that name, which Weir has", j.class)
	case err == nil:
		reason = fmt.Sprintf("%s is not Apache's %s, which Weir has", j.component.Class, j.class)
	}
	j.unsupported("", "%s", reason)
}

// annotationProperty keeps the settings of an advanced view that nothing reads.
const annotationProperty = "NiFi Annotation Data"

// usePresentNames also settles a property that the file has under two names, as an upgrade can leave it.
func (j *job) usePresentNames() {
	written := j.Properties
	j.Properties = nil
	for _, p := range written {
		key, declared := p.Name, j.Declared.Property(p.Name)
		if declared == nil {
			j.Properties = append(j.Properties, p)
			continue
		}
		p.Name = declared.Name
		switch other := j.find(p.Name); {
		case other == nil:
			j.Properties = append(j.Properties, p)
		case other.Unset:
			*other = p
		case !p.Unset && p.Value != other.Value:
			if (key == p.Name) != j.version.Before(2, 0) {
				*other = p
			}
			j.note(p.Name, "the file has it under two names, with two values; the one that NiFi %s reads is kept", j.version)
		}
	}
}

func (j *job) apply(rules []rule) {
	for _, r := range rules {
		r(j)
	}
}

func (j *job) renameRelationship(from, to string) {
	if j.Relationships == nil {
		j.Relationships = map[string]string{}
	}
	j.Relationships[from] = to
}

func (j *job) finding(property, format string, args []any) nifi.Finding {
	return nifi.Finding{Type: j.Type, Property: property, Reason: fmt.Sprintf(format, args...)}
}

func (j *job) note(property, format string, args ...any) {
	j.Notes = append(j.Notes, j.finding(property, format, args))
}

func (j *job) need(property, format string, args ...any) {
	j.Needs = append(j.Needs, j.finding(property, format, args))
}

func (j *job) unsupported(property, format string, args ...any) {
	j.Unsupported = append(j.Unsupported, j.finding(property, format, args))
}

// block is unsupported for a fault that compiling the step would not show.
func (j *job) block(property, format string, args ...any) {
	j.unsupported(property, format, args...)
	j.Placeholder = cmp.Or(j.Placeholder, property+": "+fmt.Sprintf(format, args...))
}
