package jolt

import (
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats"
)

// indexBare returns the position of the first of chars that no backslash makes plain, or -1.
func indexBare(text, chars string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(chars, text[i]) >= 0 {
			return i
		}
	}
	return -1
}

func hasBare(text, chars string) bool { return indexBare(text, chars) >= 0 }

// splitBare cuts text at each separator that is not plain. The parts keep their backslashes.
func splitBare(text, separator string) (parts []string) {
	for {
		i := indexBare(text, separator)
		if i < 0 {
			return append(parts, text)
		}
		parts, text = append(parts, text[:i]), text[i+1:]
	}
}

func unescape(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			if i++; i == len(text) {
				break
			}
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// alternatives returns the sides of a|b. As in Java, empty ones at the end do not count.
func alternatives(key string) []string {
	sides := splitBare(key, "|")
	for key != "" && len(sides) > 0 && sides[len(sides)-1] == "" {
		sides = sides[:len(sides)-1]
	}
	return sides
}

// cutNumber reads the digits that text starts with.
func cutNumber(text string) (n int, rest string, ok bool) {
	rest = strings.TrimLeft(text, "0123456789")
	n, err := strconv.Atoi(text[:len(text)-len(rest)])
	return n, rest, err == nil
}

// within returns what stands between a text's first and last byte, if those are the given brackets.
func within(text, brackets string) (string, bool) {
	if len(text) < 2 || text[0] != brackets[0] || text[len(text)-1] != brackets[1] {
		return text, false
	}
	return text[1 : len(text)-1], true
}

// fixedIndex reads an index up to which a list may have to be filled.
func (p *place) fixedIndex(text string) int {
	n, rest, ok := cutNumber(strings.TrimPrefix(text, "+"))
	switch {
	case text == "" || rest != "":
		p.fail("%q is not an index; use a whole number from 0", text)
	case !ok || n >= formats.MaxValues:
		p.fail("the index %s would make a list longer than the limit of %d values", text, formats.MaxValues)
	}
	return n
}
