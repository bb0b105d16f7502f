package jolt

import (
	"hash/maphash"
	"slices"

	"github.com/weirflow/weir/sdk/record"
)

// slot is a place in the output of a shift. It holds a finished value, until something is written inside that.
type slot struct {
	value record.Value
	open  *container
}

// container is a list or an object that is being built.
type container struct {
	isList bool
	slots  []slot
	keys   []string
	// Most keys are new when they are written. A bit for each hash shows that without a search.
	hashes [8]uint64
	index  map[string]int // once it is wide
}

var keySeed = maphash.MakeSeed()

// write puts v at path. A place that holds something already becomes a list of both. As in Jolt, nothing is written
// where the path leads through a value of another kind.
func (m *machine) write(path []address, v record.Value) {
	s := &m.output
	for _, at := range path {
		c := m.open(s, at.index != inObject)
		if c == nil {
			return
		}
		s = m.slotAt(c, at)
	}
	if s.open != nil || !isNull(s.value) {
		if m.open(s, true) == nil {
			both := m.newContainer(true)
			both.slots = append(both.slots, *s)
			*s = slot{open: both}
		}
		s = m.slotAt(s.open, address{index: pastEnd})
	}
	s.value = v
}

// open returns the container in s, or nil if s holds something other than the wanted kind or null.
func (m *machine) open(s *slot, list bool) *container {
	if s.open == nil && (isNull(s.value) || list && isList(s.value) || !list && isObject(s.value)) {
		c, o := m.newContainer(list), objectOf(s.value)
		for _, item := range s.value.Array() {
			m.slotAt(c, address{index: pastEnd}).value = item
		}
		for i := range o.size() {
			m.slotAt(c, address{o.key(i), inObject}).value = o.value(i)
		}
		*s = slot{open: c}
	}
	if s.open == nil || s.open.isList != list {
		return nil
	}
	return s.open
}

func (m *machine) newContainer(list bool) *container {
	last := len(m.spare) - 1
	if last < 0 {
		return &container{isList: list}
	}
	c := m.spare[last]
	m.spare[last], m.spare, c.isList = nil, m.spare[:last], list
	return c
}

// slotAt returns a slot of c, and makes it if it is new.
func (m *machine) slotAt(c *container, at address) *slot {
	i := at.index
	switch i {
	case inObject:
		i = c.position(at.key)
	case pastEnd:
		i = len(c.slots)
	}
	if missing := i + 1 - len(c.slots); missing > 0 {
		m.reserve(missing)
		c.slots = slices.Grow(c.slots, missing)[:i+1]
	}
	return &c.slots[i]
}

// position returns where key stands, and adds it if it is new.
func (c *container) position(key string) int {
	if c.index == nil && len(c.keys) == wide {
		c.index = make(map[string]int, 2*wide)
		for i, key := range c.keys {
			c.index[key] = i
		}
	}
	if c.index != nil {
		if i, ok := c.index[key]; ok {
			return i
		}
		c.index[key] = len(c.keys)
	} else {
		hash := maphash.String(keySeed, key)
		word, bit := &c.hashes[hash/64%uint64(len(c.hashes))], uint64(1)<<(hash%64)
		if *word&bit != 0 {
			if i := slices.Index(c.keys, key); i >= 0 {
				return i
			}
		}
		*word |= bit
	}
	c.keys = append(c.keys, key)
	return len(c.keys) - 1
}

// finish returns the value of s, and keeps its small containers for the next input.
func (m *machine) finish(s slot) (v record.Value) {
	c := s.open
	switch {
	case c == nil:
		return s.value
	case c.isList:
		items := make([]record.Value, len(c.slots))
		for i := range items {
			items[i] = m.finish(c.slots[i])
		}
		v = record.Array(items)
	default:
		entries := make([]record.Entry, len(c.slots))
		for i := range entries {
			entries[i] = record.Entry{Key: c.keys[i], Value: m.finish(c.slots[i])}
		}
		v = record.Map(entries)
	}
	if len(c.slots) < wide && len(m.spare) < wide {
		clear(c.slots)
		clear(c.keys)
		*c = container{slots: c.slots[:0], keys: c.keys[:0]}
		m.spare = append(m.spare, c)
	}
	return v
}
