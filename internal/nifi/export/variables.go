package export

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/expr"
)

var (
	// subject finds the name with which an expression starts, with the dollars before it and the mark after it.
	subject = regexp.MustCompile(`(\$+)\{\s*(?:'([^']*)'|"([^"]*)"|([^\s'"${}():,#]+))\s*([:}])`)
	// computedName finds the expressions that choose a name as they run.
	computedName = regexp.MustCompile(`\$\{\s*(['"][^'"]*)?\$\{|(any|all)Attributes?\s*\(|evaluateELString`)
)

// replaceSubjects calls replace with the name that starts each expression, its text up to there, and the ":" or "}"
// that follows. It keeps one for which replace returns "".
func replaceSubjects(value string, replace func(name, head, next string) string) string {
	return subject.ReplaceAllStringFunc(value, func(match string) string {
		m := subject.FindStringSubmatch(match)
		escapes := len(m[1]) - 1
		if escapes%2 == 1 {
			return match
		}
		switch replaced := replace(m[2]+m[3]+m[4], match[escapes:len(match)-1], m[5]); {
		case replaced == "":
			return match
		case m[5] == "}": // before a bare name, and only there, two dollars stand for one
			return strings.Repeat("${literal('$')}", escapes/2) + replaced
		default:
			return match[:escapes] + replaced
		}
	})
}

// variable returns the nearest one with a name, and its group.
func (s *scope) variable(name string) (string, *scope) {
	for ; s != nil; s = s.parent {
		if value, has := s.variables[name]; has {
			return value, s
		}
	}
	return "", nil
}

// withVariables fills in the variables that stand alone in a text.
func (s *scope) withVariables(written string) string {
	return replaceSubjects(written, func(name, _, next string) string {
		if value, owner := s.variable(name); owner != nil && next == "}" {
			return value
		}
		return ""
	})
}

// replaceVariables makes a parameter of each variable that a property reads, since NiFi 2 has none. Where there is a
// FlowFile, its attribute still comes first.
func (c *component) replaceVariables(p *setting) {
	if p.scope == decl.NoExpression {
		return
	}
	c.reportHiddenVariables(p)
	p.value = replaceSubjects(p.value, func(name, head, next string) string {
		written, owner := c.variable(name)
		if owner == nil {
			return ""
		}
		if p.sensitive && next == "}" && oneParameter.MatchString(written) {
			return written
		}
		var value *string
		if resolved, known := owner.resolve(written); known {
			value = &resolved
		}
		reference := owner.makeParameter("var."+name, "the variable "+name, value, false)
		switch {
		case p.scope == decl.Attributes:
			return head + ":replaceNull(${" + reference + "})" + next
		case next == "}" && p.value == head+next && value != nil && !strings.Contains(*value, "${"):
			return reference
		}
		return "${" + reference + next
	})
}

func (c *component) reportHiddenVariables(p *setting) {
	for _, name := range expr.Parameters(p.value) {
		value, _ := c.valueOf(name)
		if slices.ContainsFunc(subject.FindAllStringSubmatch(value, -1), func(m []string) bool {
			_, owner := c.variable(m[2] + m[3] + m[4])
			return owner != nil
		}) {
			c.lacks(p.name, "parameter "+name+" reads a variable, and NiFi 2 has none", "the variable's value in that parameter")
		}
	}
	for s := c.scope; s != nil && computedName.MatchString(p.value); s = s.parent {
		if len(s.variables) > 0 {
			c.note(c.finding(p.name, "it works out a name as it runs, which in NiFi 2 cannot be that of a variable"))
			return
		}
	}
}
