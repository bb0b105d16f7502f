package migrate

import (
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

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
