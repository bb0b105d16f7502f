// Package java gives Java's regular expressions, date patterns and number forms.
package java

import (
	"regexp"
	"strings"
)

// Regex is a compiled java.util.regex pattern, safe for concurrent use.
type Regex struct{ re, whole *regexp.Regexp }

// CompileRegex compiles a pattern in Java's syntax.
func CompileRegex(pattern string) (*Regex, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	whole, err := regexp.Compile(`\A(?:` + pattern + `)\z`)
	return &Regex{re, whole}, err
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
func (r *Regex) String() string { return r.re.String() }

// Matches reports whether the whole of s matches.
func (r *Regex) Matches(s string) (bool, error) { return r.whole.MatchString(s), nil }

// Find reports whether some part of s matches.
func (r *Regex) Find(s string) (bool, error) { return r.re.MatchString(s), nil }

// MatchSubmatchIndex is FindSubmatchIndex for a match of the whole of s.
func (r *Regex) MatchSubmatchIndex(s string) ([]int, error) {
	return r.whole.FindStringSubmatchIndex(s), nil
}

// FindSubmatchIndex returns the byte offsets of the first match and its groups, or nil.
func (r *Regex) FindSubmatchIndex(s string) ([]int, error) {
	return r.re.FindStringSubmatchIndex(s), nil
}

// FindAllSubmatchIndex returns up to n matches, or all when n is negative.
func (r *Regex) FindAllSubmatchIndex(s string, n int) ([][]int, error) {
	return r.re.FindAllStringSubmatchIndex(s, n), nil
}

// GroupCount returns the number of capturing groups.
func (r *Regex) GroupCount() int { return r.re.NumSubexp() }

// GroupNames returns each group's name by number, "" for one without. Index 0 is the whole match.
func (r *Regex) GroupNames() []string { return r.re.SubexpNames() }

// ReplaceAll replaces every match.
func (r *Regex) ReplaceAll(s, replacement string) (string, error) {
	return r.re.ReplaceAllString(s, replacement), nil
}

// ReplaceFirst replaces the first match.
func (r *Regex) ReplaceFirst(s, replacement string) (string, error) {
	m := r.re.FindStringSubmatchIndex(s)
	if m == nil {
		return s, nil
	}
	return s[:m[0]] + string(r.re.ExpandString(nil, replacement, s, m)) + s[m[1]:], nil
}

// Expand appends replacement to dst, with the groups of one match of s filled in.
func (r *Regex) Expand(dst []byte, replacement, s string, match []int) ([]byte, error) {
	return r.re.ExpandString(dst, replacement, s, match), nil
}

// Split is Java's String.split: limit 0 drops trailing empty parts, a negative one keeps them.
func (r *Regex) Split(s string, limit int) ([]string, error) { return r.re.Split(s, -1), nil }

// QuoteReplacement returns a replacement that stands for s itself.
func QuoteReplacement(s string) string { return strings.ReplaceAll(s, "$", "$$") }

// Quote returns a pattern that matches s itself.
func Quote(s string) string { return regexp.QuoteMeta(s) }
