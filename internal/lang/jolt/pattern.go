package jolt

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// pattern is the texts around the stars of a key. Each star stands for one character or more, and for as few as it can.
type pattern []string

func parsePattern(key string) pattern {
	parts := splitBare(key, "*")
	for i, part := range parts {
		parts[i] = unescape(part)
	}
	return parts
}

// rawPattern is parsePattern for the operations in which a backslash means nothing.
func rawPattern(key string) pattern { return strings.Split(key, "*") }

func (p pattern) isLiteral() bool { return len(p) == 1 }
func (p pattern) isAny() bool     { return len(p) == 2 && p[0] == "" && p[1] == "" }
func (p pattern) String() string  { return strings.Join(p, "*") }

// match appends to groups what each star matches in key. A lone star takes any key, and has no group.
func (p pattern) match(groups []string, key string) ([]string, bool) {
	if p.isAny() || p.isLiteral() {
		return groups, p.isAny() || p[0] == key
	}
	rest, starts := strings.CutPrefix(key, p[0])
	rest, ends := strings.CutSuffix(rest, p[len(p)-1])
	if !starts || !ends {
		return groups, false
	}
	matched := groups
	for _, between := range p[1 : len(p)-1] {
		_, first := utf8.DecodeRuneInString(rest)
		i := strings.Index(rest[first:], between)
		if i < 0 {
			return groups, false
		}
		matched, rest = append(matched, rest[:first+i]), rest[first+i+len(between):]
	}
	if rest == "" {
		return groups, false
	}
	return append(matched, rest), true
}

func (p pattern) matches(key string) bool {
	if p.isLiteral() || !strings.HasPrefix(key, p[0]) { // settles most keys
		return p[0] == key
	}
	var room [4]string
	_, ok := p.match(room[:0], key)
	return ok
}

// comparePatterns puts first the pattern that is tried first: the one with more stars, up to three, then the longer.
func comparePatterns(a, b pattern) int {
	rank := func(p pattern) int {
		if p.isAny() {
			return 0
		}
		return min(len(p)-1, 3)
	}
	return cmp.Or(cmp.Compare(rank(b), rank(a)), longerFirst(a.String(), b.String()))
}

func longerFirst(a, b string) int {
	return cmp.Or(cmp.Compare(utf8.RuneCountInString(b), utf8.RuneCountInString(a)), compareText(a, b))
}

// compareText orders as Java does, by UTF-16 code units.
func compareText(a, b string) int {
	for i := range min(len(a), len(b)) {
		if x, y := a[i], b[i]; x != y {
			const lateBMP, pair = 0xEE, 0xF0 // the first bytes of U+E000 and U+10000
			if min(x, y) >= lateBMP && (x >= pair) != (y >= pair) {
				return cmp.Compare(y, x)
			}
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}
