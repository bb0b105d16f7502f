package jolt

import (
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/sdk/record"
)

// call is one way for a modify to get a value: a function of its arguments, or without one the first argument.
type call struct {
	function function
	// arguments is nil where the function takes the key's own value, as in "=trim".
	arguments []argument
	cleans    bool // the function also changes the value that it is given
}

// argument is a constant, a lookup, or nothing.
type argument struct {
	constant record.Value
	lookup   *lookup
	absent   bool
}

func compileCall(spec source) call {
	if !isText(spec.value) {
		return call{arguments: []argument{{constant: spec.value}}}
	}
	text, isCall := strings.CutPrefix(spec.value.Text(), "=")
	if !isCall {
		return call{arguments: []argument{spec.parseArgument(text, record.String)}}
	}
	name, list, hasArguments := strings.Cut(text, "(")
	c := call{function: functions[name], cleans: name == "squashNulls" || name == "recursivelySquashNulls"}
	if hasArguments {
		list, closed := strings.CutSuffix(java.Trim(list), ")")
		if !closed {
			spec.fail("%s must end with the ) that closes its arguments", java.Excerpt(spec.value.Text()))
		}
		for _, text := range splitArguments(list) {
			c.arguments = append(c.arguments, spec.parseArgument(java.Trim(text), parseConstant))
		}
	}
	if c.function == nil {
		spec.warnOfUnknown(name, hasArguments)
	}
	return c
}

func (p *place) warnOfUnknown(name string, hasArguments bool) {
	effect, advice := "nothing", ""
	if hasArguments {
		effect = "its first argument"
	}
	if nearest, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(functions))); ok {
		advice = "; did you mean " + nearest + "?"
	}
	p.warn("there is no function %s, so this gives %s%s", java.Excerpt(name), effect, advice)
}

// splitArguments cuts at the commas that are neither in quotes nor in brackets.
func splitArguments(list string) (arguments []string) {
	start, depth, quoted := 0, 0, false
	for i, c := range []byte(list) {
		switch {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth = max(depth-1, 0)
		case c == ',' && depth == 0:
			arguments, start = append(arguments, list[start:i]), i+1
		}
	}
	return append(arguments, list[start:])
}

func (p *place) parseArgument(text string, constant func(string) record.Value) argument {
	switch {
	case strings.HasPrefix(text, "^"):
		p.warn("%s gives nothing, since a spec has no context to look in; use ${...}", java.Excerpt(text))
		return argument{absent: true}
	case strings.HasPrefix(text, "@"):
		path := p.parsePath(text)
		last := path[len(path)-1]
		if last.kind != byLookup || last.inList {
			p.fail("%s must be one lookup, such as @(1,name.first)", java.Excerpt(text))
		}
		return argument{lookup: last.lookup}
	case strings.HasPrefix(text, "=") && strings.HasSuffix(text, ")"):
		p.warn("%s is plain text, since calls do not nest; give it a key of its own", java.Excerpt(text))
	}
	return argument{constant: constant(text)}
}

func parseConstant(text string) record.Value {
	if inside, quoted := within(text, "''"); quoted {
		return record.String(inside)
	}
	if text == "" {
		return null
	}
	if v, ok := toBoolean(record.String(text)); ok {
		return v
	}
	if v, ok := toNumber(record.String(text)); ok {
		return v
	}
	return record.String(text)
}

// choose returns the value of the first call that gives one. The top level is the key that it is for.
func (m *machine) choose(calls []call, present bool) (record.Value, bool) {
	for i := range calls {
		m.sawDraft = false
		if v, ok := m.evaluate(&calls[i], present); ok {
			m.keep(v)
			if calls[i].cleans {
				m.replaceArgument(&calls[i], v)
			}
			return v, true
		}
	}
	return null, false
}

func (m *machine) evaluate(c *call, present bool) (record.Value, bool) {
	m.spend(1 + len(c.arguments))
	if c.function == nil {
		if len(c.arguments) == 0 {
			return null, false
		}
		return m.argument(&c.arguments[0])
	}
	m.arguments = m.arguments[:0]
	if c.arguments == nil && present {
		m.arguments = append(m.arguments, m.top().value)
	}
	for i := range c.arguments {
		// Among several arguments, one that is absent keeps its place as null.
		if v, ok := m.argument(&c.arguments[i]); ok || len(c.arguments) > 1 {
			m.arguments = append(m.arguments, v)
		}
	}
	for _, v := range m.arguments {
		const bytesPerStep = 64
		m.spend(len(v.Text()) / bytesPerStep)
	}
	return c.function(m, m.arguments)
}

func (m *machine) argument(a *argument) (record.Value, bool) {
	if a.lookup == nil {
		return a.constant, !a.absent
	}
	v, result := m.read(a.lookup)
	m.noteDraft(v)
	return v, result == found
}

// replaceArgument stores what a function has cleaned, if that is the key's own value or one beside it. Jolt changes it
// in place, and specs rely on that to clean in a modify that would otherwise leave the value alone.
func (m *machine) replaceArgument(c *call, cleaned record.Value) {
	parent, position := len(m.levels)-2, -1
	var l *lookup
	if len(c.arguments) == 1 {
		l = c.arguments[0].lookup
	}
	switch {
	case c.arguments == nil, l != nil && l.up == 0 && len(l.path) == 0:
		position = m.top().position
	case l != nil && l.up == 1 && len(l.path) == 1:
		at, _ := m.resolve(&l.path[0])
		if position = at.index; position == inObject {
			position = m.find(m.levels[parent].value, at.key, 0)
		}
	}
	if position >= 0 {
		m.set(parent, position, "", cleaned)
	}
}
