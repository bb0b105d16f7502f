package catalog_test

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
)

// TestContract holds every built-in component to what users may expect of any.
func TestContract(t *testing.T) {
	all, err := catalog.New(builtin.Components()...)
	if err != nil {
		t.Fatal(err)
	}
	for _, component := range all.All() {
		t.Run(component.Name, func(t *testing.T) {
			if component.Err != nil {
				t.Fatalf("its tags or methods are wrong: %v", component.Err)
			}
			c := contract{t, all, component, all.Describe(component, catalog.BuiltinHelp())}
			c.help()
			c.names()
			c.defaults()
			c.services()
			c.secrets()
		})
	}
}

type contract struct {
	*testing.T
	catalog   *catalog.Catalog
	component *decl.Component
	described catalog.Description
}

func (c contract) build(values ...decl.Value) (*decl.Instance, []*decl.Problem) {
	return c.component.Build(decl.Config{Properties: values}, func(string) (any, error) { return nil, errors.New("no such service") })
}

func (c contract) help() {
	sentence := func(what, text string) {
		if text == "" {
			c.Errorf("%s has no help; write a doc comment and run `go generate ./internal/catalog`", what)
		} else if first, _, _ := strings.Cut(text, "\n"); !strings.HasSuffix(first, ".") && !strings.HasSuffix(first, ":") {
			c.Errorf("the help of %s does not end as a sentence does: %q", what, first)
		}
	}
	sentence("the component", c.described.Help)
	if !strings.HasPrefix(c.described.Help, c.component.Name+" ") {
		c.Errorf("its help does not start with its name: %q", c.described.Help)
	}
	for _, p := range c.described.Supported() {
		sentence(fmt.Sprintf("property %q", p.Name), p.Help)
	}
	for _, r := range c.described.Routes {
		if !slices.Contains([]string{"success", "failure", "retry", "original"}, r.Name) {
			sentence(fmt.Sprintf("relationship %q", r.Name), r.Help)
		}
	}
}

func (c contract) names() {
	for _, name := range append([]string{c.component.Name, c.component.Name + "_2_6"}, c.component.OlderNames...) {
		if found, err := c.catalog.Find(name); found != c.component {
			c.Errorf("the type %q does not load as it: %v", name, err)
		}
	}
	for _, p := range c.component.Properties {
		for _, name := range append([]string{p.Name}, p.OlderNames...) {
			if c.component.Property(name) != p || name != strings.TrimSpace(name) {
				c.Errorf("the name %q does not lead to property %q", name, p.Name)
			}
		}
	}
	instance, _ := c.build()
	for _, r := range c.component.Relationships {
		for _, name := range append([]string{r.Name}, r.OlderNames...) {
			if found, _ := instance.Relationship(name); found.Name != r.Name {
				c.Errorf("the name %q does not lead to relationship %q", name, r.Name)
			}
		}
		if strings.Contains(strings.ToLower(r.Name), "failure") && r.Role != decl.Failure {
			c.Errorf("relationship %q is not marked as a failure, so it would not reach the error queue", r.Name)
		}
	}
}

// An imported flow writes defaults out, and under older names. That must change nothing.
func (c contract) defaults() {
	errorsOf := func(values ...decl.Value) (found []string) {
		_, problems := c.build(values...)
		for _, p := range problems {
			if !p.Warning {
				found = append(found, p.Error())
			}
		}
		return found
	}
	bare := errorsOf()
	for _, p := range c.component.Properties {
		if !p.HasDefault {
			continue
		}
		if slices.ContainsFunc(bare, func(message string) bool { return strings.HasPrefix(message, fmt.Sprintf("%q is not valid", p.Name)) }) {
			c.Errorf("the default of %q is not valid: %q", p.Name, bare)
		}
		for _, name := range append([]string{p.Name}, p.OlderNames...) {
			if got := errorsOf(decl.Value{Name: name, Text: p.Default}); !reflect.DeepEqual(got, bare) {
				c.Errorf("%q set to its default gives %q, and unset gives %q", name, got, bare)
			}
		}
	}
}

func (c contract) services() {
	for _, p := range c.described.Supported() {
		if p.Type == "service" && p.Required && len(p.When) == 0 && len(p.Services) == 0 {
			c.Errorf("property %q needs a service, and no built-in one fits", p.Name)
		}
	}
}

var secretName = regexp.MustCompile(`(?i)(password|passwd|passphrase|secret|token|api key)$`)

func (c contract) secrets() {
	const secret = "s3cr3t-canary"
	for _, p := range c.component.Properties {
		if secretName.MatchString(p.Name) && !p.Sensitive && p.Type != "service" && p.Unsupported == "" {
			c.Errorf("property %q is not an sdk.Secret", p.Name)
		}
		if !p.Sensitive && !secretName.MatchString(p.Name) {
			continue
		}
		if p.Default != "" {
			c.Errorf("secret %q has a default", p.Name)
		}
		for _, text := range []string{secret, secret + "${", secret + "#{"} {
			instance, problems := c.build(decl.Value{Name: p.Name, Text: text})
			if shown := fmt.Sprintf("%v %+v %#v", problems, instance.Value, instance.Value); strings.Contains(shown, secret) {
				c.Errorf("secret %q shows in: %.300s", p.Name, shown)
			}
		}
	}
}
