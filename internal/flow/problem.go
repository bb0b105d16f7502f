package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/suggest"
)

// Problem is a mistake in a flow, or a warning about it.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`           // 0 if no one line is at fault
	Part    string `json:"part,omitempty"` // the path of the step, group or service
	Message string `json:"message"`
	Warning bool   `json:"warning"`
	// ID is that of the part, and Property the one at fault as it was written, if one is.
	ID       string `json:"id,omitempty"`
	Property string `json:"property,omitempty"`
	// Setting is the key at fault, such as workers or limit, and Route the route, if one is.
	Setting string  `json:"-"`
	Route   RouteAt `json:"-"`
	// NeedsHost says that it would be no mistake in a flow that may use the machine.
	NeedsHost bool `json:"needsHost,omitempty"`

	absence   bool   // something is missing, perhaps only because it could not be read
	confined  bool   // it leaves the rest of the flow able to run
	echo      bool   // it follows from a mistake that is reported elsewhere
	excused   bool   // it is a warning only because its part will not run
	parameter string // the one at fault, of the group that is Part
}

func (p Problem) owner() owner { return owner{p.ID, p.parameter} }

// RouteAt is a relationship of a step, and one of its targets as it was written.
type RouteAt struct{ Relationship, To string }

// String gives the problem in the form that editors link to its line.
func (p Problem) String() string {
	place, severity := p.File, "error"
	if p.Line > 0 {
		place += fmt.Sprintf(":%d", p.Line)
	}
	if p.Warning {
		severity = "warning"
	}
	parts := slices.DeleteFunc([]string{place, severity, p.Part, p.Message}, func(s string) bool { return s == "" })
	return strings.Join(parts, ": ")
}

// Problems is all that is wrong with a flow.
type Problems []Problem

// Errors counts the problems that keep the flow from running.
func (all Problems) Errors() (n int) {
	for _, p := range all {
		if !p.Warning {
			n++
		}
	}
	return n
}

func (all Problems) sorted() Problems {
	slices.SortStableFunc(all, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return slices.CompactFunc(all, func(a, b Problem) bool {
		b.Setting, b.Route = a.Setting, a.Route // they would read the same
		return a == b
	})
}

// maxHints bounds the search for nearest names, which is quadratic in a flow that is wrong throughout.
const maxHints = 200

// reporter adds problems about one part of a flow.
type reporter struct {
	problems  *Problems
	part      string
	partID    string
	parameter string
	property  string
	setting   string
	route     RouteAt
	confined  bool
}

// about reports faults that leave no plan.
func (r reporter) about(part, id string) reporter {
	return reporter{problems: r.problems, part: part, partID: id}
}

// only reports mistakes that stop nothing but the part, and those that echo them.
func (r reporter) only(part, id string) reporter {
	return reporter{problems: r.problems, part: part, partID: id, confined: true}
}

func (r reporter) at(property string) reporter {
	r.property = property
	return r
}

func (r reporter) in(setting string) reporter {
	r.setting = setting
	return r
}

func (r reporter) along(relationship, to string) reporter {
	r.route = RouteAt{relationship, to}
	return r
}

func (r reporter) add(p Problem) {
	p.Setting, p.Route, p.parameter = r.setting, r.route, r.parameter
	p.Part, p.ID, p.Property, p.confined = r.part, r.partID, r.property, r.confined
	*r.problems = append(*r.problems, p)
}

func (r reporter) fail(line int, format string, args ...any) {
	r.add(Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (r reporter) lacks(line int, format string, args ...any) {
	r.add(Problem{Line: line, Message: fmt.Sprintf(format, args...), absence: true})
}

func (r reporter) warn(line int, format string, args ...any) {
	r.add(Problem{Line: line, Message: fmt.Sprintf(format, args...), Warning: true})
}

// hint ends a message about an unknown name with the nearest known one, or with all of them if they are few.
func (r reporter) hint(name string, known []string) string {
	if len(*r.problems) > maxHints || len(known) == 0 {
		return ""
	}
	if nearest, ok := suggest.Nearest(name, known); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(known) > 16 {
		return ""
	}
	return "; choose from: " + strings.Join(known, ", ")
}
