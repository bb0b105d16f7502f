package text

import (
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// wholeText is the default Search Value.
const wholeText = "(?s)(^.*$)"

// pattern is a compiled Search Value.
type pattern struct {
	text  string
	regex *java.Regex
}

func (p *pattern) findAll(text string) ([][]int, error) {
	if p.text == wholeText {
		return [][]int{{0, len(text), 0, len(text)}}, nil
	}
	return p.regex.FindAllSubmatchIndex(text, -1)
}

func (p *pattern) isPlainText() bool {
	return p.text != "" && !strings.ContainsAny(p.text, `\^$.|?*+()[]{}`)
}

func (p *ReplaceText) compile(search string) (*pattern, error) {
	if last := p.lastPattern.Load(); last != nil && last.text == search {
		return last, nil
	}
	regex, err := java.CompileRegex(search)
	if err != nil {
		return nil, err
	}
	compiled := &pattern{search, regex}
	p.lastPattern.Store(compiled)
	return compiled, nil
}

func (p *ReplaceText) regexEdit(f *sdk.File) (edit, error) {
	search, err := p.Search.EvalQuoted(f, java.Quote)
	if err != nil {
		return nil, err
	}
	compiled, err := p.compile(search)
	if err != nil {
		return nil, err
	}
	text, constant := p.Replacement.Constant()
	if !constant {
		return regexEdit{pattern: compiled, varying: p.Replacement, file: f, escapes: p.Backslashes == "escape"}, nil
	}
	fixed := parseReplacement(text, compiled.regex.GroupCount(), nil)
	if compiled.isPlainText() {
		var out strings.Builder
		fixed.expand(&out, search, []int{0, len(search)})
		return literal{search, out.String()}, nil
	}
	return regexEdit{pattern: compiled, fixed: fixed}, nil
}

// regexEdit replaces each match of a pattern, with a fixed replacement or one that is evaluated for each match.
type regexEdit struct {
	pattern *pattern
	fixed   replacement
	varying sdk.Expr[string]
	file    *sdk.File
	escapes bool // a backslash in a result is syntax
}

func (e regexEdit) apply(text string) (string, error) {
	matches, err := e.pattern.findAll(text)
	if len(matches) == 0 || err != nil {
		return text, err
	}
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for _, match := range matches {
		with := e.fixed
		if e.varying.IsSet() {
			if with, err = e.evaluate(text, match); err != nil {
				return "", err
			}
		}
		out.WriteString(text[copied:match[0]])
		with.expand(&out, text, match)
		if out.Len() > maxResult {
			return "", errTooLong
		}
		copied = match[1]
	}
	out.WriteString(text[copied:])
	return out.String(), nil
}

// evaluate keeps the result of each expression aside, so that no $ or \ in it is read as syntax, unless e.escapes.
func (e regexEdit) evaluate(text string, match []int) (replacement, error) {
	var results []string
	aside := func(result string) string {
		results = append(results, result)
		return resultMark
	}
	outline, err := e.varying.EvalQuoted(withGroups{e.file, text, match}, func(result string) string {
		if e.escapes {
			return exceptGroups(result, aside)
		}
		return aside(result)
	})
	return parseReplacement(outline, e.pattern.regex.GroupCount(), results), err
}

// withGroups adds a match's groups to a FlowFile's attributes, as $0, $1 and so on.
type withGroups struct {
	*sdk.File
	text  string
	match []int
}

func (g withGroups) Lookup(name string) (string, bool) {
	if digits, ok := strings.CutPrefix(name, "$"); ok {
		if n, err := strconv.Atoi(digits); err == nil && n >= 0 && n < len(g.match)/2 {
			return group(g.text, g.match, n)
		}
	}
	return g.File.Lookup(name)
}

func group(text string, match []int, n int) (value string, matched bool) {
	if match[2*n] < 0 {
		return "", false
	}
	return text[match[2*n]:match[2*n+1]], true
}
