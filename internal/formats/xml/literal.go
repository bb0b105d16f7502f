package xml

import (
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// maxInferredDigits keeps a very long run of digits, which is no quantity, from deciding a decimal type.
const maxInferredDigits = 100

// literal returns the value that text spells. A number must print as the same text again, so 00420, +1 and 1e3 are none.
func literal(text string, formats *convert.Formats) record.Value {
	if v, ok := formats.Infer(text); ok {
		return v
	}
	if text == "true" || text == "false" {
		return record.Bool(text == "true")
	}
	whole, fraction, pointed := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if !allDigits(whole) || pointed && !allDigits(fraction) || whole[0] == '0' && len(whole) > 1 || text == "-0" || len(text) > maxInferredDigits {
		return record.String(text)
	}
	if !pointed {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return record.Int(n)
		}
	}
	return record.Decimal(text)
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}
