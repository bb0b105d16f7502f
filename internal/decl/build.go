package decl

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/internal/redact"
)

// Instance is a configured component that has done no I/O yet.
type Instance struct {
	Value         any // a pointer to the component's struct, or a *Foreign
	Hooks         Hooks
	Traits        Traits
	Relationships []Relationship // with those that its settings add
	Secrets       []string
}

// Relationship returns the relationship with the given present or older name.
func (in *Instance) Relationship(name string) (Relationship, bool) {
	if i := in.find(name); i >= 0 {
		return in.Relationships[i], true
	}
	return Relationship{}, false
}

// activate adds a relationship that the settings name, or puts a declared one of that name in use.
func (in *Instance) activate(name string) {
	if i := in.find(name); i >= 0 {
		in.Relationships[i].Inactive = false
	} else {
		in.Relationships = append(in.Relationships, Relationship{Name: name, Role: Data})
	}
}

func (in *Instance) find(name string) int {
	return slices.IndexFunc(in.Relationships, func(r Relationship) bool {
		return r.Name == name || slices.Contains(r.OlderNames, name)
	})
}

type build struct {
	component *Component
	config    Config
	services  Services
	value     reflect.Value
	written   map[*Property]Value
	secrets   []string
	problems  []*Problem

	writesAbroad bool // it uses a record writer of another process
	usesOthers   bool // it uses a service that is not one of records
}

// Build parses and validates a config, and reports every problem. The instance is never nil, so that its
// relationships can be checked too, but it must not run unless Invalid(problems) is nil.
func (c *Component) Build(config Config, services Services) (*Instance, []*Problem) {
	if c.Err != nil {
		return &Instance{}, []*Problem{{Message: c.Err.Error()}}
	}
	if c.Plugin != nil {
		return c.Plugin.Remote.Build(c, config, services)
	}
	pointer := reflect.New(c.Type)
	b := &build{component: c, config: config, services: services, value: pointer.Elem(), written: map[*Property]Value{}}
	b.sort()
	for _, p := range c.Properties {
		b.bind(p)
	}
	in := &Instance{Value: pointer.Interface(), Hooks: c.bridge.Hooks(pointer.Interface())}
	for _, r := range c.Relationships {
		b.special(r.Field).Route(r.Name)
		r.Inactive = b.unmet(r.When) != nil
		in.Relationships = append(in.Relationships, r)
	}
	for _, s := range c.States {
		b.special(s.Field).Store(s, in.Value)
	}
	b.consult(in)
	b.allowDrafts(in)

	in.Secrets = b.secrets
	redactor := redact.New(b.secrets)
	for _, problem := range b.problems {
		problem.Message = redactor.Text(problem.Message)
	}
	return in, b.problems
}

// Invalid joins the problems that are more than warnings.
func Invalid(problems []*Problem) error {
	var all []error
	for _, p := range problems {
		if !p.Warning {
			all = append(all, p)
		}
	}
	return errors.Join(all...)
}

// sort matches what was written with what is declared.
func (b *build) sort() {
	c := b.component
	for _, v := range b.config.Properties {
		p := c.Property(v.Name)
		earlier, twice := b.written[p]
		switch {
		case twice:
			b.problem(v.Name, "is the same property as %q; keep one", earlier.Name)
		case p != nil:
			b.written[p] = v
		case c.Dynamic != nil:
			b.set(c.Dynamic, v)
		default:
			b.problem(v.Name, "is not a property of %s%s", c.Name, c.Hint(v.Name))
		}
	}
}

// Hint ends a message about a property that c lacks with the nearest name, if one is near.
func (c *Component) Hint(name string) string {
	if p := c.nearest(name); p != nil {
		return fmt.Sprintf("; did you mean %q?", p.Name)
	}
	return ""
}

// nearest returns the property that a name is probably a misspelling of, or nil.
func (c *Component) nearest(name string) *Property {
	var known []string
	for _, p := range c.Properties {
		known = append(append(known, p.Name), p.OlderNames...)
	}
	if nearest, ok := suggest.Nearest(name, known); ok {
		return c.Property(nearest)
	}
	return nil
}

