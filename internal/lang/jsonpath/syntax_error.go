package jsonpath

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// explain says what is wrong with a document that is not JSON.
func explain(src []byte) error {
	for offset, r := range view(src) {
		if r == utf8.RuneError && !bytes.HasPrefix(src[offset:], []byte("\uFFFD")) {
			return syntaxError(src, offset, errors.New("the text is not UTF-8"))
		}
	}
	var err error
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(src), jsontext.AllowDuplicateNames(true)); err == nil; {
		_, err = decoder.ReadToken()
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntaxError(src, int(syntax.ByteOffset), syntax.Err)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("invalid JSON: the document is empty")
	}
	return fmt.Errorf("invalid JSON: %w", err)
}

func syntaxError(src []byte, offset int, cause error) error {
	before := src[:min(offset, len(src))]
	if mistake := commonMistake(view(src[len(before):])); mistake != "" {
		cause = errors.New("JSON does not allow " + mistake)
	}
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("invalid JSON at line %d, column %d: %w", line, column, cause)
}

// commonMistake names what other languages allow, given the text from the fault onwards.
func commonMistake(rest string) string {
	afterComma, comma := strings.CutPrefix(rest, ",")
	afterComma = strings.TrimLeft(afterComma, blanks)
	switch {
	case comma && (strings.HasPrefix(afterComma, "}") || strings.HasPrefix(afterComma, "]")):
		return "a comma before a closing bracket"
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"):
		return "comments"
	case strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, "“") || strings.HasPrefix(rest, "‘"):
		return `single or curly quotes; use "`
	case strings.HasPrefix(rest, "```"):
		return "a Markdown code fence"
	case strings.HasPrefix(rest, "NaN") || strings.HasPrefix(rest, "Infinity"):
		return "NaN or Infinity"
	}
	return ""
}
