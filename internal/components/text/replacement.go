package text

import "strings"

// replacement is a parsed Replacement Value.
type replacement []piece

// piece is plain text, followed by a group of the match unless group is negative.
type piece struct {
	text  string
	group int
}

// resultMark stands where an expression's result goes. No UTF-8 text holds this byte.
const resultMark = "\xff"

func parseReplacement(outline string, groups int, results []string) (pieces replacement) {
	syntax := !hasStrayDollar(outline)
	var plain strings.Builder
	for i := 0; i < len(outline); i++ {
		if syntax && outline[i] == '$' {
			if n, digits := groupNumber(outline[i+1:], groups); digits > 0 {
				pieces = append(pieces, piece{plain.String(), n})
				plain.Reset()
				i += digits
				continue
			}
		}
		if syntax && outline[i] == '\\' && i+1 < len(outline) {
			i++
		}
		if outline[i] == resultMark[0] && len(results) > 0 {
			plain.WriteString(results[0])
			results = results[1:]
		} else {
			plain.WriteByte(outline[i])
		}
	}
	return append(pieces, piece{plain.String(), -1})
}

// exceptGroups leaves a result as syntax, and sets aside only what would be read as a group or as resultMark.
func exceptGroups(result string, aside func(string) string) string {
	var out strings.Builder
	for i := range len(result) {
		if result[i] == resultMark[0] || result[i] == '$' && i+1 < len(result) && isDigit(result[i+1]) {
			out.WriteString(aside(result[i : i+1]))
		} else {
			out.WriteByte(result[i])
		}
	}
	return out.String()
}

// hasStrayDollar tells whether a $ stands before anything but a digit. NiFi then takes the whole value as plain text.
func hasStrayDollar(text string) bool {
	for i := range len(text) - 1 {
		if text[i] == '$' && !isDigit(text[i+1]) {
			return true
		}
	}
	return false
}

// groupNumber reads as many digits as still name a group, so that with one group $12 is $1 and then 2.
func groupNumber(text string, groups int) (n, digits int) {
	for digits < len(text) && isDigit(text[digits]) {
		longer := 10*n + int(text[digits]-'0')
		if longer > groups {
			break
		}
		n, digits = longer, digits+1
	}
	return n, digits
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (r replacement) expand(out *strings.Builder, text string, match []int) {
	for _, p := range r {
		out.WriteString(p.text)
		if p.group >= 0 {
			value, _ := group(text, match, p.group)
			out.WriteString(value)
		}
	}
}
