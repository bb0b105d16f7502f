package expr

import (
	"errors"
	"fmt"
	"strings"
)

// A parser compiles one ${...} as it reads it.
type parser struct {
	*compiler
	text  string
	at    int
	depth int
	// Set when text is the inside of a quoted string, whose offsets are not the
	// source's. Faults are then placed at the string.
	inString bool
	stringAt int
}

func (p *parser) offset(at int) int {
	if p.inString {
		return p.stringAt
	}
	return at
}

func (p *parser) fail(at int, err error) error { return errorAt(p.source, p.offset(at), err) }

func (p *parser) expected(what string) error {
	if p.peek(); p.at == len(p.text) {
		return p.fail(p.at, fmt.Errorf("expected %s, but the expression ends", what))
	}
	return p.fail(p.at, fmt.Errorf("expected %s, found %.1q", what, p.text[p.at:]))
}

// peek skips space and comments, and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for p.at < len(p.text) {
		switch c := p.text[p.at]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			p.at++
		case c == '#' && commentSize(p.text[p.at-1:]) > 0:
			p.at += commentSize(p.text[p.at-1:])
		default:
			return c
		}
	}
	return 0
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) sees(prefix string) bool {
	p.peek()
	return strings.HasPrefix(p.text[p.at:], prefix)
}

func endsWord(c byte) bool { return strings.IndexByte("${}()[],:;/*' \t\r\n", c) >= 0 }

// word reads a name or a number, which may be empty, and tells where it starts.
func (p *parser) word() (word string, at int) {
	p.peek()
	for at = p.at; p.at < len(p.text) && !endsWord(p.text[p.at]); {
		p.at++
	}
	return p.text[at:p.at], at
}

// stringEscapes leaves \\ for unescapeQuoted, since an expression inside the
// string is read again. Other backslashes stay, so a regex needs no doubling.
var stringEscapes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

// quoted reads a string in quotes.
func (p *parser) quoted() (string, error) {
	end := closeQuote(p.text, p.at)
	if end < 0 {
		return "", p.fail(p.at, errors.New("the quote is not closed"))
	}
	inside := p.text[p.at+1 : end]
	p.at = end + 1
	return stringEscapes.Replace(inside), nil
}
