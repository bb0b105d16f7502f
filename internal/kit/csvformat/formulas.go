package csvformat

import "strings"

// Defused puts an apostrophe before text that a spreadsheet would run as a formula. It leaves a signed number as it is.
func Defused(text string) string {
	if text == "" || !strings.Contains("=+-@\t\r", text[:1]) {
		return text
	}
	if (text[0] == '+' || text[0] == '-') && strings.Trim(text[1:], "0123456789.,") == "" {
		return text
	}
	return "'" + text
}
