package scalar

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

func patternFunctions() map[string]function {
	return map[string]function{"LIKE": matching(false, ""), "ILIKE": matching(false, "i"), "SIMILAR TO": matching(true, "")}
}

func matching(similar bool, flags string) function {
	return function{least: 2, most: 3, prepare: func(_ *sqlselect.Expr, operands []Operand) (body, error) {
		matcher, err := compiledFrom(operands, func(args []value) (func(string) bool, error) {
			return compilePattern(args, similar, flags)
		})
		return func(args []value) (value, error) {
			matches, err := matcher(args)
			if err != nil {
				return null, err
			}
			text, err := toText(args[0])
			return record.Bool(matches(text)), err
		}, err
	}}
}

// compilePattern takes a pattern and perhaps its escape character. A match takes time in step with the text.
func compilePattern(args []value, similar bool, flags string) (func(string) bool, error) {
	pattern, err := toText(args[0])
	if err != nil {
		return nil, err
	}
	escape := rune(-1)
	if len(args) == 2 {
		runes := []rune(args[1].Text())
		if len(runes) != 1 {
			return nil, errors.New("ESCAPE must be one character")
		}
		escape = runes[0]
	} else if matches := plainPattern(pattern); matches != nil && !similar && flags == "" {
		return matches, nil
	}
	translated, err := translatePattern(pattern, escape, similar)
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile("^(?s" + flags + ":" + translated + ")$")
	if err != nil {
		return nil, fmt.Errorf("the pattern %.60q is malformed or too large", pattern)
	}
	return compiled.MatchString, nil
}

// plainPattern returns nil unless the only wildcards are % at the ends.
func plainPattern(pattern string) func(string) bool {
	core := strings.Trim(pattern, "%")
	switch before, after := strings.HasPrefix(pattern, "%"), strings.HasSuffix(pattern, "%"); {
	case strings.ContainsAny(core, "%_"):
		return nil
	case before && after:
		return func(s string) bool { return strings.Contains(s, core) }
	case before:
		return func(s string) bool { return strings.HasSuffix(s, core) }
	case after:
		return func(s string) bool { return strings.HasPrefix(s, core) }
	}
	return func(s string) bool { return s == core }
}

// classes spells SQL's named sets of characters as package regexp does.
var classes = strings.NewReplacer("[:ALPHA:]", "[:alpha:]", "[:UPPER:]", "[:upper:]", "[:LOWER:]", "[:lower:]",
	"[:DIGIT:]", "[:digit:]", "[:ALNUM:]", "[:alnum:]", "[:SPACE:]", " ", "[:WHITESPACE:]", "[:space:]")

func translatePattern(pattern string, escape rune, similar bool) (string, error) {
	if similar {
		pattern = classes.Replace(pattern)
	}
	var out strings.Builder
	escaped, brackets := false, 0
	for _, r := range pattern {
		switch {
		case escaped:
			fmt.Fprintf(&out, `\x{%x}`, r)
			escaped = false
		case r == escape:
			escaped = true
		case similar && r == '[':
			brackets++
			out.WriteRune(r)
		case brackets > 0 && r != '\\':
			if out.WriteRune(r); r == ']' {
				brackets--
			}
		case r == '%':
			out.WriteString(".*")
		case r == '_':
			out.WriteString(".")
		case similar && strings.ContainsRune("|*+?{}()", r):
			out.WriteRune(r)
		default:
			out.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	if escaped {
		return "", errors.New("the pattern ends in its escape character")
	}
	return out.String(), nil
}
