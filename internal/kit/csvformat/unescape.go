package csvformat

import (
	"strconv"
	"strings"
)

// Unescape reads the escapes that NiFi allows in a CSV property, such as \t and \u0001. Any other backslash stays.
func Unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, '"')
		if text[0] != '\\' || err != nil {
			out.WriteByte(text[0])
			text = text[1:]
			continue
		}
		out.WriteRune(r)
		text = rest
	}
	return out.String()
}
