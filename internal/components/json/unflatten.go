package json

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/lang/jsonstring"
)

// maxUnflattenedValues bounds the tree, which a name such as a[999999999] could otherwise make of any size.
const maxUnflattenedValues = 2_000_000

var (
	errTooManyValues = fmt.Errorf("the result has more than the limit of %d values", maxUnflattenedValues)
	errPlaceTaken    = errors.New("another value has its place")
)

// node is a value under construction. One without a kind is a gap in an array, and is written as null.
type node struct {
	kind     byte // '{', '[', or 's' for a scalar
	text     []byte
	name     string // within an object
	children []*node
	byName   map[string]*node
}

// step is one part of a path: a name, or an index if that is not negative.
type step struct {
	name  string
	index int
}

type unflattening struct {
	*cursor
	pathStyle
	values int
}

func unflatten(document *cursor, style pathStyle) ([]byte, error) {
	u, root := unflattening{cursor: document, pathStyle: style}, &node{}
	size := len(document.rest)
	if err := u.fill(root, true, 0); err != nil {
		return nil, err
	}
	return root.appendTo(make([]byte, 0, size)), nil
}

// fill puts the next value in n. Names are paths at the top and in the objects of an array, as flatten leaves them.
func (u *unflattening) fill(n *node, hasPaths bool, depth int) error {
	if depth > maxFlattenedDepth {
		return errTooDeep
	}
	if !u.opens() {
		if n.kind != 0 {
			return errPlaceTaken
		}
		n.kind, n.text = 's', u.scalar()
		return nil
	}
	kind, empty := u.peek(), !u.filled()
	u.skip()
	for index := 0; !u.closes(); index++ {
		if kind == '[' {
			if err := u.fillAt(n, []step{{index: index}}, true, depth); err != nil {
				return err
			}
			continue
		}
		name := string(u.name())
		path := []step{{name, -1}}
		if hasPaths {
			path = u.steps(name)
		}
		if err := u.fillAt(n, path, false, depth); err == errPlaceTaken { //nolint:errorlint // only the innermost name is told
			return fmt.Errorf("the name %.100q cannot be unflattened, since %w", name, err)
		} else if err != nil {
			return err
		}
	}
	if empty {
		return n.become(kind)
	}
	return nil
}

func (u *unflattening) fillAt(n *node, path []step, hasPaths bool, depth int) (err error) {
	if depth += len(path); depth > maxFlattenedDepth {
		return errTooDeep
	}
	for _, next := range path {
		if n, err = u.child(n, next); err != nil {
			return err
		}
	}
	return u.fill(n, hasPaths, depth)
}

func (u *unflattening) child(n *node, at step) (*node, error) {
	kind, more := byte('['), max(at.index-len(n.children)+1, 0)
	if at.index < 0 {
		if kind, more = '{', 1; n.byName[at.name] != nil {
			return n.byName[at.name], nil
		}
	}
	if err := n.become(kind); err != nil {
		return nil, err
	}
	if u.values += more; u.values > maxUnflattenedValues {
		return nil, errTooManyValues
	}
	for range more {
		n.children = append(n.children, &node{name: at.name})
	}
	if kind == '[' {
		return n.children[at.index], nil
	}
	if n.byName == nil {
		n.byName = map[string]*node{}
	}
	n.byName[at.name] = n.children[len(n.children)-1]
	return n.byName[at.name], nil
}

func (n *node) become(kind byte) error {
	if n.kind != 0 && n.kind != kind {
		return errPlaceTaken
	}
	n.kind = kind
	return nil
}

func (n *node) appendTo(out []byte) []byte {
	switch n.kind {
	case 0:
		return append(out, "null"...)
	case 's':
		return append(out, n.text...)
	}
	out = append(out, n.kind)
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == '{' {
			out, _ = jsonstring.AppendQuoted(out, child.name) // it is a part of a valid name
			out = append(out, ':')
		}
		out = child.appendTo(out)
	}
	if n.kind == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}

// steps takes a path apart. A name that has no step is one itself.
func (s pathStyle) steps(path string) (steps []step) {
	if s.dotted() {
		for part := range strings.SplitSeq(path, s.separator) {
			if steps = append(steps, step{part, indexIn(part)}); len(steps) > maxFlattenedDepth {
				break
			}
		}
		return steps
	}
	for rest := path; rest != "" && len(steps) <= maxFlattenedDepth; {
		if next, after, ok := bracketed(rest); ok {
			steps, rest = append(steps, next), after
			continue
		}
		// A bracket that opens no step is a part of the name.
		end := strings.IndexAny(rest, s.separator+"[")
		switch {
		case end < 0:
			end = len(rest)
		case rest[end] == '[':
			if _, _, ok := bracketed(rest[end:]); !ok {
				end = len(strings.SplitN(rest, s.separator, 2)[0])
			}
		}
		if end > 0 {
			steps = append(steps, step{rest[:end], -1})
		}
		rest = strings.TrimPrefix(rest[end:], s.separator)
	}
	if len(steps) == 0 {
		return []step{{path, -1}}
	}
	return steps
}

// bracketed reads [1] or ["a.b"] at the start of text.
func bracketed(text string) (_ step, rest string, ok bool) {
	if quoted, isName := strings.CutPrefix(text, `["`); isName {
		name, rest, ok := strings.Cut(quoted, `"]`)
		return step{name, -1}, rest, ok
	}
	inside, opened := strings.CutPrefix(text, "[")
	if !opened {
		return step{}, "", false
	}
	digits, rest, closed := strings.Cut(inside, "]")
	index := indexIn(strings.TrimSpace(digits))
	return step{index: index}, rest, closed && index >= 0
}

// indexIn returns -1 for all but the plain spelling of a number, so that 007 stays a name.
func indexIn(text string) int {
	if n, err := strconv.ParseUint(text, 10, 31); err == nil && (text[0] != '0' || len(text) == 1) {
		return int(n)
	}
	return -1
}
