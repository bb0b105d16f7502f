// Package java gives Java's regular expressions, date patterns, number forms and
// UTF-16 string measures, as of Java 21 in United States English. NiFi's flows
// were written against them.
package java

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// RegexTimeLimit bounds one search by a pattern that needs backtracking. A walk
// through all the matches in a text gets this, plus a second for each MiB.
const RegexTimeLimit = 2 * time.Second

// ErrRegexTimeout reports a search past RegexTimeLimit.
var ErrRegexTimeout = fmt.Errorf("the search took longer than the limit of %v; look for nested repeats such as (a+)+", RegexTimeLimit)

// Regex is a compiled java.util.regex pattern, safe for concurrent use. Offsets
// are in bytes, and a match is laid out as in package regexp: a start and an end
// for the whole and for each group, or -1 for a group that took no part.
//
// Each search takes the cheapest way that gives Java's result for that pattern
// and text: a plain scan, Go's linear-time engine, or a backtracking one.
type Regex struct {
	source string
	names  []string
	traits
	plain       *plainPattern // Nil unless a plain scan will do.
	part, whole engines
}

// CompileRegex is Java's Pattern.compile.
func CompileRegex(pattern string) (*Regex, error) {
	tree, names, err := parseRegex(pattern)
	if err != nil {
		return nil, fmt.Errorf("regex %s: %w", Excerpt(pattern), err)
	}
	r := &Regex{source: pattern, names: names, traits: tree.traits(), plain: newPlainPattern(tree)}
	r.part = newEngines(tree, len(names)-1)
	r.whole = newEngines(concatenation(textStart.node(), tree, textEnd.node()), len(names)-1)
	return r, nil
}

// UnmarshalText compiles text into r.
func (r *Regex) UnmarshalText(text []byte) error {
	compiled, err := CompileRegex(string(text))
	if err == nil {
		*r = *compiled
	}
	return err
}

// String returns the pattern as it was written.
func (r *Regex) String() string { return r.source }

// GroupCount returns the number of capturing groups.
func (r *Regex) GroupCount() int { return len(r.names) - 1 }

// GroupNames returns each group's name by number, "" for one without. Index 0 is the whole match.
func (r *Regex) GroupNames() []string { return slices.Clone(r.names) }

// Matches reports whether the whole of s matches.
func (r *Regex) Matches(s string) (bool, error) {
	if r.plain != nil {
		return r.plain.matches(s), nil
	}
	return r.test(&r.whole, s)
}

// Find reports whether some part of s matches.
func (r *Regex) Find(s string) (bool, error) {
	if r.plain != nil {
		start, _ := r.plain.find(s, 0)
		return start >= 0, nil
	}
	return r.test(&r.part, s)
}

func (r *Regex) test(e *engines, s string) (bool, error) {
	if r.linearFor(s) {
		if re := e.linear(); re != nil {
			return re.MatchString(s), nil
		}
	}
	search := search{regex: r, engines: e, text: s}
	found := search.next()
	return found, search.err
}

// MatchSubmatchIndex returns the match of the whole of s, or nil.
func (r *Regex) MatchSubmatchIndex(s string) ([]int, error) {
	return search{regex: r, engines: &r.whole, text: s, once: true}.first()
}

// FindSubmatchIndex returns the first match, or nil.
func (r *Regex) FindSubmatchIndex(s string) ([]int, error) {
	search := r.search(s)
	search.once = true
	return search.first()
}

// FindAllSubmatchIndex returns up to n matches, or all of them when n is negative.
// Unlike in Go, an empty match may directly follow another match.
func (r *Regex) FindAllSubmatchIndex(s string, n int) ([][]int, error) {
	var matches [][]int
	search := r.search(s)
	search.once = n == 1
	for len(matches) != n && search.next() {
		matches = append(matches, search.match())
	}
	return matches, search.err
}

// Split is Java's String.split. A positive limit caps the number of parts, 0
// drops empty parts from the end, and a negative limit keeps them.
func (r *Regex) Split(s string, limit int) ([]string, error) {
	var parts []string
	search, end := r.search(s), 0
	for len(parts)+1 != limit && search.next() {
		if search.end > 0 {
			parts, end = append(parts, s[end:search.start]), search.end
		}
	}
	if search.err != nil {
		return nil, search.err
	}
	parts = append(parts, s[end:])
	for limit == 0 && end > 0 && len(parts) > 0 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	return parts, nil
}

// Quote returns a pattern that matches s itself.
func Quote(s string) string { return `\Q` + strings.ReplaceAll(s, `\E`, `\E\\E\Q`) + `\E` }
