package jolt

import (
	"fmt"
	"strings"
)

// reference is &(up,group) or $(up,group): the key that matched some levels up, or what one of its stars did.
type reference struct{ up, group int }

// cutReference reads what follows an & or a $.
func (p *place) cutReference(text string) (r reference, rest string) {
	inside, bracketed := strings.CutPrefix(text, "(")
	up, rest, ok := cutNumber(inside)
	if !bracketed && (ok || rest == text) {
		return reference{up: up}, rest
	}
	r.up = up
	if after, hasGroup := strings.CutPrefix(rest, ","); ok && hasGroup {
		r.group, rest, ok = cutNumber(after)
	}
	rest, closed := strings.CutPrefix(rest, ")")
	if !ok || !closed {
		p.fail("%q does not start with a reference such as 1 or (1,2)", text)
	}
	return r, rest
}

func (p *place) parseReference(text string) reference {
	r, rest := p.cutReference(text[1:])
	if rest != "" {
		p.fail(`%q is not a reference such as %[2]c1 or %[2]c(1,2); write \\%[2]c for the character`, text, text[0])
	}
	return r
}

// key returns what r refers to, and whether there is such a thing.
func (m *machine) key(r reference) (string, bool) {
	switch l := m.above(r.up); {
	case l == nil || r.group > l.endGroup-l.firstGroup:
		return "", false
	case r.group == 0:
		return l.key, true
	default:
		return m.groups[l.firstGroup+r.group-1], true
	}
}

// template is a name with references in it, such as id-&1. Its texts stand around the references.
type template struct {
	texts      []string
	references []reference
}

func (p *place) parseTemplate(text string) (t template) {
	for {
		i := indexBare(text, "&")
		if i < 0 {
			t.texts = append(t.texts, unescape(text))
			return t
		}
		r, rest := p.cutReference(text[i+1:])
		t.texts, t.references, text = append(t.texts, unescape(text[:i])), append(t.references, r), rest
	}
}

// String spells every reference in full, so that & and &(0,0) are one key.
func (t template) String() string {
	var text strings.Builder
	for i, r := range t.references {
		fmt.Fprintf(&text, "%s&(%d,%d)", t.texts[i], r.up, r.group)
	}
	return text.String() + t.texts[len(t.references)]
}

func (m *machine) expand(t *template) (string, bool) {
	switch {
	case len(t.references) == 0:
		return t.texts[0], true
	case len(t.references) == 1 && t.texts[0] == "" && t.texts[1] == "":
		return m.key(t.references[0])
	}
	var room [64]byte
	name := append(room[:0], t.texts[0]...)
	for i, r := range t.references {
		key, ok := m.key(r)
		if !ok {
			return "", false
		}
		m.reserveText(len(key) + len(t.texts[i+1]))
		name = append(append(name, key...), t.texts[i+1]...)
	}
	return string(name), true
}
