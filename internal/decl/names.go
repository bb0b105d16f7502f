package decl

import (
	"errors"
	"fmt"
	"slices"
)

// checkNames finds names that are declared twice, and conditions that could never be settled.
func (c *Component) checkNames() error {
	var problems []error
	var properties, relationships, states []string
	var when []Condition
	for _, p := range c.Properties {
		properties, when = append(append(properties, p.Name), p.OlderNames...), append(when, p.When...)
		if c.dependsOn(p, p, len(c.Properties)) {
			problems = append(problems, fmt.Errorf("%q depends on itself", p.Name))
		}
	}
	for _, r := range c.Relationships {
		relationships, when = append(append(relationships, r.Name), r.OlderNames...), append(when, r.When...)
	}
	for _, s := range c.States {
		states = append(states, s.Name)
	}
	for _, condition := range when {
		p := c.Property(condition.Property)
		unknown := func(value string) bool { return len(p.Values) > 0 && !slices.Contains(p.Values, value) }
		if p == nil || slices.ContainsFunc(condition.Values, unknown) {
			problems = append(problems, fmt.Errorf("the condition that %s names an unknown property or value", condition))
		}
	}
	return errors.Join(append(problems, distinct("property", properties), distinct("relationship", relationships), distinct("state", states))...)
}

func distinct(kind string, names []string) error {
	for i, name := range names {
		if name == "" || slices.Contains(names[:i], name) {
			return fmt.Errorf("%s name %q is empty or used twice", kind, name)
		}
	}
	return nil
}

// dependsOn tells whether p's conditions lead to target within the given number of steps.
func (c *Component) dependsOn(p, target *Property, steps int) bool {
	return steps > 0 && slices.ContainsFunc(p.When, func(condition Condition) bool {
		next := c.Property(condition.Property)
		return next == target || next != nil && c.dependsOn(next, target, steps-1)
	})
}
