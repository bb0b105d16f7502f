package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/plan"
)

// echo tells why a part cannot run although the mistake is reported elsewhere. Only a tolerant compilation shows it.
func (r reporter) echo(line int, format string, args ...any) {
	r.add(Problem{Line: line, Message: fmt.Sprintf(format, args...), echo: true})
}

// failing runs a check, and tells whether it found an error.
func (c *compiler) failing(check func()) bool {
	before := len(*c.problems)
	check()
	return (*c.problems)[before:].Errors() > 0
}

// echoGroup reports a mistake in the settings of a group around a step, if they bear on it.
func (s *step) echoGroup() {
	g := s.scope
	if g.unsettled || g.intakeUnsettled && s.Role == plan.InputPort || g.releaseUnsettled && s.Role == plan.OutputPort {
		s.echo(s.name.Line, "the settings of a group around it are not valid")
	}
}

// useVariables tells whether a text is clear of the variables that have no value. An expression can put a name together,
// so any mention counts.
func (s *scope) useVariables(r reporter, text Text) bool {
	at := slices.IndexFunc(s.brokenVariables, func(name string) bool { return strings.Contains(text.Value, name) })
	if at < 0 || !s.compiler.Tolerant || !strings.Contains(text.Value, "${") {
		return true
	}
	r.fail(text.Line, "variable %q is not valid", s.brokenVariables[at])
	return false
}

// runnable tells whether the problems leave a plan.
func (c *compiler) runnable() bool {
	return !slices.ContainsFunc(*c.problems, func(p Problem) bool { return !p.Warning && (!c.Tolerant || !p.confined) })
}

// setAside disables each step that has an error, and gives it the first as the reason.
func (c *compiler) setAside() {
	reasons := map[string]string{}
	for _, p := range slices.Backward(*c.problems) {
		if !p.Warning || p.excused {
			reasons[p.ID] = p.Message
		}
	}
	for i := range c.plan.Steps {
		if s := &c.plan.Steps[i]; reasons[s.ID] != "" {
			s.Invalid, s.Disabled = reasons[s.ID], true
		}
	}
}
