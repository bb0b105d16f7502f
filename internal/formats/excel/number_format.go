package excel

import (
	"strings"

	"github.com/weirflow/weir/internal/formats/excel/display"
)

// numberFormat is what a cell's format says about the meaning of its number.
type numberFormat struct {
	date, time, elapsed bool
	// digits is a pattern such as 00000 or 000-00-0000, which makes a code of a number.
	digits string
	// code is the format itself, unless it is built in and depends on the country.
	code string
}

// shownBy returns the code by which to show a cell. A date or time of some country's own is shown as in ISO 8601.
func (f numberFormat) shownBy() string {
	switch {
	case f.code != "":
		return f.code
	case f.elapsed:
		return "[h]:mm:ss"
	case f.date && f.time:
		return "yyyy-mm-dd hh:mm:ss"
	case f.date:
		return "yyyy-mm-dd"
	case f.time:
		return "hh:mm:ss"
	}
	return "General"
}

// formatOf returns the format with an id, which the workbook defines in custom or else is built in.
func formatOf(id int, custom map[int]numberFormat) numberFormat {
	if format, ok := custom[id]; ok {
		return format
	}
	format := builtinFormat(id)
	format.code = display.Builtin(id)
	return format
}

func builtinFormat(id int) numberFormat {
	switch {
	case id == 22, id == 77:
		return numberFormat{date: true, time: true}
	case id == 46, id == 79:
		return numberFormat{elapsed: true}
	case id >= 18 && id <= 21, id == 45, id == 47, id == 32, id == 33, id == 75, id == 76, id == 78, id == 80:
		return numberFormat{time: true}
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 74, id == 81: // from 27 on, Asia's
		return numberFormat{date: true}
	}
	return numberFormat{}
}

func parseFormat(code string) (f numberFormat) {
	f.code = code
	symbols := symbolsOf(strings.ToLower(code), &f)
	if f.elapsed {
		return f
	}
	if len(symbols) > 1 && symbols[0] == '0' && strings.Trim(symbols, "0- ") == "" && strings.Count(symbols, "0") > 1 {
		// Only a plain pattern says how the code is spelled. With a unit, as in 00 "kg", it is a quantity.
		if plain := strings.NewReplacer(`\`, "", `"`, "").Replace(code); strings.Trim(plain, "0- ") == "" {
			f.digits = strings.TrimSpace(plain)
		}
		return f
	}
	symbols = strings.NewReplacer("general", "", "am/pm", "h", "a/p", "h").Replace(symbols)
	if strings.ContainsAny(symbols, "#?") || strings.Contains(symbols, "0") && !strings.Contains(symbols, "s") {
		return f
	}
	f.time = strings.ContainsAny(symbols, "hs")
	f.date = strings.ContainsAny(symbols, "yd") || !f.time && strings.Contains(symbols, "m")
	return f
}

// symbolsOf returns the first section of a format, without its literal text, colours and locale.
func symbolsOf(code string, f *numberFormat) string {
	var symbols strings.Builder
	for code != "" && code[0] != ';' {
		switch first, rest := code[0], code[1:]; first {
		case '"':
			_, code, _ = strings.Cut(rest, `"`)
		case '[':
			var inside string
			inside, code, _ = strings.Cut(rest, "]")
			f.elapsed = f.elapsed || inside != "" && strings.Trim(inside, "hms") == ""
		case '\\', '_', '*':
			code = rest[min(len(rest), 1):]
		default:
			symbols.WriteByte(first)
			code = rest
		}
	}
	return symbols.String()
}

// pad fills the pattern with digits from the right, as Excel shows them.
func (f numberFormat) pad(digits string) string {
	shown := []byte(f.digits)
	for i := len(shown) - 1; i >= 0 && digits != ""; i-- {
		if shown[i] == '0' {
			shown[i], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return digits + string(shown)
}
