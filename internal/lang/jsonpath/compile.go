package jsonpath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const blanks = " \t\r\n"

// The characters that end a path, by where it stands.
const (
	endsNothing  = ""
	endsOperand  = blanks + "<>=~!)"
	endsArgument = blanks + ",)"
)

// Compile parses a path. One that starts with neither $ nor @ is read as if "$." came first.
func Compile(text string) (*Path, error) {
	switch {
	case len(text) > MaxPathSize:
		return nil, fmt.Errorf("the JsonPath has %d bytes, over the limit of %d", len(text), MaxPathSize)
	case strings.Trim(text, blanks) == "":
		return nil, errors.New("the JsonPath is empty")
	case !utf8.ValidString(text):
		return nil, errors.New("the JsonPath is not valid UTF-8")
	}
	p := parser{text: strings.TrimRight(text, blanks)}
	if !p.atAny("$@") {
		p.text, p.implied = "$."+p.text, len("$.")
	}
	path, err := p.path(endsNothing)
	if err != nil {
		return nil, fmt.Errorf("invalid JsonPath %.200q: %w", text, err)
	}
	path.missing.path = text
	return path, nil
}

type parser struct {
	text    string
	pos     int
	implied int // bytes at the start of text that the user did not write
	depth   int
}

// path reads from $ or @ up to one of the characters in ends.
func (p *parser) path(ends string) (*Path, error) {
	start, relative := p.pos, p.atAny("@")
	p.pos++
	if !p.ended(ends) && !p.atAny(".[") {
		return nil, p.errorf("expected . or [ after %c", p.text[start])
	}
	var steps []step
	for !p.ended(ends) {
		if ends == endsNothing && len(steps) > 0 && p.pos == len(p.text)-1 && !p.atAny(".") {
			break // Jayway overlooks one stray character at the end, so working flows have them.
		}
		if p.take("..") {
			steps = append(steps, step{kind: stepScan})
		} else {
			p.take(".")
		}
		s, err := p.step(ends)
		if err != nil {
			return nil, err
		}
		s.missing.path = p.text[start:p.pos]
		steps = append(steps, s)
	}
	text := p.text[start:p.pos]
	steps, err := callOnWholeScan(text, steps)
	return newPath(text, relative, steps), err
}

func (p *parser) step(ends string) (step, error) {
	switch {
	case p.ended(ends) || p.atAny("."):
		return step{}, p.errorf("expected a name, * or [ after the dot")
	case p.take("*"):
		return step{kind: stepWildcard}, nil
	case p.take("["):
		s, err := p.bracket()
		if err == nil {
			err = p.expect("]")
		}
		return s, err
	}
	name := p.until(ends + " .[(")
	switch {
	case p.atAny("("):
		return p.call(name, ends)
	case p.atAny(" ") && ends == endsNothing:
		return step{}, p.errorf("unexpected space; remove it, or write a name with spaces as ['my name']")
	}
	return step{kind: stepNames, names: []string{name}}, nil
}

// bracket reads what stands between [ and ].
func (p *parser) bracket() (step, error) {
	p.skipBlanks()
	switch {
	case p.take("*"):
		return step{kind: stepWildcard}, nil
	case p.take("?"):
		filter, err := p.group()
		return step{kind: stepFilter, filter: filter}, err
	case p.atAny(`'"`):
		return p.names()
	case p.atAny("0123456789-:"):
		return p.indexes()
	}
	return step{}, p.errorf("expected a quoted name, an index, a slice, * or ?( after [")
}

func (p *parser) names() (step, error) {
	s := step{kind: stepNames}
	for more := true; more; more = p.takeAfterBlanks(",") {
		p.skipBlanks()
		name, err := p.quoted()
		if err != nil {
			return s, err
		}
		s.names = append(s.names, name)
	}
	return s, nil
}

func (p *parser) indexes() (step, error) {
	start := p.pos
	text := strings.TrimRight(p.while("0123456789-:,"+blanks), blanks)
	if bounds := strings.Split(text, ":"); len(bounds) > 1 {
		from, hasFrom := parseIndex(bounds[0])
		to, hasTo := parseIndex(bounds[1]) // Jayway accepts a third number and does not use it.
		if hasFrom != (bounds[0] != "") || hasTo != (bounds[1] != "") || !hasFrom && !hasTo {
			return step{}, p.errorAt(start, "a slice is written [from:to], [from:] or [:to]")
		}
		return step{kind: stepSlice, slice: slice{from, to, hasFrom, hasTo}}, nil
	}
	s := step{kind: stepIndexes}
	for item := range strings.SplitSeq(text, ",") {
		index, ok := parseIndex(strings.Trim(item, blanks))
		if !ok {
			return s, p.errorAt(start, "%.20q is not an index", item)
		}
		s.indexes = append(s.indexes, index)
	}
	return s, nil
}

func parseIndex(text string) (int, bool) {
	index, err := strconv.ParseInt(text, 10, 32)
	return int(index), err == nil
}

// nest counts one level of nesting, which the caller undoes with unnest.
func (p *parser) nest() error {
	if p.depth++; p.depth > MaxPathDepth {
		return p.errorf("nested more than %d deep", MaxPathDepth)
	}
	return nil
}

func (p *parser) unnest() { p.depth-- }

func (p *parser) atAny(chars string) bool {
	return p.pos < len(p.text) && strings.IndexByte(chars, p.text[p.pos]) >= 0
}

func (p *parser) ended(ends string) bool { return p.pos == len(p.text) || p.atAny(ends) }

func (p *parser) take(token string) bool {
	found := strings.HasPrefix(p.text[p.pos:], token)
	if found {
		p.pos += len(token)
	}
	return found
}

func (p *parser) takeAfterBlanks(token string) bool {
	p.skipBlanks()
	return p.take(token)
}

func (p *parser) expect(token string) error {
	if !p.takeAfterBlanks(token) {
		return p.errorf("expected %s", token)
	}
	return nil
}

func (p *parser) skipBlanks() { p.while(blanks) }

func (p *parser) while(chars string) string {
	start := p.pos
	for p.atAny(chars) {
		p.pos++
	}
	return p.text[start:p.pos]
}

func (p *parser) until(chars string) string {
	start := p.pos
	for !p.ended(chars) {
		p.pos++
	}
	return p.text[start:p.pos]
}

func (p *parser) errorf(format string, args ...any) error { return p.errorAt(p.pos, format, args...) }

func (p *parser) errorAt(pos int, format string, args ...any) error {
	column := utf8.RuneCountInString(p.text[:pos]) - p.implied + 1
	return fmt.Errorf("at character %d: %w", column, fmt.Errorf(format, args...))
}
