package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/units"
)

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
