package expr

import "strings"

// A span is the bytes of one ${...} in a text.
type span struct{ start, end int }

// findSpans finds the outermost expressions, which have an odd number of dollar
// signs before the brace, or else the escaped ones, which have an even number.
// One that is never closed is plain text.
func findSpans(text string, escaped bool) []span {
	var spans []span
	for at := 0; ; {
		found := strings.Index(text[at:], "${")
		if found < 0 {
			return spans
		}
		brace := at + found + 1
		dollars := trailingDollars(text[at:brace])
		if at = brace; (dollars%2 == 0) != escaped {
			continue
		}
		if at = closeBrace(text, brace); at < 0 {
			return spans
		}
		if !escaped {
			dollars = 1
		}
		spans = append(spans, span{brace - dollars, at})
	}
}

// closeBrace returns the offset just past the brace that closes the one at open, or -1.
func closeBrace(text string, open int) int {
	depth, hasLines := 0, true
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '\'', '"':
			if i = closeQuote(text, i); i < 0 {
				return -1
			}
		case '#':
			if hasLines = hasLines && strings.Contains(text[i:], "\n"); hasLines {
				i += max(commentSize(text[i-1:])-1, 0)
			}
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// commentSize measures a comment that starts at text[1], after a character that
// ends a word. Quotes and braces in a comment do not count.
func commentSize(text string) int {
	if !endsWord(text[0]) || strings.HasPrefix(text[1:], "#{") {
		return 0
	}
	return strings.IndexByte(text[1:], '\n') + 1
}

// closeQuote returns the offset of the quote that closes the one at open, or -1.
func closeQuote(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[open]:
			return i
		}
	}
	return -1
}

func trailingDollars(text string) int { return len(text) - len(strings.TrimRight(text, "$")) }

// NiFi's rules for $$ depend on where it stands. They are kept as they are, since
// flows have been written around them.

// unescapePlainText handles a text with no expression. It is left alone unless it has a $${...}.
func unescapePlainText(text string) string {
	spans := findSpans(text, true)
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	end := 0
	for _, s := range spans {
		out.WriteString(unescapeUpToBrace(text[end:s.start]))
		out.WriteString(unescapeUpToBrace(text[s.start:s.end]))
		end = s.end
	}
	return out.String() + unescapeUpToBrace(text[end:])
}

// unescapeBefore handles the text that leads up to an expression.
func unescapeBefore(text string, bareAttribute bool) string {
	text = unescapeUpToBrace(text)
	if bareAttribute && trailingDollars(text) < len(text) {
		return halveTrailingDollars(text)
	}
	return text
}

func unescapeUpToBrace(text string) string {
	brace := strings.IndexByte(text+"{", '{')
	return strings.ReplaceAll(text[:brace], "$$", "$") + text[brace:]
}

func halveTrailingDollars(text string) string { return text[:len(text)-trailingDollars(text)/2] }

// unescapeQuoted handles the text between expressions in a quoted string.
func unescapeQuoted(text string) string {
	var out strings.Builder
	end := 0
	for _, s := range findSpans(text, true) {
		out.WriteString(text[end:s.start])
		for piece := range strings.SplitAfterSeq(text[s.start:s.end], "{") {
			if before, ok := strings.CutSuffix(piece, "{"); ok {
				piece = halveTrailingDollars(before) + "{"
			}
			out.WriteString(piece)
		}
		end = s.end
	}
	out.WriteString(text[end:])
	return strings.ReplaceAll(out.String(), `\\`, `\`)
}
