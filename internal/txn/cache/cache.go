// Package cache is the built-in cache: a bounded map that a flow's steps share, and that is saved with its checkpoints.
//
// A transaction takes the map's turn when it first reads it, and keeps it until it has committed. So transactions that
// use one map are serial, and none is ever undone for another's sake.
package cache

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/txn/ranked"
)

// Eviction chooses the entry that makes room for a new one.
type Eviction uint8

// The evictions.
const (
	LeastFrequentlyUsed Eviction = iota
	LeastRecentlyUsed
	FirstIn
)

// Options names them as NiFi does.
func (Eviction) Options() map[string]Eviction {
	return map[string]Eviction{
		"Least Frequently Used": LeastFrequentlyUsed, "Least Recently Used": LeastRecentlyUsed, "First In, First Out": FirstIn,
	}
}

// Limits bound a map.
type Limits struct {
	Entries  int
	Bytes    int64         // of keys and values
	Age      time.Duration // since an entry was written; zero for any
	Eviction Eviction
}

// Spec names a map within its flow, and bounds it.
type Spec struct {
	ID string
	Limits
}

// Owner is a service that stands for a map.
type Owner interface{ BuiltIn() Spec }

// FlowID is the id of the map that needs no service.
const FlowID = "@cache"

// OfFlow returns the map that needs no service.
func OfFlow() Spec {
	return Spec{FlowID, Limits{Entries: 1_000_000, Bytes: 256 << 20, Eviction: LeastRecentlyUsed}}
}

// Change stores a value, or removes the key if Value is nil.
type Change struct {
	Key   string
	Value []byte
	Life  time.Duration // zero for as long as the limits allow
}

// An entry is made anew by each write.
type entry struct {
	key              string
	value            []byte
	written, lastUse int64 // readings of the map's clock
	life             time.Duration
	deadline         int64 // zero for none
	uses             uint32

	evictionPlace, expiryPlace int32
}

func (e *entry) size() int64 { return int64(len(e.key) + len(e.value)) }

func (e *entry) expired(now time.Time) bool { return e.deadline != 0 && e.deadline <= now.UnixNano() }

// Map is one cache. Only whoever has its turn may use it.
type Map struct {
	turn    chan struct{}
	entries map[string]*entry
	bytes   int64
	clock   int64 // Unix nanoseconds, made to rise with each use

	limits           Limits
	eviction, expiry *ranked.Heap[*entry] // nil until it is given limits
}

// New returns an empty map.
func New() *Map { return &Map{turn: make(chan struct{}, 1), entries: map[string]*entry{}} }

// Take waits for the turn.
func (m *Map) Take(ctx context.Context) error {
	select {
	case m.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release gives the turn back.
func (m *Map) Release() { <-m.turn }

// Limit must come before Get and Apply. Entries beyond new limits go at the next Apply.
func (m *Map) Limit(limits Limits) {
	if m.eviction != nil && m.limits == limits {
		return
	}
	m.limits = limits
	all := slices.AppendSeq(make([]*entry, 0, len(m.entries)), maps.Values(m.entries))
	var mortal []*entry
	for _, e := range all {
		if e.deadline = m.deadline(e); e.deadline != 0 {
			mortal = append(mortal, e)
		}
		if limits.Eviction != LeastRecentlyUsed {
			e.lastUse = e.written
		}
	}
	m.eviction = ranked.New(m.evictsFirst, func(e *entry) *int32 { return &e.evictionPlace }, all...)
	m.expiry = ranked.New(func(a, b *entry) bool { return a.deadline < b.deadline }, func(e *entry) *int32 { return &e.expiryPlace }, mortal...)
}

func (m *Map) evictsFirst(a, b *entry) bool {
	if m.limits.Eviction == LeastFrequentlyUsed && a.uses != b.uses {
		return a.uses < b.uses
	}
	return a.lastUse < b.lastUse
}

func (m *Map) deadline(e *entry) int64 {
	life := min(cmp.Or(e.life, m.limits.Age), cmp.Or(m.limits.Age, e.life))
	if end := e.written + int64(life); end > e.written { // a life of centuries overflows
		return end
	}
	return 0
}

func (m *Map) tick(now time.Time) int64 {
	m.clock = max(m.clock+1, now.UnixNano())
	return m.clock
}

// Get returns a value, which must not be changed, or nil.
func (m *Map) Get(key string, now time.Time) []byte {
	e := m.entries[key]
	if e == nil || e.expired(now) {
		return nil
	}
	switch m.limits.Eviction {
	case LeastFrequentlyUsed:
		e.uses = max(e.uses, e.uses+1)
		m.eviction.Fix(e)
	case LeastRecentlyUsed:
		e.lastUse = m.tick(now)
		m.eviction.Fix(e)
	case FirstIn:
	}
	return e.value
}

// sweep is how many more expired entries an Apply frees than it could add.
const sweep = 1024

// Apply makes changes, and counts the live entries that had to make room.
func (m *Map) Apply(changes []Change, now time.Time, save Save) (evicted int) {
	for n := len(changes) + sweep; n > 0 && m.expiry.Len() > 0 && m.expiry.First().expired(now); n-- {
		m.remove(m.expiry.First(), save)
	}
	for _, c := range changes {
		if old := m.entries[c.Key]; old != nil {
			m.remove(old, save)
		}
		if c.Value != nil {
			evicted += m.makeRoom(1, int64(len(c.Key)+len(c.Value)), now, save)
			m.add(c, now, save)
		}
	}
	return evicted + m.makeRoom(0, 0, now, save)
}

func (m *Map) makeRoom(entries int, bytes int64, now time.Time, save Save) (evicted int) {
	for len(m.entries) > 0 && (len(m.entries)+entries > m.limits.Entries || m.bytes+bytes > m.limits.Bytes) {
		if m.expiry.Len() > 0 && m.expiry.First().expired(now) {
			m.remove(m.expiry.First(), save)
		} else {
			m.remove(m.eviction.First(), save)
			evicted++
		}
	}
	return evicted
}

func (m *Map) add(c Change, now time.Time, save Save) {
	// Key and value may be parts of a large buffer, which they must not keep alive.
	e := &entry{key: strings.Clone(c.Key), value: slices.Clone(c.Value), written: m.tick(now), life: c.Life}
	m.entries[e.key], m.bytes, e.lastUse = e, m.bytes+e.size(), e.written
	m.eviction.Add(e)
	if e.deadline = m.deadline(e); e.deadline != 0 {
		m.expiry.Add(e)
	}
	save(e.rowName(), e.row())
}

func (m *Map) remove(e *entry, save Save) {
	delete(m.entries, e.key)
	m.bytes -= e.size()
	m.eviction.Remove(e)
	if e.deadline != 0 {
		m.expiry.Remove(e)
	}
	save(e.rowName(), nil)
}

// Clear removes every entry.
func (m *Map) Clear(save Save) {
	m.Unsave(save)
	m.entries, m.bytes, m.eviction, m.expiry = map[string]*entry{}, 0, nil, nil
}

// Size needs no turn, but must not run beside Apply or Clear. It counts expired entries that are yet to be freed.
func (m *Map) Size() (entries int, bytes int64) { return len(m.entries), m.bytes }

// All yields the entries in no order, which does not count as a use.
func (m *Map) All(now time.Time) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for key, e := range m.entries {
			if !e.expired(now) && (e.life == 0 || now.Sub(time.Unix(0, e.written)) < e.life) && !yield(key, e.value) {
				return
			}
		}
	}
}
