package attributes

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/kit/ruleset"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

const matchedRuleAttribute = "UpdateAttribute.matchedRule"

// An action sets an attribute.
type action struct {
	attribute string
	value     sdk.Expr[string]
}

// A rule adds actions for the FlowFiles that meet all its conditions.
type rule struct {
	label      string
	name       sdk.Expr[string]
	conditions []sdk.Expr[string]
	actions    []action
	delete     sdk.Expr[string]
	pattern    *java.Regex // of delete, if that is constant
}

// sortProperties tells the rules' parts from the attributes that are always set.
func (p *UpdateAttribute) sortProperties() error {
	var problems []error
	p.always, p.rules = nil, nil
	byLabel := map[string]*rule{}
	for _, update := range p.Updates {
		key, isPart := ruleset.Parse(update.Name)
		switch {
		case isPart && p.Policy != "":
			r := byLabel[key.Label]
			if r == nil {
				r = &rule{label: key.Label}
				byLabel[key.Label], p.rules = r, append(p.rules, r)
			}
			problems = append(problems, r.add(key, update.Value))
			continue
		case isPart:
			problems = append(problems, sdk.Warning(update.Name, "sets an attribute of that name; to make it part of a rule, set %q", ruleset.Policy))
		case p.Policy != "" && ruleset.Resembles(update.Name):
			problems = append(problems, sdk.Invalid(update.Name,
				`is no part of a rule; after "Rule NAME, " comes when, when 2, set ATTRIBUTE, delete, name or about`))
		}
		p.always, problems = append(p.always, action{update.Name, update.Value}), append(problems, checkAttribute(update.Name, update.Name))
	}
	if p.Policy != "" && len(p.rules) == 0 {
		problems = append(problems, sdk.Warning(ruleset.Policy, "has no effect, since there are no rules"))
	}
	return errors.Join(problems...)
}

func checkAttribute(property, attribute string) error {
	if attribute == "uuid" {
		return sdk.Warning(property, "has no effect, since a FlowFile's uuid cannot be changed")
	} else if strings.TrimSpace(attribute) == "" {
		return sdk.Invalid(property, "is not a name for an attribute")
	}
	return nil
}

func (r *rule) add(key ruleset.Key, value sdk.Expr[string]) error {
	switch key.Part {
	case ruleset.When:
		if r.conditions = append(r.conditions, value); !value.IsCondition() {
			return sdk.Invalid(key.String(), notACondition)
		}
	case ruleset.Set:
		r.actions = append(r.actions, action{key.Detail, value})
		return checkAttribute(key.String(), key.Detail)
	case ruleset.Delete:
		r.delete = value
		if text, constant := value.Constant(); constant {
			r.pattern = new(java.Regex)
			if err := r.pattern.UnmarshalText([]byte(text)); err != nil {
				return sdk.Invalid(key.String(), "is not valid: %v", err)
			}
		}
	case ruleset.Name:
		r.name = value
	case ruleset.About:
	}
	return nil
}

func (p *UpdateAttribute) matching(scope sdk.Attributes) (matched []*rule, err error) {
rules:
	for _, r := range p.rules {
		for _, condition := range r.conditions {
			if result, err := condition.Eval(scope); err != nil {
				return nil, err
			} else if result != "true" {
				continue rules
			}
		}
		matched = append(matched, r)
	}
	return matched, nil
}

// actionsOf lays the rules' actions over the processor's own. One that is overridden is never evaluated.
func (p *UpdateAttribute) actionsOf(matched []*rule) []action {
	if len(matched) == 0 {
		return p.always
	}
	actions := slices.Clone(p.always)
	for _, r := range matched {
		for _, a := range r.actions {
			if i := slices.IndexFunc(actions, func(earlier action) bool { return earlier.attribute == a.attribute }); i >= 0 {
				actions[i] = a
			} else {
				actions = append(actions, a)
			}
		}
	}
	return actions
}

// deletion returns the pattern of the last rule that has one, or else the processor's own.
func (p *UpdateAttribute) deletion(f *sdk.File, matched []*rule) (pattern java.Regex, set bool, err error) {
	for _, r := range slices.Backward(matched) {
		if r.pattern != nil {
			return *r.pattern, true, nil
		} else if r.delete.IsSet() {
			pattern, err = r.deletion(f)
			return pattern, true, err
		}
	}
	pattern, err = p.Delete.Eval(f)
	return pattern, p.Delete.IsSet(), err
}

func (r *rule) deletion(f *sdk.File) (java.Regex, error) {
	var pattern java.Regex
	text, err := r.delete.Eval(f)
	if err == nil {
		err = pattern.UnmarshalText([]byte(text))
	}
	if err != nil {
		return pattern, fmt.Errorf("find the attributes that the rule %s deletes: %w", r.label, err)
	}
	return pattern, nil
}

func (r *rule) shownName(scope sdk.Attributes) (string, error) {
	if r.name.IsSet() {
		return r.name.Eval(scope)
	}
	return r.label, nil
}
