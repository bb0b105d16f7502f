package decl

import (
	"os"

	"github.com/weirflow/weir/internal/lang/expr"
)

// Config is a component's settings as the user wrote them, with what they may refer to. It is plain data.
type Config struct {
	Properties []Value
	Parameters map[string]string
	Variables  map[string]string
	// Environment lets expressions read the process's environment.
	Environment bool
}

// Value is one property as written.
type Value struct{ Name, Text string }

// Services finds the built service that a property names.
type Services func(name string) (any, error)

// Compile compiles a text with expressions against the config's parameters and variables.
func (c *Config) Compile(text string) (*expr.Template, error) {
	text, err := expr.Substitute(text, false, c.parameter)
	if err != nil {
		return nil, err
	}
	return expr.Compile(text, expr.Options{Parameter: c.parameter, Fallback: c.variable})
}

// Substitute replaces the parameters in a text that has no expressions.
func (c *Config) Substitute(text string) (string, error) {
	return expr.Substitute(text, true, c.parameter)
}

func (c *Config) parameter(name string) (string, bool) {
	value, ok := c.Parameters[name]
	return value, ok
}

func (c *Config) variable(name string) (string, bool) {
	value, ok := c.Variables[name]
	if !ok && c.Environment {
		return os.LookupEnv(name)
	}
	return value, ok
}
