package text

import (
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

const satisfiesExpression = "Satisfies Expression"

// line is one line without its ending. To an expression it is the FlowFile's attributes, with line and lineNo added.
type line struct {
	*sdk.File
	text     string
	compared string // trimmed, if that is asked for
	number   int
}

func (l *line) Lookup(name string) (string, bool) {
	switch name {
	case "line":
		return l.text, true
	case "lineNo":
		return strconv.Itoa(l.number), true
	}
	return l.File.Lookup(name)
}

type lineTest func(*line) (bool, error)

var comparisons = map[string]func(line, value string) bool{
	"Starts With": strings.HasPrefix,
	"Ends With":   strings.HasSuffix,
	"Contains":    strings.Contains,
	"Equals":      func(line, value string) bool { return line == value },
}

// testFor evaluates a condition for one FlowFile, which is nil if it is constant.
func (p *RouteText) testFor(condition sdk.Expr[string], f sdk.Attributes) (lineTest, error) {
	if p.Matching == satisfiesExpression {
		return func(l *line) (bool, error) {
			result, err := condition.Eval(l)
			return result == "true", err
		}, nil
	}
	value, err := condition.Eval(f)
	if err != nil {
		return nil, err
	}
	switch compare := comparisons[p.Matching]; {
	case compare == nil:
		regex, err := p.regexes.Get(value)
		if p.Matching == "Matches Regular Expression" {
			return func(l *line) (bool, error) { return regex.Matches(l.compared) }, err
		}
		return func(l *line) (bool, error) { return regex.Find(l.compared) }, err
	case !p.AnyCase:
		return func(l *line) (bool, error) { return compare(l.compared, value), nil }, nil
	case p.Matching == "Equals":
		return func(l *line) (bool, error) { return java.EqualsIgnoreCase(l.compared, value), nil }, nil
	default:
		value = java.ToLower(value)
		return func(l *line) (bool, error) { return compare(java.ToLower(l.compared), value), nil }, nil
	}
}
