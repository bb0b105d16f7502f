package jolt

import (
	"fmt"
	"sync"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

const (
	maxParts = 100_000    // of a spec
	maxSteps = 50_000_000 // of one operation on one input
)

var (
	errTooMuchWork = fmt.Errorf("an operation of the spec takes more than the limit of %d steps", maxSteps)
	errTooMany     = fmt.Errorf("the spec makes more than the limit of %d values", formats.MaxValues)
	errTooDeep     = fmt.Errorf("the spec nests its result deeper than the limit of %d levels", formats.MaxDepth)
)

// machine is the working memory of one Apply.
type machine struct {
	// What the present operation may still use.
	steps, values, text int

	// levels is the way from the root to the value at hand, which references such as &2 count back along.
	levels []level
	groups []string // what the stars of those levels matched

	indexes map[identity]map[string]int

	// If the machine lends, the objects that it makes lie in lent, and are good only until it is released.
	lends bool
	lent  []record.Entry

	// Of shift.
	output slot
	path   []address
	spare  []*container

	// Of modify.
	arguments []record.Value
	sawDraft  bool
}

type level struct {
	value record.Value
	key   string
	// The level's stars matched machine.groups[firstGroup:endGroup].
	firstGroup, endGroup int

	// In a shift, matches counts the children that have matched, for [#2]. It is kept in levels[counter], since a
	// key with @ shares its parent's.
	matches, counter int

	// In a modify, the value is at this position of its parent. A draft is a copy that may be changed in place.
	position int
	isDraft  bool
	entries  []record.Entry // of an object's draft, with their room to grow
}

var machines = sync.Pool{New: func() any { return new(machine) }}

func (m *machine) start() {
	m.steps, m.values, m.text = maxSteps, formats.MaxValues, java.MaxTextBytes
}

// release returns m to the pool, without anything that would keep an input alive.
func (m *machine) release() {
	clear(m.levels[:cap(m.levels)])
	clear(m.groups[:cap(m.groups)])
	clear(m.path[:cap(m.path)])
	clear(m.arguments[:cap(m.arguments)])
	clear(m.lent)
	m.indexes, m.lends, m.lent = nil, false, m.lent[:0]
	machines.Put(m)
}

// newEntries returns an empty list with room for count.
func (m *machine) newEntries(count int) []record.Entry {
	const mostLent = 1024
	start := len(m.lent)
	if !m.lends || start+count > mostLent {
		return make([]record.Entry, 0, count)
	}
	if m.lent == nil {
		m.lent = make([]record.Entry, 0, mostLent)
	}
	m.lent = m.lent[:start+count]
	return m.lent[start : start : start+count]
}

func (m *machine) spend(steps int) {
	if m.steps -= steps; m.steps < 0 {
		panic(failure{errTooMuchWork})
	}
}

// reserve is called before that many values are made.
func (m *machine) reserve(values int) {
	if values > m.values {
		panic(failure{errTooMany})
	}
	m.values -= values
}

func (m *machine) reserveText(bytes int) {
	if m.text -= bytes; m.text < 0 {
		panic(failure{java.ErrTextTooLong})
	}
}

// measure reserves all of v as it would be written out. Sharing lets a few operations make a value of any size.
func (m *machine) measure(v record.Value, depth int) {
	switch v.Kind() {
	case record.KindArray, record.KindMap, record.KindRecord:
		if depth == formats.MaxDepth {
			panic(failure{errTooDeep})
		}
		o := objectOf(v)
		m.reserve(len(v.Array()) + o.size())
		for _, item := range v.Array() {
			m.measure(item, depth+1)
		}
		for i := range o.size() {
			m.text -= len(o.key(i))
			m.measure(o.value(i), depth+1)
		}
		m.reserveText(0)
	default:
		m.reserveText(len(v.Text()) + len(v.Bytes()))
	}
}

// enter adds a level whose stars matched the groups from firstGroup on.
func (m *machine) enter(value record.Value, key string, firstGroup int) {
	m.levels = append(m.levels, level{value: value, key: key, firstGroup: firstGroup, endGroup: len(m.groups), counter: len(m.levels)})
}

// enterRoot adds the two levels that Jolt has above the keys of a spec.
func (m *machine) enterRoot(input record.Value) {
	m.levels, m.groups = m.levels[:0], m.groups[:0]
	m.enter(input, "root", 0)
	m.enter(input, "root", 0)
}

func (m *machine) leave() {
	m.levels = m.levels[:len(m.levels)-1]
	m.groups = m.groups[:m.top().endGroup]
}

func (m *machine) top() *level { return &m.levels[len(m.levels)-1] }

// above returns the level that lies up levels above the top, or nil.
func (m *machine) above(up int) *level {
	if up >= len(m.levels) {
		return nil
	}
	return &m.levels[len(m.levels)-1-up]
}
