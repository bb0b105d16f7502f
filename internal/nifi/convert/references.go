package convert

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/nifi"
)

var (
	// reference is a parameter's, if it has an odd number of hashes.
	reference = regexp.MustCompile(`(#+)\{('[^'}]*'|[^'}]*)\}`)
	// bareExpression reads one name and does nothing with it.
	bareExpression = regexp.MustCompile(`\$\{[\pL\pN_.-]+\}`)
	needsNoQuotes  = regexp.MustCompile(`^[\w.-]+$`)
)

// knowsParameters tells whether #{name} meant anything to the NiFi that wrote a flow.
func knowsParameters(f *nifi.Flow) bool {
	return !f.Version.Before(1, 10) || len(f.Contexts) > 0 || f.Format == nifi.MiNiFiCpp || f.Format == nifi.Definition && f.Version == nifi.Version{}
}

// literal escapes all in a text that would be read as a parameter.
func literal(text string) string { return reference.ReplaceAllString(text, "$1$1{$2}") }

// literalAroundExpressions leaves those within ${...}, which are in quotes, where nothing is escaped.
func literalAroundExpressions(text string) string {
	count, outside := 0, map[string]bool{}
	numbered := reference.ReplaceAllStringFunc(text, func(string) string {
		count++
		return "#{" + strconv.Itoa(count) + "}"
	})
	_, _ = expr.Substitute(numbered, false, func(number string) (string, bool) { // every name is known, so it cannot fail
		outside[number] = true
		return "", true
	})
	count = 0
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		if count++; outside[strconv.Itoa(count)] {
			return literal(found)
		}
		return found
	})
}

func soleReference(text string) (name string, is bool) {
	if parts := reference.FindStringSubmatch(text); parts != nil && parts[0] == text && parts[1] == "#" {
		return expr.Parameters(text)[0], true
	}
	return "", false
}

// definesAll tells a secret that is made of parameters from a password that only looks so.
func (c *converter) definesAll(g *group, text string) bool {
	_, sole := soleReference(text)
	return sole || !slices.ContainsFunc(expr.Parameters(text), func(name string) bool { return c.lookup(g, name) == nil })
}

func referenceTo(name string) string {
	if needsNoQuotes.MatchString(name) {
		return "#{" + name + "}"
	}
	return "#{'" + name + "'}"
}

// renamed rewrites the references to parameters whose names have changed.
func renamed(text string, newName func(old string) string) string {
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		names := expr.Parameters(found)
		if len(names) != 1 || newName(names[0]) == names[0] {
			return found
		}
		return found[:strings.Index(found, "#{")] + referenceTo(newName(names[0]))
	})
}

// resolver fills in a group's parameters and variables, as far as the file gives them and they are not secret.
func (c *converter) resolver(g *group) func(string) string {
	return func(text string) string {
		if c.hasParameters {
			text, _ = expr.Substitute(text, true, func(name string) (string, bool) { // every name is known, so it cannot fail
				if p := c.lookup(g, name); p != nil && !p.Sensitive && p.known() {
					return p.Value, true
				}
				return referenceTo(name), true
			})
		}
		return bareExpression.ReplaceAllStringFunc(text, func(found string) string {
			if value, known := g.variables[found[2:len(found)-1]]; known {
				return value
			}
			return found
		})
	}
}
