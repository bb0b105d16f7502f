// Package cache is the built-in cache: a bounded map that a flow's steps share, and that is saved with its checkpoints.
//
// A transaction takes the map's turn when it first reads it, and keeps it until it has committed. So transactions that
// use one map are serial, and none is ever undone for another's sake.
package cache

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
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
	key string
	// stored is what the checkpoint holds: the time of writing in Unix nanoseconds and the life in nanoseconds, as
	// unsigned varints, and then the value.
	stored   []byte
	lastUse  int64 // a reading of the map's clock
	deadline int64 // zero for none
	uses     uint32

	evictionPlace, expiryPlace int32
}

func (e *entry) decode() (written int64, life time.Duration, value []byte) {
	at, n := binary.Uvarint(e.stored)
	span, m := binary.Uvarint(e.stored[n:])
	return int64(at), time.Duration(span), e.stored[n+m:]
}

func (e *entry) size() int64 {
	_, _, value := e.decode()
	return int64(len(e.key) + len(value))
}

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

// Restore adds an entry from a checkpoint, before the map is first used.
func (m *Map) Restore(key string, stored []byte) error {
	_, n := binary.Uvarint(stored)
	if _, more := binary.Uvarint(stored[max(n, 0):]); n <= 0 || more <= 0 {
		return errors.New("an entry has no times")
	}
	e := &entry{key: key, stored: stored}
	e.lastUse, _, _ = e.decode()
	m.entries[key], m.bytes, m.clock = e, m.bytes+e.size(), max(m.clock, e.lastUse)
	return nil
}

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
			e.lastUse, _, _ = e.decode()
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
	written, life, _ := e.decode()
	life = min(cmp.Or(life, m.limits.Age), cmp.Or(m.limits.Age, life))
	if end := written + int64(life); end > written { // a life of centuries overflows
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
	_, _, value := e.decode()
	return value
}

// Save is told each key's new stored form, or nil, and whether the key was there before.
type Save func(key string, stored []byte, existed bool)

// sweep is how many more expired entries an Apply frees than it could add.
const sweep = 1024

// Apply makes changes, and counts the live entries that had to make room.
func (m *Map) Apply(changes []Change, now time.Time, save Save) (evicted int) {
	for n := len(changes) + sweep; n > 0 && m.expiry.Len() > 0 && m.expiry.First().expired(now); n-- {
		save(m.remove(m.expiry.First()), nil, true)
	}
	for _, c := range changes {
		old := m.entries[c.Key]
		if old != nil {
			m.remove(old)
		}
		if c.Value != nil {
			evicted += m.makeRoom(1, int64(len(c.Key)+len(c.Value)), now, save)
			save(c.Key, m.add(c, now), old != nil)
		} else if old != nil {
			save(c.Key, nil, true)
		}
	}
	return evicted + m.makeRoom(0, 0, now, save)
}

func (m *Map) makeRoom(entries int, bytes int64, now time.Time, save Save) (evicted int) {
	for len(m.entries) > 0 && (len(m.entries)+entries > m.limits.Entries || m.bytes+bytes > m.limits.Bytes) {
		if m.expiry.Len() > 0 && m.expiry.First().expired(now) {
			save(m.remove(m.expiry.First()), nil, true)
		} else {
			save(m.remove(m.eviction.First()), nil, true)
			evicted++
		}
	}
	return evicted
}

func (m *Map) add(c Change, now time.Time) (stored []byte) {
	// The key may be part of a large attribute or buffer, which it must not keep alive.
	e := &entry{key: strings.Clone(c.Key), lastUse: m.tick(now)}
	var times [2 * binary.MaxVarintLen64]byte
	e.stored = slices.Concat(binary.AppendUvarint(binary.AppendUvarint(times[:0], uint64(e.lastUse)), uint64(c.Life)), c.Value)
	m.entries[e.key], m.bytes = e, m.bytes+e.size()
	m.eviction.Add(e)
	if e.deadline = m.deadline(e); e.deadline != 0 {
		m.expiry.Add(e)
	}
	return e.stored
}

func (m *Map) remove(e *entry) (key string) {
	delete(m.entries, e.key)
	m.bytes -= e.size()
	m.eviction.Remove(e)
	if e.deadline != 0 {
		m.expiry.Remove(e)
	}
	return e.key
}

// Clear removes every entry.
func (m *Map) Clear(save Save) {
	for key := range m.entries {
		save(key, nil, true)
	}
	m.entries, m.bytes, m.eviction, m.expiry = map[string]*entry{}, 0, nil, nil
}

// Size needs no turn, but must not run beside Apply or Clear. It counts expired entries that are yet to be freed.
func (m *Map) Size() (entries int, bytes int64) { return len(m.entries), m.bytes }

// All yields the entries in no order, which does not count as a use.
func (m *Map) All(now time.Time) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for key, e := range m.entries {
			written, life, value := e.decode()
			if !e.expired(now) && (life == 0 || now.Sub(time.Unix(0, written)) < life) && !yield(key, value) {
				return
			}
		}
	}
}

// Keys yields every key, expired or not. Like Size, it needs no turn.
func (m *Map) Keys() iter.Seq[string] { return maps.Keys(m.entries) }
