package jolt

import (
	"slices"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// shiftRule is one key of a shift spec, with its children or the paths that it writes to.
type shiftRule struct {
	at   *place
	kind keyKind

	text     string // alike in keys of one kind that mean the same; a literalKey matches it, and a constantKey writes it
	index    int    // of a literalKey in a list, or -1
	pattern  pattern
	template template
	lookup   *lookup

	outputs [][]step

	hasChildren bool
	// Special children do not depend on the keys of the input, and run first. The others are tried in their order.
	special, literal, computed []*shiftRule
	byKey                      map[string]*shiftRule
	// contested says that a key may match a literal child and a computed one. It decides the order of the output.
	contested bool
}

type keyKind uint8

const (
	literalKey  keyKind = iota // name
	templateKey                // &1
	patternKey                 // a-*
	selfKey                    // @
	lookupKey                  // @(1,name)
	nameKey                    // $
	constantKey                // #text
)

func compileShift(spec source) operation {
	root := &shiftRule{at: spec.place}
	root.compileChildren(spec)
	return func(m *machine, input record.Value) record.Value {
		m.enterRoot(input)
		m.shiftChildren(root, input)
		output := m.output
		m.output = slot{}
		return m.finish(output)
	}
}

func (r *shiftRule) compileChildren(spec source) {
	r.hasChildren, r.byKey = true, map[string]*shiftRule{}
	if isObject(spec.value) && sizeOf(spec.value) == 0 {
		spec.fail("a shift has no use for {}; give it keys, or write null to drop the value")
	}
	type meaning struct {
		kind keyKind
		text string
	}
	seen := map[meaning]bool{}
	for key, member := range spec.sides() {
		if child := compileShiftRule(key, member); child != nil {
			if seen[meaning{child.kind, child.text}] {
				member.fail("%q matches the same as a key before it", key)
			}
			seen[meaning{child.kind, child.text}] = true
			r.add(child)
		}
	}
	const comparisonsPerPart = 1000
	spec.count(len(r.literal) * len(r.computed) / comparisonsPerPart)
	slices.SortStableFunc(r.computed, func(a, b *shiftRule) int {
		if a.kind == patternKey && b.kind == patternKey {
			return comparePatterns(a.pattern, b.pattern)
		} else if a.kind == b.kind {
			return longerFirst(a.text, b.text)
		}
		return int(a.kind) - int(b.kind)
	})
	r.contested = slices.ContainsFunc(r.computed, func(computed *shiftRule) bool {
		return slices.ContainsFunc(r.literal, func(literal *shiftRule) bool {
			return computed.kind == templateKey || computed.pattern.matches(literal.text)
		})
	})
}

func (r *shiftRule) add(child *shiftRule) {
	switch child.kind {
	case literalKey:
		r.literal, r.byKey[child.text] = append(r.literal, child), child
	case templateKey, patternKey:
		r.computed = append(r.computed, child)
	default:
		r.special = append(r.special, child)
	}
}

// compileShiftRule returns nil for a key that can match nothing.
func compileShiftRule(key string, spec source) *shiftRule {
	r := &shiftRule{at: spec.place}
	if _, bracketed := within(key, "[]"); bracketed {
		spec.warn(`%q matches nothing; in a shift, the items of a list have keys such as "0"`, key)
		return nil
	}
	r.parseKey(key)
	switch {
	case isObject(spec.value) && (r.kind == selfKey || r.kind == nameKey):
		spec.fail("%q must be given a path to write to, and no keys", key)
	case isObject(spec.value):
		r.compileChildren(spec)
	case !isNull(spec.value):
		for _, output := range spec.itemsOrSelf() {
			if !isText(output.value) {
				output.fail("a shift takes a path, a list of paths, an object or null, and this is %s", describe(output.value))
			}
			r.outputs = append(r.outputs, output.parsePath(output.value.Text()))
		}
	}
	return r
}

func (r *shiftRule) parseKey(key string) {
	switch {
	case key == "@":
		r.kind = selfKey
	case strings.HasPrefix(key, "@"):
		r.kind, r.text, r.lookup = lookupKey, key, r.at.parseLookup(key)
	case strings.HasPrefix(key, "$"):
		r.kind, r.template = nameKey, template{[]string{"", ""}, []reference{r.at.parseReference(key)}}
		r.text = r.template.String()
	case strings.HasPrefix(key, "#"):
		text, bracketed := within(key[1:], "()")
		if !bracketed && (text == "" || text[0] == '(') {
			r.at.fail(`%q is not a constant such as #text or #(text); write \\# for the character`, key)
		}
		r.kind, r.text = constantKey, unescape(text)
	case hasBare(key, "@"):
		r.at.fail(`@ can only start a key, and stands inside %q; write \\@ for the character`, key)
	case hasBare(key, "&") && hasBare(key, "*"):
		r.at.fail("%q has both & and *, which cannot be mixed", key)
	case hasBare(key, "&"):
		r.kind, r.template = templateKey, r.at.parseTemplate(key)
		r.text = r.template.String()
	case hasBare(key, "*"):
		r.kind, r.text, r.pattern = patternKey, key, parsePattern(key)
	default:
		r.text = unescape(key)
		r.index, _ = parseIndex(r.text)
	}
}
