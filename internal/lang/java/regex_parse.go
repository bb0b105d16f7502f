package java

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	maxRegexBytes   = 64 << 10
	maxRegexNesting = 200
	maxRegexRanges  = 200_000 // In all its classes; \p{L} alone has about 700.
)

type regexFlags uint8

// In the order of flagLetters.
const (
	anyCase regexFlags = 1 << iota
	unixLines
	multiline
	dotAll
	unicodeCase
	comments
	unicodeClasses

	flagLetters = "idmsuxU"
)

const (
	endOfPattern rune = -1
	quotedBit    rune = 1 << 30 // Marks what stood in \Q...\E, so that it equals no special character.
)

// A regexParser keeps its first fault and then acts as if the pattern had ended.
type regexParser struct {
	runes   []rune
	columns []int
	at      int
	flags   regexFlags
	names   []string
	depth   int
	ranges  int
	err     error
}

func parseRegex(pattern string) (tree *regexNode, names []string, err error) {
	if len(pattern) > maxRegexBytes {
		return nil, nil, fmt.Errorf("it is longer than the limit of %d KiB", maxRegexBytes>>10)
	}
	p := regexParser{names: []string{""}}
	p.load([]rune(pattern))
	tree = p.alternation()
	if p.accept(')') {
		p.fail("a ) has no (")
	}
	return tree, p.names, p.err
}

func (p *regexParser) load(pattern []rune) {
	var mark rune
	for i := 0; i < len(pattern); i++ {
		pair := string(pattern[i:min(i+2, len(pattern))])
		switch {
		case mark == 0 && pair == `\Q`, mark != 0 && pair == `\E`:
			mark ^= quotedBit
			i++
		case mark == 0 && pair == `\\`:
			p.runes, p.columns = append(p.runes, '\\', '\\'), append(p.columns, i+1, i+2)
			i++
		default:
			p.runes, p.columns = append(p.runes, pattern[i]|mark), append(p.columns, i+1)
		}
	}
}

// fail notes a fault at the character just read.
func (p *regexParser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("at character %d: %s", p.columns[max(p.at-1, 0)], fmt.Sprintf(format, args...))
	}
	p.at = len(p.runes)
}

// ahead returns a character to come, even if it is space or part of a comment.
func (p *regexParser) ahead(n int) rune {
	if p.at+n >= len(p.runes) {
		return endOfPattern
	}
	return p.runes[p.at+n]
}

func (p *regexParser) take() rune {
	r := p.ahead(0)
	p.at = min(p.at+1, len(p.runes))
	return r
}

func (p *regexParser) peek() rune {
	for inComment := false; p.flags&comments != 0 && p.at < len(p.runes); p.at++ {
		r := p.runes[p.at]
		inComment = r == '#' || inComment && r != '\n' && r != '\r'
		if !inComment && r != ' ' && (r < '\t' || r > '\r') {
			break
		}
	}
	return p.ahead(0)
}

func (p *regexParser) next() rune {
	p.peek()
	return p.take()
}

func (p *regexParser) accept(r rune) bool {
	if p.peek() != r {
		return false
	}
	p.at++
	return true
}

// until reads up to and past a closing character.
func (p *regexParser) until(closing rune) string {
	size := slices.Index(p.runes[p.at:], closing)
	if size < 0 {
		p.fail("a %c is missing", closing)
		return ""
	}
	p.at += size + 1
	return string(p.runes[p.at-size-1 : p.at-1])
}

func (p *regexParser) enter() {
	if p.depth++; p.depth > maxRegexNesting {
		p.fail("it is nested deeper than the limit of %d", maxRegexNesting)
	}
}

// spend counts ranges against the limit, since a short pattern can stand for very many.
func (p *regexParser) spend(ranges int) {
	if p.ranges += ranges; p.ranges > maxRegexRanges {
		p.fail("its classes have more than the limit of %d ranges", maxRegexRanges)
	}
}

func (p *regexParser) alternation() *regexNode {
	alternatives := []*regexNode{p.sequence()}
	for p.accept('|') {
		alternatives = append(alternatives, p.sequence())
	}
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return &regexNode{op: opAlternate, children: alternatives}
}

func (p *regexParser) sequence() *regexNode {
	var nodes []*regexNode
	for r := p.peek(); r != endOfPattern && r != '|' && r != ')'; r = p.peek() {
		if atom := p.atom(); atom != nil {
			nodes = append(nodes, p.repeat(atom))
		}
	}
	return concatenation(nodes...)
}

