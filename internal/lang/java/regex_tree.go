package java

import (
	"fmt"
	"strings"
)

type regexOp uint8

const (
	opClass regexOp = iota
	opConcatenate
	opAlternate
	opRepeat
	opCapture
	opAtomic
	opLook
	opReference
	opAssert
)

const unbounded = -1

// A regexNode is a part of a parsed pattern. Flags are already applied, and every
// character is a class of explicit ranges, so no engine's own meanings come into it.
type regexNode struct {
	op        regexOp
	children  []*regexNode
	class     runeSet
	min, max  int
	lazy      bool
	opening   string // Of a look-around.
	group     int
	anyCase   bool
	assertion *assertion
}

func classNode(class runeSet) *regexNode { return &regexNode{op: opClass, class: class} }

func concatenation(children ...*regexNode) *regexNode {
	return &regexNode{op: opConcatenate, children: children}
}

func wrap(op regexOp, child *regexNode) *regexNode {
	return &regexNode{op: op, children: []*regexNode{child}}
}

// A doubt is a reason why Go's engine may differ from Java's.
type doubt uint8

const (
	inAnyText       doubt = 1 << iota
	ifEndsInBreak         // Java's $ also matches before a last line break.
	ifEmpty               // Java's multi-line ^ never matches at the end.
	ifOtherBreaks         // Go knows only \n.
	ifCombiningMark       // Java's \b counts a mark as part of the letter before it.
)

// An assertion matches a place, not characters.
type assertion struct {
	exact, linear string
	doubts        doubt
	looksBack     bool
}

func (a *assertion) node() *regexNode { return &regexNode{op: opAssert, assertion: a} }

const (
	otherBreaks = "\r\u0085\u2028\u2029"
	lineBreaks  = "\n" + otherBreaks
)

var (
	textStart     = &assertion{`\A`, `\A`, 0, true}
	textEnd       = &assertion{`\z`, `\z`, 0, false}
	lastLineEnd   = &assertion{`(?=(?:\r\n|(?<!\r)\n|[` + otherBreaks + `])?\z)`, `\z`, ifEndsInBreak, false}
	lineEnd       = &assertion{`(?=(?<!\r)\n|[` + otherBreaks + `]|\z)`, `(?m:$)`, ifOtherBreaks, false}
	lineStart     = &assertion{`(?<![^` + lineBreaks + `])(?!\z|(?<=\r)\n)`, `(?m:^)`, ifEmpty | ifEndsInBreak | ifOtherBreaks, true}
	unixLastEnd   = &assertion{`(?=\n?\z)`, `\z`, ifEndsInBreak, false}
	unixLineEnd   = &assertion{`(?![^\n])`, `(?m:$)`, 0, false}
	unixLineStart = &assertion{`(?<![^\n])(?!\z)`, `(?m:^)`, ifEmpty | ifEndsInBreak, true}
	lastMatchEnd  = &assertion{`\G`, "", inAnyText, true}
)

func wordBoundary(negated, unicodeWords bool) *assertion {
	const markedLetter = `[\p{L}\p{Nd}]\p{Mn}`
	before, after := `(?<=[0-9A-Z_a-z]|`+markedLetter+`+)`, `(?:(?=[0-9A-Z_a-z])|(?=\p{Mn})(?<=`+markedLetter+`*))`
	a := &assertion{linear: `\b`, doubts: ifCombiningMark, looksBack: true}
	if unicodeWords {
		word := string(posixClass("Word", true).appendPattern(nil))
		before, after, a.doubts = `(?<=`+word+`)`, `(?=`+word+`)`, inAnyText
	}
	a.exact = fmt.Sprintf(`(?:%s(?!%s)|(?!%[1]s)%[2]s)`, before, after)
	if negated {
		a.exact, a.linear = `(?!`+a.exact+`)`, `\B`
	}
	return a
}

// traits is what a search needs to know to choose an engine.
type traits struct {
	doubts          doubt
	nullable        bool // It may match no characters.
	anchored        bool // It can match only at the start of the text.
	looksBack       bool
	repeatsNullable bool // As in (a*)*, where Go's spans and groups differ from Java's.
}

func (n *regexNode) traits() traits {
	t := traits{nullable: n.op != opClass && n.op != opAlternate, anchored: n.op == opAlternate}
	for i, child := range n.children {
		c := child.traits()
		t.doubts |= c.doubts
		t.looksBack = t.looksBack || c.looksBack
		t.repeatsNullable = t.repeatsNullable || c.repeatsNullable || n.op == opRepeat && n.max != 1 && c.nullable
		if n.op == opAlternate {
			t.nullable, t.anchored = t.nullable || c.nullable, t.anchored && c.anchored
		} else {
			t.nullable, t.anchored = t.nullable && c.nullable, t.anchored || i == 0 && c.anchored
		}
	}
	switch n.op {
	case opRepeat:
		t.nullable, t.anchored = t.nullable || n.min == 0, t.anchored && n.min > 0
	case opAssert:
		t.doubts, t.looksBack, t.anchored = n.assertion.doubts, n.assertion.looksBack, n.assertion == textStart
	case opLook, opReference:
		t.doubts, t.nullable, t.anchored = inAnyText, true, false
	case opAtomic:
		t.doubts = inAnyText
	}
	return t
}

// linearFor reports whether Go's engine and Java's agree on what matches in s.
func (t *traits) linearFor(s string) bool {
	return t.doubts == 0 || t.doubts&inAnyText == 0 &&
		(t.doubts&ifEmpty == 0 || s != "") &&
		(t.doubts&ifEndsInBreak == 0 || len(strings.TrimRight(s, lineBreaks)) == len(s)) &&
		(t.doubts&ifOtherBreaks == 0 || !strings.ContainsAny(s, otherBreaks)) &&
		(t.doubts&ifCombiningMark == 0 || !strings.ContainsFunc(s, isCombiningMark))
}
