package grok

import (
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// conversion is the type after a field's name. The zero value leaves text as it is.
type conversion struct {
	to      *record.Type
	formats convert.Formats
}

func parseConversion(text string) (c conversion, err error) {
	name, pattern := text, ""
	if at := strings.IndexAny(text, ":;"); at >= 0 {
		name, pattern = text[:at], text[at+1:]
	}
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "string", "text":
	case "int", "long", "short", "byte":
		c.to = &record.Type{Kind: record.KindInt, Precision: 64}
	case "float", "double":
		c.to = &record.Type{Kind: record.KindFloat, Precision: 64}
	case "boolean":
		c.to = &record.Type{Kind: record.KindBool}
	case "date", "datetime":
		if c.to = (&record.Type{Kind: record.KindInstant}); pattern != "" {
			c.formats.Timestamp, err = java.CompileDatePattern(pattern)
		}
		return c, err
	default:
		return c, fmt.Errorf("%q is not a type; write int, long, float, double, boolean, string or date", name)
	}
	if pattern != "" {
		return c, fmt.Errorf("only a date takes a pattern, such as %q", pattern)
	}
	return c, nil
}

// value converts what a group matched. Quotes around the whole of it are dropped, as NiFi drops them.
func (c *conversion) value(text string) (record.Value, error) {
	v := record.String(unquote(text))
	if c.to == nil {
		return v, nil
	}
	return c.formats.To(v, c.to)
}

func unquote(text string) string {
	if len(text) < 2 || text[0] != '"' && text[0] != '\'' || text[len(text)-1] != text[0] {
		return text
	}
	inside := text[1 : len(text)-1]
	for i := 0; i < len(inside); i++ {
		switch inside[i] {
		case '\\':
			i++
		case text[0]: // as in "a" and "b"
			return text
		}
	}
	return inside
}