// atom returns nil for something that only sets flags.
func (p *regexParser) atom() *regexNode {
	if p.peek() == '{' { // Java lets a count follow nothing, and repeats nothing.
		return concatenation()
	}
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return classNode(p.class())
	case '\\':
		return p.escape()
	case '^':
		return p.byLineMode(textStart, textStart, lineStart, unixLineStart)
	case '$':
		return p.byLineMode(lastLineEnd, unixLastEnd, lineEnd, unixLineEnd)
	case '.':
		switch {
		case p.flags&dotAll != 0:
			return classNode(anyCharacter)
		case p.flags&unixLines != 0:
			return classNode(notNewline)
		}
		return classNode(notLineBreak)
	case '*', '+', '?':
		p.fail(`%c has nothing to repeat; write \%[1]c for a plain one`, r)
		return nil
	default:
		return classNode(p.span(r, r))
	}
}

func (p *regexParser) byLineMode(single, singleUnix, multi, multiUnix *assertion) *regexNode {
	switch p.flags & (multiline | unixLines) {
	case 0:
		return single.node()
	case unixLines:
		return singleUnix.node()
	case multiline:
		return multi.node()
	}
	return multiUnix.node()
}

func (p *regexParser) repeat(atom *regexNode) *regexNode {
	n := wrap(opRepeat, atom)
	switch {
	case p.accept('?'):
		n.max = 1
	case p.accept('*'):
		n.max = unbounded
	case p.accept('+'):
		n.min, n.max = 1, unbounded
	case p.accept('{'):
		n.min = p.count()
		if n.max = n.min; p.accept(',') {
			n.max = p.count()
		}
		if n.min == unbounded || !p.accept('}') {
			p.fail(`{ must start a count such as {2} or {2,5}; write \{ for a plain one`)
		} else if n.max != unbounded && n.max < n.min {
			p.fail("the count runs backwards")
		}
	default:
		return atom
	}
	if n.lazy = p.accept('?'); !n.lazy && p.accept('+') {
		return wrap(opAtomic, n)
	}
	return n
}

// count reads a number, or returns unbounded if there is none.
func (p *regexParser) count() int {
	n := unbounded
	for r := p.peek(); r >= '0' && r <= '9'; r = p.peek() {
		if n = max(n, 0)*10 + int(p.take()-'0'); n > math.MaxInt32 {
			p.fail("the count is too large")
		}
	}
	return n
}

func (p *regexParser) group() *regexNode {
	outer := p.flags
	n := &regexNode{op: opLook}
	switch {
	case !p.accept('?'):
		n.op, p.names = opCapture, append(p.names, "")
	case p.accept('>'):
		n.op = opAtomic
	case p.peek() == '=' || p.peek() == '!':
		n.opening = "(?" + string(p.take())
	case p.accept('<'):
		if p.peek() == '=' || p.peek() == '!' {
			n.opening = "(?<" + string(p.take())
			break
		}
		name := p.groupName()
		if slices.Contains(p.names, name) {
			p.fail("two groups are named %s", name)
		}
		n.op, p.names = opCapture, append(p.names, name)
	default:
		if n.op = opConcatenate; p.setFlags() != ':' {
			return nil
		}
	}
	p.enter()
	n.children = []*regexNode{p.alternation()}
	if !p.accept(')') {
		p.fail("a ( is not closed")
	}
	p.flags = outer
	p.depth--
	return n
}

func (p *regexParser) groupName() string {
	name := p.until('>')
	other := func(r rune) bool { return r > 'z' || !isLetter(byte(r)) && !isDigit(byte(r)) }
	if name == "" || !isLetter(name[0]) || strings.ContainsFunc(name, other) {
		p.fail("a group's name is a letter, then letters and digits")
	}
	return name
}

// setFlags reads the flags of (?i-s) or (?i-s:, and returns the character that ends them.
func (p *regexParser) setFlags() rune {
	for on := true; ; {
		r := p.next()
		index := strings.IndexRune(flagLetters, r)
		switch {
		case r == ')' || r == ':':
			return r
		case r == '-' && on:
			on = false
		case index < 0:
			p.fail("(? must start a known kind of group, or flags from %s", flagLetters)
			return endOfPattern
		default:
			flag := regexFlags(1) << index
			if flag == unicodeClasses {
				flag |= unicodeCase
			}
			if p.flags &^= flag; on {
				p.flags |= flag
			}
		}
	}
}
