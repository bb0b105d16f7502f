package flow

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/redact"
	"github.com/weirflow/weir/internal/textfile"
	"github.com/weirflow/weir/internal/units"
)

const maxParameterFile = 1 << 20

// parameter is resolved when it is first used, so one that nothing uses needs no value.
type parameter struct {
	*Parameter
	reporter
	state  progress
	value  string
	secret bool
	sealed bool
}

func (s *scope) declareParameters() {
	for i := range s.Parameters {
		p := &parameter{Parameter: &s.Parameters[i], reporter: s.compiler.only(s.path, s.id)}
		p.parameter = p.Name.Value
		if p.secret = p.Env.isSet() || p.File.isSet(); p.Secret.isSet() {
			if s.compiler.failing(func() { p.secret = s.values(p.reporter).flag("secret", p.Secret) }) {
				p.secret = true
			}
		}
		s.values(p.reporter).flag("lifted", p.Lifted)
		if (p.Env.isSet() || p.File.isSet()) && !s.compiler.Host {
			message := fmt.Sprintf("parameter %q reads the machine's environment or files, which this flow may not read without an administrator's grant", p.Name.Value)
			p.add(Problem{Line: p.Name.Line, Message: message, NeedsHost: true})
			p.state = broken
		}
		if p.Env.isSet() && p.File.isSet() {
			p.fail(p.Name.Line, `parameter %q has both "env" and "file"; keep one`, p.Name.Value)
			p.state = broken
		}
		s.parameters[p.Name.Value] = p
		s.compiler.parameters = append(s.compiler.parameters, p)
	}
}

func (c *compiler) checkOverrides() {
	var known []string
	for _, p := range c.parameters {
		known = append(known, p.Name.Value)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Parameters)) {
		if !slices.Contains(known, name) {
			c.fail(0, "-p sets %q, which the flow does not declare under `parameters`%s", name, c.hint(name, known))
		}
	}
}

// overrides returns those that the flow uses, without any value that is, has or is part of a secret.
func (c *compiler) overrides(secrets []string) map[string]*string {
	all := map[string]*string{}
	for _, p := range c.parameters {
		name := p.Name.Value
		value, given := c.Parameters[name]
		if earlier, seen := all[name]; !given || p.state != sound || seen && earlier == nil {
			continue
		}
		overlaps := func(secret string) bool {
			return secret != "" && value != "" && (strings.Contains(value, secret) || strings.Contains(secret, value))
		}
		if all[name] = nil; !p.secret && !slices.ContainsFunc(secrets, overlaps) && !c.makesPassword(name, value) {
			all[name] = &value
		}
	}
	return all
}

// makesPassword tells whether a parameter's value has a password in it, or stands where a URL or an option has one.
func (c *compiler) makesPassword(name, value string) bool {
	var inText *redact.Redactor
	reference := "#{" + name + "}"
	masked := func(p Entry) bool {
		return strings.Count(inText.Text(p.Value), reference) < strings.Count(p.Value, reference)
	}
	for _, s := range c.scopes {
		if slices.ContainsFunc(s.services, func(each *service) bool { return slices.ContainsFunc(each.Properties, masked) }) ||
			slices.ContainsFunc(s.Processors, func(each Processor) bool { return slices.ContainsFunc(each.Properties, masked) }) {
			return true
		}
	}
	return inText.Text(value) != value
}

// use adds the parameters that a text refers to. It reports those that have no value, and tells whether all have one.
func (s *scope) use(r reporter, text Text, used map[string]string) bool {
	complete := true
	for _, name := range expr.Parameters(text.Value) {
		p := s.parameter(name)
		if p == nil {
			r.fail(text.Line, "there is no parameter %q%s", name, r.hint(name, s.parameterNames()))
		} else if s.compiler.need(r, p.owner()); s.compiler.resolve(p) {
			used[name] = p.value
			continue
		} else {
			r.echo(text.Line, "parameter %q has no value", name)
		}
		complete = false
	}
	return complete
}

func (s *scope) parameter(name string) *parameter {
	for ; s != nil; s = s.parent {
		if p := s.parameters[name]; p != nil {
			return p
		}
	}
	return nil
}

func (s *scope) parameterNames() (names []string) {
	for ; s != nil; s = s.parent {
		for _, p := range s.Parameters {
			names = append(names, p.Name.Value)
		}
	}
	return names
}

func (c *compiler) resolve(p *parameter) bool {
	if p.state != untouched {
		return p.state == sound
	}
	var err error
	if p.value, err = c.valueOf(p); err != nil {
		p.fail(p.Name.Line, "parameter %q has no value: %v", p.Name.Value, err)
		p.state = broken
		return false
	}
	if p.secret {
		c.plan.Secrets = append(c.plan.Secrets, p.value)
	}
	p.state = sound
	return true
}

func (c *compiler) valueOf(p *parameter) (string, error) {
	if value, given := c.Parameters[p.Name.Value]; given {
		return value, nil
	}
	missing := fmt.Errorf("give one with -p %s", exampleFlag(p.Name.Value))
	if c.Supply != nil {
		missing = errors.New("give it one, or bind a parameter context that has it")
	}
	switch {
	case p.Env.isSet():
		if value, set := os.LookupEnv(p.Env.Value); set {
			return value, nil
		}
		if value, held := c.held[p.Name.Value]; held {
			return value, nil
		}
		missing = fmt.Errorf("set the environment variable %s, or %w", p.Env.Value, missing)
	case p.File.isSet():
		value, err := c.readParameterFile(p.File.Value)
		if !errors.Is(err, os.ErrNotExist) {
			return value, err
		}
		missing = err
	}
	if c.Supply != nil {
		if supplied, ok := c.Supply(p.partID, p.Name.Value); ok {
			p.sealed, p.secret = supplied.Sealed, p.secret || supplied.Sealed
			return supplied.Value, nil
		}
	}
	if p.Value == nil {
		return "", missing
	}
	return p.Value.Value, nil
}

var plainWord = regexp.MustCompile(`^[\pL\pN._-]+$`)

// exampleFlag is what -p takes for a parameter, unless a shell would split the name or VALUE be masked as a password.
func exampleFlag(name string) string {
	if example := name + "=VALUE"; plainWord.MatchString(name) && redact.New(nil).Text(example) == example {
		return example
	}
	return "NAME=VALUE"
}

func (c *compiler) readParameterFile(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Folder, path)
	}
	data, err := textfile.Read(path, maxParameterFile)
	if err != nil {
		return "", err
	}
	if len(data) > maxParameterFile {
		return "", fmt.Errorf("%s is larger than the limit of %s", path, units.Size(maxParameterFile))
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.TrimRight(text, "\n"), nil
}
