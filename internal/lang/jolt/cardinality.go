package jolt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// cardinalityRule is one key of a cardinality spec. Only the first rule that matches a key applies to it.
type cardinalityRule struct {
	pattern  pattern
	adjust   func(record.Value) record.Value // or nil
	literal  map[string]*cardinalityRule
	computed []*cardinalityRule
}

func compileCardinality(spec source) operation {
	root := &cardinalityRule{}
	root.compileChildren(spec)
	return func(m *machine, input record.Value) record.Value { return m.adjust(root, input) }
}

func (r *cardinalityRule) compileChildren(spec source) {
	members := spec.members()
	if len(members) == 0 {
		spec.fail(`a cardinality has no use for {}; give it keys, "ONE" or "MANY"`)
	}
	r.literal = map[string]*cardinalityRule{}
	for _, member := range members {
		if member.key == "@" {
			r.adjust = parseCardinality(member)
			continue
		}
		if strings.Contains(member.key, "@") {
			member.fail("in a cardinality, @ must be the whole key")
		}
		child := &cardinalityRule{pattern: rawPattern(member.key)}
		if isObject(member.value) {
			child.compileChildren(member)
		} else {
			child.adjust = parseCardinality(member)
		}
		if child.pattern.isLiteral() {
			r.literal[member.key] = child
		} else {
			r.computed = append(r.computed, child)
		}
	}
	slices.SortFunc(r.computed, func(a, b *cardinalityRule) int { return comparePatterns(a.pattern, b.pattern) })
}

func parseCardinality(spec source) func(record.Value) record.Value {
	switch spec.value.Text() {
	case "ONE":
		return one
	case "MANY":
		return many
	}
	spec.fail(`a cardinality is "ONE" or "MANY", and this is %s`, describe(spec.value))
	return nil
}

func one(v record.Value) record.Value {
	switch {
	case !isList(v):
		return v
	case len(v.Array()) == 0:
		return null
	}
	return v.Array()[0]
}

func many(v record.Value) record.Value {
	switch {
	case isList(v):
		return v
	case isNull(v):
		return record.Array(nil)
	}
	return record.Array([]record.Value{v})
}

func (m *machine) adjust(r *cardinalityRule, v record.Value) record.Value {
	if r.adjust != nil {
		v = r.adjust(v)
	}
	if len(r.literal)+len(r.computed) == 0 {
		return v
	}
	return m.rebuilt(v, func(position int, key string, child record.Value) (record.Value, bool) {
		if isList(v) {
			key = strconv.Itoa(position)
		}
		if literal := r.literal[key]; literal != nil {
			return m.adjust(literal, child), true
		}
		for _, computed := range r.computed {
			if m.spend(1); computed.pattern.matches(key) {
				return m.adjust(computed, child), true
			}
		}
		return child, true
	})
}
