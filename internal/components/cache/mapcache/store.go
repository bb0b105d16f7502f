package mapcache

import (
	"cmp"
	"container/heap"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/txn/cache"
)

// An entry is made anew by each write, so it then counts as just come in, and never used.
type entry struct {
	key   string
	value []byte
	// revision and lastUse are readings of the store's clock.
	revision, lastUse int64
	uses              int64
	place             int // in the heap
}

// A Store is the server's map. It is safe for concurrent use.
type Store struct {
	mu       sync.Mutex
	capacity int
	entries  map[string]*entry
	order    evictionOrder
	// clock ticks with each use. It starts from the time, so a revision is not given twice even after a restart.
	clock   int64
	journal *journal // or nil
}

// NewStore returns an empty store for so many entries.
func NewStore(capacity int, eviction cache.Eviction) *Store {
	return &Store{capacity: capacity, entries: map[string]*entry{}, order: evictionOrder{eviction: eviction}, clock: time.Now().UnixNano()}
}

// get counts as a use. Its revision is noRevision if there is no such entry.
func (s *Store) get(key string) (value []byte, revision int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.use(key); e != nil {
		return e.value, e.revision
	}
	return nil, noRevision
}

func (s *Store) use(key string) *entry {
	e := s.entries[key]
	if e != nil {
		s.clock++
		e.uses, e.lastUse = e.uses+1, s.clock
		heap.Fix(&s.order, e.place)
	}
	return e
}

// put stores a value if wanted accepts the present revision. Otherwise it returns the present value.
func (s *Store) put(key string, value []byte, wanted func(revision int64) bool) (existing []byte, stored bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	revision := int64(noRevision)
	old := s.use(key)
	if old != nil {
		existing, revision = old.value, old.revision
	}
	if !wanted(revision) {
		return existing, false, nil
	}
	changes := []change{{key: key, value: value}}
	if old == nil && len(s.entries) >= s.capacity {
		changes = slices.Insert(changes, 0, change{key: s.order.entries[0].key, removes: true})
	}
	return nil, true, s.commit(changes)
}

// remove removes those of keys that are there, and returns them.
func (s *Store) remove(keys ...string) (removed []entry, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var changes []change
	for _, key := range keys {
		if e := s.entries[key]; e != nil {
			removed, changes = append(removed, *e), append(changes, change{key: key, removes: true})
		}
	}
	return removed, s.commit(changes)
}

func (s *Store) keys() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.entries))
}

type change struct {
	key     string
	value   []byte
	removes bool
}

// commit changes nothing that the journal could not take.
func (s *Store) commit(changes []change) error {
	if s.journal != nil && len(changes) > 0 {
		if err := s.journal.append(changes, s.snapshot); err != nil {
			return err
		}
	}
	for _, c := range changes {
		s.apply(c)
	}
	return nil
}

func (s *Store) apply(c change) {
	if old := s.entries[c.key]; old != nil {
		heap.Remove(&s.order, old.place)
		delete(s.entries, c.key)
	}
	if !c.removes {
		s.clock++
		s.entries[c.key] = &entry{key: c.key, value: c.value, revision: s.clock, lastUse: s.clock}
		heap.Push(&s.order, s.entries[c.key])
	}
}

// snapshot lists the entries, the next to be evicted first.
func (s *Store) snapshot() []change {
	var all []change
	for _, e := range slices.SortedFunc(maps.Values(s.entries), s.order.compare) {
		all = append(all, change{key: e.key, value: e.value})
	}
	return all
}

// evictionOrder is a heap with the next entry to be evicted on top.
type evictionOrder struct {
	eviction cache.Eviction
	entries  []*entry
}

func (o *evictionOrder) compare(a, b *entry) int {
	switch o.eviction {
	case cache.LeastFrequentlyUsed:
		return cmp.Or(cmp.Compare(a.uses, b.uses), cmp.Compare(a.revision, b.revision))
	case cache.LeastRecentlyUsed:
		return cmp.Compare(a.lastUse, b.lastUse)
	}
	return cmp.Compare(a.revision, b.revision)
}

func (o *evictionOrder) Len() int           { return len(o.entries) }
func (o *evictionOrder) Less(i, j int) bool { return o.compare(o.entries[i], o.entries[j]) < 0 }

func (o *evictionOrder) Swap(i, j int) {
	o.entries[i], o.entries[j] = o.entries[j], o.entries[i]
	o.entries[i].place, o.entries[j].place = i, j
}

func (o *evictionOrder) Push(e any) {
	e.(*entry).place = len(o.entries)
	o.entries = append(o.entries, e.(*entry))
}

func (o *evictionOrder) Pop() any {
	last := len(o.entries) - 1
	o.entries[last], o.entries = nil, o.entries[:last]
	return nil
}
