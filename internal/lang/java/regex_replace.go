package java

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ReplaceAll replaces every match. In replacement, $1 and ${name} stand for
// groups, and a backslash makes the next character plain.
func (r *Regex) ReplaceAll(s, replacement string) (string, error) {
	return r.replace(s, replacement, false)
}

// ReplaceFirst is ReplaceAll for the first match alone.
func (r *Regex) ReplaceFirst(s, replacement string) (string, error) {
	return r.replace(s, replacement, true)
}

func (r *Regex) replace(s, replacement string, once bool) (result string, err error) {
	search := r.search(s)
	search.once = once
	out, end := make([]byte, 0, 128), 0
	for search.next() {
		match := search.groups
		if match == nil {
			match = []int{search.start, search.end}
		}
		if out, err = r.Expand(append(out, s[end:search.start]...), replacement, s, match); err != nil {
			return "", err
		}
		end = search.end
	}
	if search.err != nil {
		return "", search.err
	}
	if len(out) == 0 {
		return s[end:], nil
	}
	return string(append(out, s[end:]...)), nil
}

// Expand appends replacement to dst, with the groups of one match of s filled in.
func (r *Regex) Expand(dst []byte, replacement, s string, match []int) ([]byte, error) {
	for len(dst) <= len(s)+MaxTextBytes {
		at := strings.IndexAny(replacement, `\$`)
		if at < 0 {
			return append(dst, replacement...), nil
		}
		dst = append(dst, replacement[:at]...)
		special, rest := replacement[at], replacement[at+1:]
		if special == '\\' {
			if rest == "" {
				return nil, errors.New(`the replacement ends in a backslash; write \\ for a plain one`)
			}
			dst, replacement = append(dst, rest[0]), rest[1:]
			continue
		}
		group, size, err := r.cutGroup(rest)
		if err != nil {
			return nil, err
		}
		if start := match[2*group]; start >= 0 {
			dst = append(dst, s[start:match[2*group+1]]...)
		}
		replacement = rest[size:]
	}
	return nil, ErrTextTooLong
}

// cutGroup reads what follows a $. A number takes as many digits as still name a group.
func (r *Regex) cutGroup(text string) (group, size int, err error) {
	if name, _, closed := strings.Cut(text, "}"); closed && len(name) > 1 && name[0] == '{' {
		if group = slices.Index(r.names, name[1:]); group < 0 {
			return 0, 0, fmt.Errorf("the replacement refers to the group %s, which the regex lacks", Excerpt(name[1:]))
		}
		return group, len(name) + 1, nil
	}
	if text == "" || !isDigit(text[0]) {
		return 0, 0, errors.New(`a $ in the replacement must start $1 or ${name}; write \$ for a plain one`)
	}
	for size < len(text) && isDigit(text[size]) && group*10+int(text[size]-'0') <= r.GroupCount() {
		group, size = group*10+int(text[size]-'0'), size+1
	}
	if size == 0 {
		return 0, 0, fmt.Errorf("the replacement refers to group %c, but the regex has %d", text[0], r.GroupCount())
	}
	return group, size, nil
}

var replacementQuoter = strings.NewReplacer(`\`, `\\`, `$`, `\$`)

// QuoteReplacement returns a replacement that stands for s itself.
func QuoteReplacement(s string) string { return replacementQuoter.Replace(s) }
