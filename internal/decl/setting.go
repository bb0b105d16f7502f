package decl

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/weirflow/weir/internal/lang/expr"
)

// Setting is one property's text on its way into a field.
type Setting struct {
	Name string
	Text string // as written

	property *Property
	build    *build
}

// Property returns the declaration that the setting belongs to.
func (s Setting) Property() *Property { return s.property }

// Template compiles the text as an expression.
func (s Setting) Template() (*expr.Template, error) { return s.build.config.Compile(s.Text) }

// Plain returns the text with its parameters, and its variables if it may have any, filled in.
func (s Setting) Plain() (string, error) {
	// A password that a parameter gives may have "${" in it.
	isPassword := s.property.Sensitive && !strings.Contains(s.Text, "${")
	if s.property.Expression != Environment || isPassword {
		return s.build.config.Substitute(s.Text)
	}
	template, err := s.Template()
	if err != nil {
		return "", err
	}
	return template.Eval(nil)
}

// Conceal marks a value as one that must never be shown.
func (s Setting) Conceal(secret string) { s.build.secrets = append(s.build.secrets, secret) }

// Into parses the setting into what pointer points to.
func (s Setting) Into(pointer any) error {
	if special, ok := s.build.component.bridge.Special(pointer); ok && special.Bind != nil {
		return special.Bind(s)
	}
	field := reflect.ValueOf(pointer).Elem()
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		return s.Into(field.Interface())
	}
	text, err := s.Plain()
	if err != nil {
		return err
	}
	if field.Kind() == reflect.Interface {
		return s.service(text, field)
	}
	return s.property.Parse(text, pointer)
}

func (s Setting) service(name string, field reflect.Value) error {
	if s.build.services == nil {
		return errors.New("there are no services")
	}
	service, err := s.build.services(name)
	if err != nil {
		return err
	}
	if service, err = s.build.reach(name, service, field.Type()); err != nil {
		return err
	}
	value := reflect.ValueOf(service)
	if !value.Type().Implements(field.Type()) {
		return fmt.Errorf("service %q is a %s, which is not a %s", name, reflect.Indirect(value).Type().Name(), field.Type().Name())
	}
	field.Set(value)
	return nil
}
