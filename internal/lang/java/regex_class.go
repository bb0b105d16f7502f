package java

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// span returns a range of characters, with their other cases if the flags ask.
func (p *regexParser) span(low, high rune) runeSet {
	return p.folded(runeSet{{low &^ quotedBit, high &^ quotedBit}}, p.flags&unicodeCase != 0)
}

func (p *regexParser) folded(set runeSet, beyondASCII bool) runeSet {
	switch {
	case p.flags&anyCase == 0:
	case beyondASCII:
		set = set.withOtherCases(unicode.MaxRune)
	default:
		set = set.withOtherCases(unicode.MaxASCII)
	}
	p.spend(len(set))
	return set
}

// class reads what follows a [. Union binds tighter than &&, and ^ applies to the whole.
func (p *regexParser) class() runeSet {
	p.enter()
	negated := p.ahead(0) == '^' && p.accept('^')
	result := anyCharacter
	var members runeSet
	empty := true // An empty side of && is no limit.
	for first := true; ; first = false {
		closing := !first && p.accept(']')
		switch {
		case closing, p.peek() == '&' && p.ahead(1) == '&':
			if !empty {
				result = result.intersect(members.union())
				p.spend(len(result))
			}
			if closing {
				if p.depth--; negated {
					return result.complement()
				}
				return result
			}
			p.at, members, empty = p.at+2, nil, true
		case p.peek() == endOfPattern:
			p.fail("a [ is not closed")
			return nil
		default:
			members, empty = append(members, p.member()...), false
		}
	}
}

func (p *regexParser) member() runeSet {
	low := p.next()
	switch low {
	case '[':
		return p.class()
	case '\\':
		if set, ok := p.classEscape(); ok {
			return set
		}
		low = p.characterEscape()
	}
	high := low
	if p.peek() == '-' && p.ahead(1) != ']' && p.ahead(1) != '[' && p.ahead(1) != endOfPattern {
		p.at++
		if high = p.next(); high == '\\' {
			high = p.characterEscape()
		}
		if high&^quotedBit < low&^quotedBit {
			p.fail("the range runs backwards")
		}
	}
	return p.span(low, high)
}

// escape reads what follows a backslash outside a class.
func (p *regexParser) escape() *regexNode {
	if set, ok := p.classEscape(); ok {
		return classNode(set)
	}
	switch r := p.ahead(0); {
	case r >= '1' && r <= '9':
		group := int(p.take() - '0')
		for d := p.ahead(0); d >= '0' && d <= '9' && group*10+int(d-'0') < len(p.names); d = p.ahead(0) {
			group = group*10 + int(p.take()-'0')
		}
		return p.reference(group)
	case strings.ContainsRune("AzZGbBRk", r):
		return p.letterEscape(p.take())
	}
	r := p.characterEscape()
	return classNode(p.span(r, r))
}

func (p *regexParser) letterEscape(letter rune) *regexNode {
	switch letter {
	case 'A':
		return textStart.node()
	case 'z':
		return textEnd.node()
	case 'Z':
		return p.byLineMode(lastLineEnd, unixLastEnd, lastLineEnd, unixLastEnd)
	case 'G':
		return lastMatchEnd.node()
	case 'R':
		crlf := concatenation(classNode(rangesOf("\r\r")), classNode(rangesOf("\n\n")))
		lineBreak := &regexNode{op: opAlternate, children: []*regexNode{crlf, classNode(verticalSpace)}}
		if strings.ContainsRune("?*+{", p.peek()) { // When repeated it never gives back half of \r\n.
			return wrap(opAtomic, lineBreak)
		}
		return lineBreak
	case 'k':
		if !p.accept('<') {
			p.fail(`\k must be followed by <name>`)
		}
		name := p.groupName()
		if !slices.Contains(p.names, name) {
			p.fail("no earlier group is named %s", name)
		}
		return p.reference(slices.Index(p.names, name))
	}
	if p.ahead(0) == '{' && p.ahead(1) == 'g' {
		p.fail(`\b{g} is not supported`)
	}
	boundary := wordBoundary(letter == 'B', p.flags&unicodeClasses != 0)
	p.spend(strings.Count(boundary.exact, "-"))
	return boundary.node()
}

