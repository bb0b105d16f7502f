package componenttest

import (
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

// statement is a line of a case, with the indented lines under it.
type statement struct {
	line    string
	details []string
}

// parse returns a case's statements, without its results. A comment or an empty line is a statement too.
func parse(text string) (statements []statement) {
	for line := range strings.SplitSeq(text, "\n") {
		switch last := len(statements) - 1; {
		case strings.HasPrefix(line, arrow):
		case strings.HasPrefix(line, " ") && last >= 0:
			statements[last].details = append(statements[last].details, line)
		default:
			statements = append(statements, statement{line: line})
		}
	}
	return statements
}

func (s statement) isRemark() bool { return s.line == "" || s.line[0] == '#' }
func (s statement) isRun() bool    { return s.line == "poll" || strings.HasPrefix(s.line, "in:") }

func (c catalog) setting(t *testing.T, s statement) sdktest.Setting {
	name, value := pair(t, s.line)
	if name, ok := strings.CutPrefix(name, "variable "); ok {
		return sdktest.Variables(map[string]string{name: value})
	}
	if name, ok := strings.CutPrefix(name, "service "); ok {
		var own []sdktest.Setting
		for _, detail := range s.details {
			own = append(own, c.setting(t, statement{line: detail}))
		}
		return sdktest.Props{name: sdktest.Service(c.find(t, value), own...)}
	}
	if len(s.details) > 0 {
		t.Fatalf("nothing can stand under %q", s.line)
	}
	return sdktest.Props{name: value}
}

func (s statement) input(t *testing.T) sdktest.File {
	f := sdktest.File{Content: unquote(t, strings.TrimPrefix(s.line, "in:")), Attributes: map[string]string{}}
	for _, detail := range s.details {
		name, value := pair(t, detail)
		f.Attributes[name] = value
	}
	return f
}

func pair(t *testing.T, line string) (name, value string) {
	name, value, ok := strings.Cut(line, " =")
	if !ok {
		t.Fatalf("%q is not NAME = VALUE, an input or a poll", line)
	}
	return unquote(t, name), unquote(t, value)
}

func unquote(t *testing.T, text string) string {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, `"`) {
		return text
	}
	plain, err := strconv.Unquote(text)
	if err != nil {
		t.Fatalf("%s is not a Go string", text)
	}
	return plain
}

// quote is the reverse of unquote. It leaves text bare where that hides nothing.
func quote(text string) string {
	quoted := strconv.Quote(text)
	escapes := len(quoted) - len(`""`) - len(text) - strings.Count(text, `"`) - strings.Count(text, `\`)
	if escapes != 0 || text == "" || text == same || text[0] == '"' || text != strings.TrimSpace(text) {
		return quoted
	}
	return text
}
