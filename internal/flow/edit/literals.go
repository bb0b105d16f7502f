package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/redact"
)

// literal is a stretch of a text that spells a secret out.
type literal struct {
	redact.Span
	secret string
}

func replaceLiterals(text string, literals []literal, nameFor func(secret string) string) string {
	var out strings.Builder
	end := 0
	for _, l := range literals {
		out.WriteString(text[end:l.Start] + "#{" + nameFor(l.secret) + "}")
		end = l.End
	}
	return out.String() + text[end:]
}

var (
	parameterMark = regexp.MustCompile(`#+\{[^}]*\}`)
	eitherMark    = regexp.MustCompile(`#+\{[^}]*\}|\$+\{[\w. -]+\}`)
	variableOnly  = regexp.MustCompile(`^\$\{[\w. -]+\}$`)
)

var (
	spacedPassword  = regexp.MustCompile(`^\s*[\w:+-]+://[^\s:/@]*:([^\n/@]* [^\n/@]*)@`)
	accountPassword = regexp.MustCompile(`^\s*\w+://[^\s:/?@{]*:([^\n/?]+)@`)
)

// passwordsIn also finds one with a space in it, which it can where the whole text is the URL.
func passwordsIn(text string) []redact.Span {
	if at := spacedPassword.FindStringSubmatchIndex(text); at != nil {
		text = text[:at[2]] + strings.ReplaceAll(text[at[2]:at[3]], " ", "_") + text[at[3]:]
	}
	return redact.Passwords(text)
}

// accountPasswords finds only what stands before a URL's host. Its path and query may be data that looks like a password.
func accountPasswords(text string) []redact.Span {
	at := accountPassword.FindStringSubmatchIndex(text)
	if at == nil || strings.Contains(text[at[2]:at[3]], "${") {
		return nil
	}
	return []redact.Span{{Start: at[2], End: at[3]}}
}

// marks returns where a value refers to a parameter, or plainly to a variable.
func (v value) marks() (all []redact.Span) {
	pattern := parameterMark
	if v.hasExpressions() {
		pattern = eitherMark
	}
	for _, at := range pattern.FindAllStringIndex(*v.string, -1) {
		mark := (*v.string)[at[0]:at[1]]
		// Signs in pairs stand for themselves.
		if signs := strings.IndexByte(mark, '{'); signs%2 == 1 && (mark[0] == '$' || len(expr.Parameters(mark)) > 0) {
			all = append(all, redact.Span{Start: at[0] + signs - 1, End: at[1]})
		}
	}
	return all
}

// headerScheme is the word in "Bearer #{token}", which is no secret.
var headerScheme = regexp.MustCompile(`^[A-Za-z]+ `)

func isAuthorization(property string) bool {
	return strings.HasSuffix(strings.ToLower(property), "authorization")
}

// secretParts finds what is spelt out, and which parameters stand, where a property has a secret.
func (v value) secretParts() (literals []literal, parameters []string) {
	written, marks := *v.string, v.marks()
	spans := []redact.Span{{End: len(written)}}
	if v.secrecy() == decl.Connection || v.isPublicURL() {
		blanked := []byte(written) // a name's own punctuation must not look like the URL's
		for _, m := range marks {
			copy(blanked[m.Start:], strings.Repeat("0", m.End-m.Start))
		}
		if spans = passwordsIn(string(blanked)); v.isPublicURL() {
			spans = accountPasswords(string(blanked))
		}
	}
	if scheme := len(headerScheme.FindString(written)); isAuthorization(v.property) && len(marks) > 0 && marks[0].Start == scheme {
		spans = []redact.Span{{Start: scheme, End: len(written)}}
	}
	for _, span := range spans {
		parameters = append(parameters, expr.Parameters(written[span.Start:span.End])...)
		var runs []literal
		start := span.Start
		for _, m := range append(slices.Clip(marks), redact.Span{Start: span.End, End: span.End}) {
			if m.Start < start || m.End > span.End {
				continue
			}
			if start < m.Start {
				runs = append(runs, literal{redact.Span{Start: start, End: m.Start}, unescape(written[start:m.Start], m.Start < span.End)})
			}
			start = m.End
		}
		literals = append(literals, v.butExpressions(span, runs)...)
	}
	return literals, parameters
}

// unescape returns what a text without references stands for. Before one, its last hashes are doubled.
func unescape(run string, beforeMark bool) string {
	if beforeMark && strings.HasSuffix(run, "#") {
		run += "#{}"
	}
	plain, _ := expr.Substitute(run, true, func(string) (string, bool) { return "", true })
	return plain
}

// butExpressions deals with runs that are pieces of an expression. One that always gives the same is a secret in disguise,
// and one that does not has to stay. What is no valid expression is a password with ${ in it.
func (v value) butExpressions(span redact.Span, runs []literal) []literal {
	if !v.hasExpressions() || !slices.ContainsFunc(runs, func(l literal) bool { return strings.Contains(l.secret, "${") }) {
		return runs
	}
	written := (*v.string)[span.Start:span.End]
	config := v.scope.configFor(written)
	template, err := config.Compile(written)
	if err != nil {
		return runs
	}
	if len(config.Parameters)+len(template.References()) > 0 {
		return nil
	}
	if result, err := template.Eval(nil); err == nil {
		return []literal{{span, result}}
	}
	return runs
}