func (b *build) bind(p *Property) {
	v, written := b.written[p]
	if written && b.blank(p, v.Text) && (p.Required || p.Type != "text") {
		written = false
	}
	isDefault := !written || strings.EqualFold(b.effective(p), p.Default)
	if unmet := b.unmet(p.When); unmet != nil {
		if !isDefault {
			b.problems = append(b.problems, &Problem{Property: v.Name, Message: fmt.Sprintf("has no effect unless %s", unmet), Warning: true})
		}
		written = false
	} else if !written && p.Required {
		b.problem(b.spelling(p.Name), "is required%s", b.misspeltAs(p))
	}
	switch {
	case p.Unsupported != "":
		if written && !isDefault {
			b.problem(v.Name, "is not supported: %s", p.Unsupported)
		}
	case written:
		b.set(p, v)
	case p.Default != "":
		b.set(p, Value{p.Name, p.Default})
	}
}

// misspeltAs points at a user-named property that was probably meant to be p.
func (b *build) misspeltAs(p *Property) string {
	for _, v := range b.config.Properties {
		if _, near := suggest.Nearest(v.Name, []string{p.Name}); near && b.component.Dynamic != nil && b.component.Property(v.Name) == nil {
			return fmt.Sprintf("; is %q a misspelling of it?", v.Name)
		}
	}
	return ""
}

func (b *build) blank(p *Property, text string) bool {
	if p.Expression == Attributes {
		text, err := b.config.Substitute(text)
		return err == nil && text == ""
	}
	text, err := Setting{Text: text, property: p, build: b}.Plain()
	return err == nil && text == ""
}

func (b *build) set(p *Property, v Value) {
	setting := Setting{Name: v.Name, Text: v.Text, property: p, build: b}
	if err := setting.Into(b.value.FieldByIndex(p.Field.index).Addr().Interface()); err != nil {
		if p.Sensitive {
			setting.Conceal(v.Text)
		}
		b.problem(v.Name, "is not valid: %v", err)
	}
}

// effective returns the text that a property has, written or by default.
func (b *build) effective(p *Property) string {
	v, written := b.written[p]
	if !written || b.blank(p, v.Text) {
		return p.Default
	}
	text, err := Setting{Text: v.Text, property: p, build: b}.Plain()
	if err != nil {
		return v.Text
	}
	return strings.TrimSpace(text)
}

// unmet returns the first condition that does not hold, following those of the properties it names.
func (b *build) unmet(when []Condition) *Condition {
	for i, condition := range when {
		p := b.component.Property(condition.Property)
		if unmet := b.unmet(p.When); unmet != nil {
			return unmet
		}
		text := b.effective(p)
		matches := slices.ContainsFunc(condition.Values, func(value string) bool { return strings.EqualFold(value, text) })
		if text == "" || len(condition.Values) > 0 && !matches {
			return &when[i]
		}
	}
	return nil
}

// consult asks the component's own methods, which may count on every property being in place.
func (b *build) consult(in *Instance) {
	defer func() {
		if p := recover(); p != nil {
			b.problem("", "%s panicked while checking its settings: %v", b.component.Name, p)
		}
	}()
	b.confine(in)
	sound := Invalid(b.problems) == nil
	if sound && in.Hooks.Validate != nil {
		b.report(in.Hooks.Validate())
	}
	if in.Hooks.Routes != nil {
		for _, name := range in.Hooks.Routes() {
			in.activate(name)
		}
	}
	if sound && in.Hooks.Traits != nil {
		in.Traits = in.Hooks.Traits()
	}
}

func (b *build) report(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			b.report(each)
		}
	} else if p, ok := errors.AsType[*Problem](err); ok {
		b.problems = append(b.problems, &Problem{Property: b.spelling(p.Property), Message: p.Message, Warning: p.Warning})
	} else if err != nil {
		b.problem("", "%v", err)
	}
}

// spelling returns the name under which the user wrote a property.
func (b *build) spelling(name string) string {
	if v, ok := b.written[b.component.Property(name)]; ok {
		return v.Name
	}
	return name
}

func (b *build) special(f Field) Special {
	special, _ := b.component.bridge.Special(b.value.FieldByIndex(f.index).Addr().Interface())
	return special
}

func (b *build) problem(property, format string, args ...any) {
	b.problems = append(b.problems, &Problem{Property: property, Message: fmt.Sprintf(format, args...)})
}
