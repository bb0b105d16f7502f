package expr

import (
	"fmt"
	"slices"
	"strings"
)

// UnknownParameterError reports a reference to a parameter that is not defined.
type UnknownParameterError struct{ Name string }

func (e *UnknownParameterError) Error() string { return fmt.Sprintf("unknown parameter %q", e.Name) }

// Substitute replaces each #{name} or #{'a name'} with the parameter's value, and
// ##{name} with #{name}. It leaves ${...} alone unless insideExpressions is set,
// which is for properties that are not compiled as templates.
func Substitute(text string, insideExpressions bool, parameter func(name string) (string, bool)) (string, error) {
	if !strings.Contains(text, "#{") {
		return text, nil
	}
	var skipped []span
	if !insideExpressions {
		skipped = findSpans(text, false)
	}
	var out strings.Builder
	end := 0
	for _, s := range append(skipped, span{len(text), len(text)}) {
		if err := substitute(&out, text[end:s.start], parameter); err != nil {
			return "", err
		}
		out.WriteString(text[s.start:s.end])
		end = s.end
	}
	return out.String(), nil
}

// Parameters returns the parameters that text refers to, in expressions or not, once each and in order.
func Parameters(text string) []string {
	var names []string
	_, _ = Substitute(text, true, func(name string) (string, bool) { // Every name is known, so it cannot fail.
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		return "", true
	})
	return names
}

func substitute(out *strings.Builder, text string, parameter func(string) (string, bool)) error {
	for {
		before, after, opened := strings.Cut(text, "#{")
		inside, rest, closed := strings.Cut(after, "}")
		if !opened || !closed {
			out.WriteString(text)
			return nil
		}
		plain := strings.TrimRight(before, "#")
		hashes := len(before) - len(plain) + 1
		out.WriteString(plain)
		out.WriteString(strings.Repeat("#", hashes/2))
		name := unquoteParameter(inside)
		switch {
		case hashes%2 == 0:
			out.WriteString("{" + inside + "}")
		case strings.Contains(name, "'"):
			out.WriteString("#{")
			rest = after
		default:
			value, err := parameterValue(name, parameter)
			if err != nil {
				return err
			}
			out.WriteString(value)
		}
		text = rest
	}
}

func unquoteParameter(name string) string {
	if last := len(name) - 1; last > 0 && name[0] == name[last] && (name[0] == '\'' || name[0] == '"') {
		return name[1:last]
	}
	return name
}

func parameterValue(name string, parameter func(string) (string, bool)) (string, error) {
	if parameter != nil {
		if value, ok := parameter(name); ok {
			return value, nil
		}
	}
	return "", &UnknownParameterError{Name: name}
}
