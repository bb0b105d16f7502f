package jolt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// mode says which values a modify may set. It is the character that asks for it at the start of a key.
type mode byte

const (
	overwrite  mode = '+'
	fillNull   mode = '~'
	fillAbsent mode = '_'
)

func (o mode) allows(v record.Value, present bool) bool {
	return o == overwrite || !present || o == fillNull && isNull(v)
}

// modifyRule is one key of a modify spec, with its children or the ways to get its value.
type modifyRule struct {
	mode      mode
	ifPresent bool    // the key ends in ?
	pattern   pattern // the key, or the digits of the index
	index     int     // of [3], or -1

	choices []call // the first that gives a value counts

	hasChildren       bool
	literal, computed []*modifyRule
	// The keys of the children may say that this is a list of some size, or an object.
	needsList, needsObject bool
	size                   int
}

func compileModify(spec source, mode mode) operation {
	root := &modifyRule{mode: mode}
	root.compileChildren(spec, mode)
	return func(m *machine, input record.Value) record.Value {
		if isNull(input) || !root.suits(input) {
			return input
		}
		m.enterRoot(input)
		m.modifyChildren(root)
		return m.top().value
	}
}

func (r *modifyRule) compileChildren(spec source, mode mode) {
	r.hasChildren = true
	seen := map[string]bool{}
	for key, member := range spec.sides() {
		child := compileModifyRule(key, member, mode)
		meaning := strings.Join(child.pattern, "\xff") // which no key can hold
		if seen[meaning] {
			member.fail("%q matches the same as a key before it", key)
		}
		seen[meaning] = true
		if r.add(child); r.needsList && r.needsObject {
			member.fail("indexes such as [0] and names cannot stand side by side")
		}
	}
	slices.SortStableFunc(r.computed, func(a, b *modifyRule) int { return comparePatterns(a.pattern, b.pattern) })
}

func (r *modifyRule) add(child *modifyRule) {
	if child.pattern.isLiteral() {
		r.literal = append(r.literal, child)
	} else {
		r.computed = append(r.computed, child)
	}
	r.needsList = r.needsList || child.index >= 0
	r.needsObject = r.needsObject || child.index < 0 && !child.pattern.isAny()
	if !child.ifPresent {
		r.size = max(r.size, child.index+1)
	}
}

func compileModifyRule(key string, spec source, inherited mode) *modifyRule {
	r := &modifyRule{mode: inherited, index: -1}
	if key != "" && strings.IndexByte("+~_", key[0]) >= 0 {
		r.mode, key = mode(key[0]), key[1:]
	}
	if len(key) > 1 && !strings.HasSuffix(key, `\?`) {
		key, r.ifPresent = strings.CutSuffix(key, "?")
	}
	if digits, bracketed := within(key, "[]"); bracketed {
		r.index = spec.fixedIndex(digits)
		key = strconv.Itoa(r.index)
	} else if i := indexBare(key, "@&$#"); i == 0 || hasBare(key, "@&") {
		spec.fail(`the key of a modify is a name, a pattern with * or an index; put \\ before an @, &, $ or # in a name`)
	}
	r.pattern = parsePattern(key)

	switch {
	case sizeOf(spec.value) == 0:
		r.choices = []call{compileCall(spec)}
	case isObject(spec.value):
		r.compileChildren(spec, inherited)
	default:
		for _, choice := range spec.items() {
			r.choices = append(r.choices, compileCall(choice))
		}
	}
	return r
}

// suits tells whether r's children are for such a value. A null suits them if they say what to make in its place.
func (r *modifyRule) suits(v record.Value) bool {
	if isNull(v) {
		return r.needsList || r.needsObject
	}
	return isList(v) && !r.needsObject || isObject(v) && !r.needsList
}
