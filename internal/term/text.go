// Package term writes for people at a terminal, where text that came from data must stay text.
package term

import (
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"
)

// Line makes text safe to print as part of one line: control characters, and those that reorder text, become escapes.
func Line(text string) string { return escape(text, "") }

// Block is Line for text that may keep its line ends and tabs.
func Block(text string) string { return escape(text, "\n\t") }

func escape(text, keep string) string {
	var out strings.Builder
	for len(text) > 0 {
		c, size := utf8.DecodeRuneInString(text)
		invalid := c == utf8.RuneError && size == 1
		if invalid || unicode.In(c, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(keep, c) {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Shorten cuts text to at most n characters.
func Shorten(text string, n int) string {
	if utf8.RuneCountInString(text) <= n {
		return text
	}
	return string([]rune(text)[:max(n-1, 0)]) + "…"
}

// Wrap breaks each line of text at spaces so that, with its indent, it fits the width. It ends with a line end.
func Wrap(text, indent string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line[0] == ' ' || line[0] == '\t' { // laid out by its author
			out.WriteString(indent + strings.TrimRight(line, "\n") + "\n")
			continue
		}
		used := 0
		for _, word := range strings.Fields(line) {
			switch length := utf8.RuneCountInString(word); {
			case used == 0:
				out.WriteString(indent)
				used = len(indent) + length
			case used+1+length > width:
				out.WriteString("\n" + indent)
				used = len(indent) + length
			default:
				out.WriteByte(' ')
				used += 1 + length
			}
			out.WriteString(word)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Table writes rows in aligned columns. Each cell is made safe with Line.
func Table(w io.Writer, rows [][]string) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = io.WriteString(columns, Line(cell)+"\t")
		}
		_, _ = io.WriteString(columns, "\n")
	}
	_ = columns.Flush() // it writes to memory
	for line := range strings.Lines(aligned.String()) {
		_, _ = io.WriteString(w, strings.TrimRight(line, " \n")+"\n")
	}
}

// Count writes a number with commas between its thousands.
func Count(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Plural writes a count with the right one of two words.
func Plural(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}
