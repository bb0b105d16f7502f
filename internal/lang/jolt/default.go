package jolt

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

// defaultRule is one key of a default spec. Only a single name adds what is absent: * and a|b fill what is there.
type defaultRule struct {
	key     string
	names   []string // none for *
	indexes []int    // the names, if the parent is a list
	adds    bool

	value       record.Value
	hasChildren bool
	isList      bool // the key ends in []
	children    []*defaultRule
	size        int // that a list needs for the children
}

var errListForObject = errors.New(`the input is a list, and the default spec is for an object; put it under "*" to apply it to each item`)

func compileDefault(spec source) operation {
	forObject, forList := &defaultRule{}, (*defaultRule)(nil)
	forObject.compileChildren(spec)
	if !slices.ContainsFunc(forObject.children, (*defaultRule).namesAKey) {
		forList = &defaultRule{isList: true}
		forList.compileChildren(spec)
	}
	return func(m *machine, input record.Value) record.Value {
		switch {
		case !isList(input):
			return m.fill(forObject, input)
		case forList == nil:
			panic(failure{errListForObject})
		}
		return m.fill(forList, input)
	}
}

// namesAKey tells whether r cannot be meant for a list.
func (r *defaultRule) namesAKey() bool {
	return slices.ContainsFunc(r.names, func(name string) bool {
		index, ok := parseIndex(name)
		return !ok || index >= formats.MaxValues
	})
}

func (r *defaultRule) compileChildren(spec source) {
	r.hasChildren = true
	for _, member := range spec.members() {
		child := &defaultRule{value: member.value}
		child.key, child.isList = strings.CutSuffix(member.key, "[]")
		if child.key != "*" {
			if strings.Contains(child.key, "*") {
				member.fail("in a default, * must be the whole key")
			}
			child.names, child.adds = alternatives(child.key), !hasBare(child.key, "|")
		}
		for i := 0; r.isList && i < len(child.names); i++ {
			child.indexes = append(child.indexes, member.fixedIndex(child.names[i]))
			if child.adds {
				r.size = max(r.size, child.indexes[i]+1)
			}
		}
		if isObject(member.value) {
			child.compileChildren(member)
		}
		r.children = append(r.children, child)
	}
	slices.SortStableFunc(r.children, func(a, b *defaultRule) int {
		if a.adds && b.adds {
			return 0
		}
		return cmp.Or(cmp.Compare(a.breadth(), b.breadth()), compareText(a.key, b.key))
	})
}

// breadth orders rules: the one that names the fewest keys goes first.
func (r *defaultRule) breadth() int {
	switch {
	case r.adds:
		return 0
	case r.key == "*":
		return math.MaxInt
	}
	return len(r.names)
}

// fill returns v with the defaults of r.
func (m *machine) fill(r *defaultRule, v record.Value) record.Value {
	m.spend(1)
	switch {
	case !r.hasChildren && isNull(v):
		return r.value
	case r.hasChildren && r.isList && (isNull(v) || isList(v)):
		return m.fillList(r, m.padded(v.Array(), r.size))
	case r.hasChildren && !r.isList && (isNull(v) || isObject(v)):
		return m.fillObject(r, v)
	}
	return v
}

func (m *machine) fillList(r *defaultRule, items []record.Value) record.Value {
	for _, child := range r.children {
		for i := 0; child.key == "*" && i < len(items); i++ {
			items[i] = m.fill(child, items[i])
		}
		for _, i := range child.indexes {
			if i < len(items) {
				items[i] = m.fill(child, items[i])
			}
		}
	}
	return record.Array(items)
}

func (m *machine) fillObject(r *defaultRule, v record.Value) record.Value {
	m.spend(sizeOf(v) + len(r.children))
	entries := objectOf(v).copyEntries(len(r.children))
	for _, child := range r.children {
		for i := 0; child.key == "*" && i < len(entries); i++ {
			entries[i].Value = m.fill(child, entries[i].Value)
		}
		for _, name := range child.names {
			i := object{entries: entries}.search(name, 0)
			if m.spend(len(entries) / wide); i < 0 && child.adds {
				m.reserve(1)
				i, entries = len(entries), append(entries, record.Entry{Key: name})
			}
			if i >= 0 {
				entries[i].Value = m.fill(child, entries[i].Value)
			}
		}
	}
	return record.Map(entries)
}
