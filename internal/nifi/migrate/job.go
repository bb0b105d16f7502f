package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/units"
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
			j.renameRelationship(older, r.Name)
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

// tidy leaves out what is unset, only a default, or inactive, and puts the rest in order.
func (j *job) tidy() {
	var kept, own []nifi.Property
	for _, declared := range j.Declared.Properties {
		p := j.given(declared.Name)
		if p == nil || isDefault(declared, *p) && !j.shown[p.Name] {
			continue
		}
		if unmet := j.unmet(declared.When); unmet != nil {
			if !j.ours[p.Name] && p.Value != "" {
				j.note(p.Name, "left out, since it has no effect unless %s", unmet)
			}
			continue
		}
		kept = append(kept, described(*p, declared))
	}
	for _, p := range j.Properties {
		if j.Declared.Property(p.Name) == nil && (!p.Unset || p.Sensitive && j.Declared.Dynamic != nil) {
			own = append(own, described(p, j.Declared.Dynamic))
		}
	}
	j.Properties = append(kept, own...)
}

func described(p nifi.Property, declared *decl.Property) nifi.Property {
	if declared == nil {
		return p
	}
	p.Sensitive, p.Service = p.Sensitive || declared.Sensitive, p.Service || declared.Type == "service"
	if chosen, err := declared.Choose(p.Value); err == nil {
		p.Value = chosen
	}
	return p
}

// isDefault tells whether Weir does the same without the property.
func isDefault(declared *decl.Property, p nifi.Property) bool {
	switch {
	case p.Value == "" && (p.Sensitive || declared.Sensitive): // blanked, and perhaps needed
		return false
	case p.Value == "":
		return declared.Required || declared.Type != "text" || declared.HasDefault && declared.Default == ""
	}
	return declared.HasDefault && same(declared, p.Value, declared.Default)
}

// same compares two values of a property by what they mean.
func same(declared *decl.Property, a, b string) bool {
	switch declared.Type {
	case "text":
		return a == b
	case "period":
		return a == b || parseAlike(units.ParsePeriod, a, b)
	case "size":
		return a == b || parseAlike(units.ParseSize, a, b)
	}
	return strings.EqualFold(strings.TrimSpace(a), b)
}

func parseAlike[T comparable](parse func(string) (T, error), a, b string) bool {
	first, firstErr := parse(a)
	second, secondErr := parse(b)
	return cmp.Or(firstErr, secondErr) == nil && first == second
}

// unmet returns a condition that cannot hold. One that hangs on a parameter may, once that is changed.
func (j *job) unmet(when []decl.Condition) *decl.Condition {
	for i, condition := range when {
		declared := j.Declared.Property(condition.Property)
		if unmet := j.unmet(declared.When); unmet != nil {
			return unmet
		}
		if p := j.given(declared.Name); p != nil && varies(p.Value) {
			continue
		}
		if !j.is(declared.Name, condition.Values...) {
			return &when[i]
		}
	}
	return nil
}

func varies(text string) bool { return strings.Contains(text, "#{") || strings.Contains(text, "${") }

// refuse reports the properties that Weir does not honour. They stay, so that the step cannot start.
func (j *job) refuse() {
	for _, p := range j.Properties {
		switch declared := j.Declared.Property(p.Name); {
		case declared == nil && j.Declared.Dynamic == nil:
			j.unsupported(p.Name, "Weir's %s has no such property", j.Type)
		case declared == nil || declared.Unsupported == "" || p.Value == "" || j.unmetNow(declared):
		case !strings.EqualFold(j.resolve(p.Value), declared.Default):
			j.unsupported(p.Name, "%s", declared.Unsupported)
		}
	}
}

// unmetNow tells whether a property is inactive with the parameters' present values.
func (j *job) unmetNow(p *decl.Property) bool {
	return slices.ContainsFunc(p.When, func(c decl.Condition) bool {
		return !j.is(c.Property, c.Values...) || j.unmetNow(j.Declared.Property(c.Property))
	})
}

func (j *job) apply(rules []rule) {
	for _, r := range rules {
		r(j)
	}
}

func (j *job) find(name string) *nifi.Property {
	if i := slices.IndexFunc(j.Properties, func(p nifi.Property) bool { return p.Name == name }); i >= 0 {
		return &j.Properties[i]
	}
	return nil
}

// given returns a property that has a value, if only an empty one, or else nil.
func (j *job) given(name string) *nifi.Property {
	if p := j.find(name); p != nil && !p.Unset {
		return p
	}
	return nil
}

// text returns what a property holds as written, or else its default.
func (j *job) text(name string) string {
	if p := j.given(name); p != nil && p.Value != "" {
		return p.Value
	}
	if j.Declared != nil {
		if declared := j.Declared.Property(name); declared != nil && declared.Name == name {
			return declared.Default
		}
	}
	return ""
}

// value is text with its parameters and variables filled in.
func (j *job) value(name string) string { return strings.TrimSpace(j.resolve(j.text(name))) }

func (j *job) resolve(text string) string {
	if j.from.Resolve == nil {
		return text
	}
	return j.from.Resolve(text)
}

// is tells whether a property has one of the values, or any if none is given.
func (j *job) is(name string, values ...string) bool {
	value := j.value(name)
	return value != "" && (len(values) == 0 || slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, value) }))
}

func (j *job) set(name, value string) {
	j.ours[name] = true
	if p := j.find(name); p != nil {
		p.Value, p.Unset = value, false
	} else {
		j.Properties = append(j.Properties, nifi.Property{Name: name, Value: value})
	}
}

func (j *job) remove(name string) {
	j.Properties = slices.DeleteFunc(j.Properties, func(p nifi.Property) bool { return p.Name == name })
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
