package jolt

import (
	"errors"
	"strings"

	"github.com/weirflow/weir/internal/lang/jsonstring"
	"github.com/weirflow/weir/sdk"
)

// resultMark stands for the result of a ${...} until it is known where in the spec that is. JSON cannot hold it.
const resultMark = "\x00"

// evaluate fills in the spec's expressions. Outside a string a result is JSON, such as a number or the whole spec.
// Inside a string or a comment it is text, and cannot end that.
func (s *Specs) evaluate(attributes sdk.Attributes) (string, error) {
	var results []string
	outline, err := s.Spec.EvalQuoted(attributes, func(result string) string {
		results = append(results, result)
		return resultMark
	})
	if err != nil {
		return "", err
	}
	parts := strings.Split(outline, resultMark)
	if len(parts) != len(results)+1 {
		return "", errors.New("the spec has a NUL character")
	}
	var text strings.Builder
	closer := ""
	for i, result := range results {
		text.WriteString(parts[i])
		switch closer = closerAfter(parts[i], closer); closer {
		case "":
			text.WriteString(result)
		case `"`:
			if result, err = escaped(result); err != nil {
				return "", err
			}
			text.WriteString(result)
		}
	}
	text.WriteString(parts[len(results)])
	return text.String(), nil
}

// closerAfter returns what would end the string or comment that is open after text, given the one open before it.
func closerAfter(text, closer string) string {
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case closer == `"` && rest[0] == '\\':
			i++
		case closer != "":
			if strings.HasPrefix(rest, closer) {
				i, closer = i+len(closer)-1, ""
			}
		case rest[0] == '"':
			closer = `"`
		case strings.HasPrefix(rest, "//"):
			closer = "\n"
		case strings.HasPrefix(rest, "/*"):
			i, closer = i+1, "*/"
		}
	}
	return closer
}

// escaped leaves alone a text that may stand in a JSON string already, as NiFi's flows make it with escapeJson().
func escaped(text string) (string, error) {
	quoted := []byte(`"` + text + `"`)
	if end, _ := jsonstring.Scan(quoted, 0); end == len(quoted) {
		return text, nil
	}
	quoted, err := jsonstring.AppendQuoted(quoted[:0], text)
	if err != nil {
		return "", err
	}
	return string(quoted[1 : len(quoted)-1]), nil
}