func (p *regexParser) reference(group int) *regexNode {
	return &regexNode{op: opReference, group: group, anyCase: p.flags&anyCase != 0}
}

// classEscape reads an escape such as \d or \p{L}, if one is next.
func (p *regexParser) classEscape() (set runeSet, ok bool) {
	letter := p.ahead(0)
	if !strings.ContainsRune("dDwWsShHvVpP", letter) {
		return nil, false
	}
	p.at++
	wide := p.flags&unicodeClasses != 0
	switch unicode.ToLower(letter) {
	case 'd':
		set = posixClass("Digit", wide)
	case 'w':
		set = posixClass("Word", wide)
	case 's':
		set = posixClass("Space", wide)
	case 'h':
		set = horizontalSpace
	case 'v':
		set = verticalSpace
	default:
		set = p.property(wide)
	}
	if p.spend(len(set)); unicode.IsUpper(letter) {
		set = set.complement()
	}
	return set, true
}

func (p *regexParser) property(wide bool) runeSet {
	name := string(p.next())
	if name == "{" {
		name = p.until('}')
	}
	set := property(name, wide)
	if set == nil {
		p.fail(`\p{%.40s} is not a supported property`, name)
		return nil
	}
	lowered := strings.ToLower(name)
	for _, ending := range [...]string{"lower", "upper", "case", "lu", "ll", "lt"} {
		if strings.HasSuffix(lowered, ending) { // Only the classes of one case heed (?i).
			return p.folded(set, set[len(set)-1].high > unicode.MaxASCII)
		}
	}
	return set
}

// characterEscape reads an escape that stands for one character.
func (p *regexParser) characterEscape() rune {
	r := p.take()
	if i := strings.IndexRune("tnrfae", r); i >= 0 {
		return rune("\t\n\r\f\a\x1B"[i])
	}
	switch {
	case r == endOfPattern, r == 'c' && p.ahead(0) == endOfPattern:
		p.fail("it ends in the middle of an escape")
	case r == 'c':
		return p.take() ^ 0x40
	case r == '0':
		return p.octal()
	case r == 'x' && p.accept('{'):
		return p.hexadecimal(p.until('}'))
	case r == 'x':
		return p.hexadecimal(p.takeText(2))
	case r == 'u':
		return p.utf16Escape()
	case r <= 'z' && (isLetter(byte(r)) || isDigit(byte(r))):
		p.fail(`\%c is not a supported escape here`, r)
	}
	return r
}

func (p *regexParser) takeText(size int) string {
	text := make([]rune, size)
	for i := range text {
		text[i] = p.take()
	}
	return string(text)
}

func (p *regexParser) hexadecimal(digits string) rune {
	code, err := strconv.ParseUint(digits, 16, 31)
	if err != nil || code > unicode.MaxRune {
		p.fail("the escape needs the hexadecimal digits of a character")
	}
	return rune(code)
}

func (p *regexParser) utf16Escape() rune {
	first := p.hexadecimal(p.takeText(4))
	if utf16.IsSurrogate(first) && p.ahead(0) == '\\' && p.ahead(1) == 'u' {
		before := p.at
		p.at += 2
		if pair := utf16.DecodeRune(first, p.hexadecimal(p.takeText(4))); pair != unicode.ReplacementChar || p.err != nil {
			return pair
		}
		p.at = before
	}
	return first
}

func (p *regexParser) octal() rune {
	code, digits := rune(0), 0
	for d := p.ahead(0); digits < 3 && code < 32 && d >= '0' && d <= '7'; d = p.ahead(0) {
		code, digits = code*8+p.take()-'0', digits+1
	}
	if digits == 0 {
		p.fail(`\0 needs octal digits`)
	}
	return code
}
