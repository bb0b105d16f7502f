package jolt

import (
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// step is one part of a path such as a.&1[#2].@(1,id).
type step struct {
	kind   stepKind
	inList bool // it stands in brackets
	name   template
	number int
	lookup *lookup
}

type stepKind uint8

const (
	byName    stepKind = iota // a, &1 or [&1]
	byLookup                  // @(1,a) or [@(1,a)]
	byIndex                   // [3]
	byMatches                 // [#2]
	atEnd                     // []
)

// lookup is @(up,path): a value of the input.
type lookup struct {
	up   int
	path []step
}

func (p *place) parsePath(text string) (path []step) {
	if java.IsBlank(text) {
		return nil
	}
	for rest := text; rest != ""; {
		if rest[0] == '.' {
			rest = rest[1:]
			continue
		}
		end := p.endOfStep(rest)
		if path, rest = append(path, p.parseStep(rest[:end])), rest[end:]; len(path) > formats.MaxDepth {
			p.fail("the path has more than the limit of %d parts", formats.MaxDepth)
		}
	}
	return path
}

func (p *place) endOfStep(text string) int {
	switch {
	case strings.HasPrefix(text, "@("):
		return p.endOfBrackets(text, "()")
	case text[0] == '[':
		end := p.endOfBrackets(text, "[]")
		if end < len(text) && text[end] != '.' && text[end] != '[' {
			p.fail("a dot must stand between %q and %q", text[:end], text[end:])
		}
		return end
	}
	if end := indexBare(text, ".["); end >= 0 {
		return end
	}
	return len(text)
}

// endOfBrackets returns the position after the bracket that closes the first one in text.
func (p *place) endOfBrackets(text, brackets string) int {
	for end, depth := 0, 0; ; {
		i := indexBare(text[end:], brackets)
		if i < 0 {
			p.fail("%q lacks a %c", text, brackets[1])
		}
		if end += i + 1; text[end-1] == brackets[0] {
			depth++
		} else if depth--; depth == 0 {
			return end
		}
	}
}

func (p *place) parseStep(text string) step {
	inside, inList := within(text, "[]")
	switch {
	case inside == "":
		return step{kind: atEnd, inList: true}
	case inside[0] == '@':
		return step{kind: byLookup, inList: inList, lookup: p.parseLookup(inside)}
	case inList && inside[0] == '#':
		return step{kind: byMatches, inList: true, number: p.parseReference(inside).up}
	case inList && inside[0] == '&':
		return step{inList: true, name: template{[]string{"", ""}, []reference{p.parseReference(inside)}}}
	case inList:
		return step{kind: byIndex, inList: true, number: p.fixedIndex(inside)}
	case text[0] == '$' || text[0] == '#':
		p.fail(`a part of a path cannot start with %c; write \\%[1]c for the character`, text[0])
	}
	if i := indexBare(text, "*@"); i >= 0 {
		p.fail(`%c cannot stand in %q, a part of a path; write \\%[1]c for the character`, text[i], text)
	}
	return step{name: p.parseTemplate(text)}
}

// parseLookup reads @name, @2, @(name.name) or @(2,name).
func (p *place) parseLookup(text string) *lookup {
	inside, bracketed := within(text[1:], "()")
	if inside == "" || !bracketed && inside[0] == '(' || hasBare(inside, "@") || strings.Contains(inside, "[]") {
		p.fail(`%q is not a lookup such as @(1,name); write \\@ for the character`, text)
	}
	up, path, counts := cutNumber(inside)
	if path != inside {
		if !counts || path != "" && path[0] != ',' {
			p.fail("a comma must follow the number of levels in %q, as in @(1,name)", text)
		}
		path = strings.TrimPrefix(path, ",")
	}
	if strings.HasPrefix(path, " ") {
		p.warn("the space in %q is part of the name that it looks for", text)
	}
	return &lookup{up, p.parsePath(path)}
}

// address is a step with its references filled in.
type address struct {
	key   string
	index int // or inObject, or pastEnd
}

const (
	inObject = -1
	pastEnd  = -2
)

// outcome tells how far a path could be followed.
type outcome uint8

const (
	found      outcome = iota
	notFound           // the data has no such value, or not one that can be a key or an index
	outOfRange         // the spec refers to a level or a star that it does not have
)

func (m *machine) resolve(s *step) (address, outcome) {
	var key string
	switch s.kind {
	case atEnd:
		return address{index: pastEnd}, found
	case byIndex:
		return address{index: s.number}, found
	case byMatches:
		if l := m.above(s.number); l != nil {
			return address{index: m.levels[l.counter].matches}, found
		}
		return address{}, outOfRange
	case byLookup:
		v, result := m.read(s.lookup)
		if result != found {
			return address{}, result
		}
		var ok bool
		if key, ok = keyFor(v); !ok {
			return address{}, notFound
		}
	default:
		var ok bool
		if key, ok = m.expand(&s.name); !ok {
			return address{}, outOfRange
		}
	}
	if !s.inList {
		return address{key, inObject}, found
	}
	if index, ok := parseIndex(key); ok {
		return address{index: index}, found
	}
	return address{}, notFound
}

// keyFor returns the key that a looked-up value stands for. As in Jolt, a number loses its fraction.
func keyFor(v record.Value) (string, bool) {
	if isNumber(v) {
		v, _ = truncate(v)
	}
	return scalarText(v)
}

func (m *machine) read(l *lookup) (record.Value, outcome) {
	from := m.above(l.up)
	if from == nil {
		return null, outOfRange
	}
	m.spend(len(l.path))
	v := from.value
	for i := range l.path {
		at, result := m.resolve(&l.path[i])
		switch {
		case result != found:
			return null, result
		case at.index == inObject:
			position := m.find(v, at.key, 0)
			if position < 0 {
				return null, notFound
			}
			v = objectOf(v).value(position)
		case at.index >= len(v.Array()):
			return null, notFound
		default:
			v = v.Array()[at.index]
		}
	}
	return v, found
}
