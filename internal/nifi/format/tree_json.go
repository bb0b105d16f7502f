package format

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// residueKey is the field in which an export keeps what NiFi has no place for.
const residueKey = "weir"

type jsonParser struct {
	*jsontext.Decoder
	budget
	text          string
	line, counted int // the line at an offset
}

func parseJSON(text string) (*node, error) {
	// Java writes half of a surrogate pair if a string has one.
	p := jsonParser{Decoder: jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true)), text: text, line: 1}
	document := &node{}
	if err := p.value(document, ""); err != nil {
		return nil, p.explain(err)
	}
	if rest := strings.TrimLeft(text[p.InputOffset():], " \t\n"); rest != "" {
		return nil, errorAt(p.lineAt(len(text)-len(rest)), "there is more after the end of the JSON; a file holds one flow")
	}
	return document.children[0], nil
}

// value adds the next value to parent, or each of its items if it is a list.
func (p *jsonParser) value(parent *node, key string) error {
	before := int(p.InputOffset())
	token, err := p.ReadToken()
	if err != nil {
		return err
	}
	n := &node{key: key, line: int32(p.lineAt(int(p.InputOffset())))}
	if err := p.spend(int(n.line), p.StackDepth()); err != nil {
		return err
	}
	switch token.Kind() {
	case '[':
		for p.PeekKind() != ']' {
			if err := p.value(parent, key); err != nil {
				return err
			}
		}
		_, err := p.ReadToken()
		return err
	case '{':
		if err := p.members(n); err != nil {
			return err
		}
		if key == residueKey {
			n.value = strings.TrimLeft(p.text[before:p.InputOffset()], ",: \t\n")
		}
	case 'n':
	default:
		n.value, n.leaf = token.String(), true
	}
	parent.children = append(parent.children, n)
	return nil
}

func (p *jsonParser) members(n *node) error {
	n.children = []*node{}
	for {
		name, err := p.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		if err := p.value(n, name.String()); err != nil {
			return err
		}
	}
}

func (p *jsonParser) lineAt(offset int) int {
	if offset = min(offset, len(p.text)); offset > p.counted {
		p.line += strings.Count(p.text[p.counted:offset], "\n")
		p.counted = offset
	}
	return p.line
}

func (p *jsonParser) explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return cutOff(p.text)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errorAt(p.lineAt(int(syntax.ByteOffset)), "%.80q appears twice in one object; keep one", syntax.JSONPointer.LastToken())
	case ok:
		return errorAt(p.lineAt(int(syntax.ByteOffset)), "the JSON is broken: %v", syntax.Err)
	}
	return err
}
