package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/internal/txn/cache"
)

// CacheState is the Name of the StateValue that sums up a built-in cache. Its Step is the cache's id.
const CacheState = "@entries"

// evictionWarning is the least time between two warnings that a cache is full.
const evictionWarning = 10 * time.Minute

// savedCache is a built-in cache. Its turn is taken before the flow's mutex, and a change needs both.
type savedCache struct {
	*cache.Map
	warned time.Time
}

func (s *saved) cache(id string) *savedCache {
	if s.caches[id] == nil {
		if s.caches == nil {
			s.caches = map[string]*savedCache{}
		}
		s.caches[id] = &savedCache{Map: cache.New()}
	}
	return s.caches[id]
}

// withoutCaches is for the store's snapshot, which would otherwise keep each restored entry alive for good.
func withoutCaches(values map[string][]byte) map[string][]byte {
	rest := map[string][]byte{}
	for key, value := range values {
		if !strings.HasPrefix(key, keyCache+separator) {
			rest[key] = value
		}
	}
	return rest
}

func (f *flow) cacheSaver(id string) cache.Save {
	return func(name string, row []byte) { f.saved.putBrief(keyCache, id, name, row) }
}

// commitCache is part of a commit.
func (f *flow) commitCache(edits txn.CacheEdits) {
	if edits.Map == nil {
		return
	}
	id, now := edits.Spec.ID, time.Now()
	evicted := edits.Apply(now, f.cacheSaver(id))
	if kept := f.saved.cache(id); evicted > 0 && now.Sub(kept.warned) > evictionWarning {
		kept.warned = now
		entries, _ := kept.Size()
		f.log.Warn("the built-in cache is full, and forgets entries to make room", "cache", id, "entries", entries)
	}
	for _, c := range edits.Changes {
		f.stir(c.Key)
	}
}

func (h *host) Cache(id string) *cache.Map {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	return h.flow.saved.cache(id).Map
}

func (h *host) CommitCache(edits txn.CacheEdits) error {
	f := h.flow
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.unusable(); err != nil {
		return &txn.TransientError{Err: err}
	}
	if f.store == nil { // a check or a preview
		edits.Apply(time.Now(), func(string, []byte) {})
		return nil
	}
	f.commitCache(edits)
	f.afterCommit()
	return nil
}

func (r *rehearsal) Cache(id string) *cache.Map { return (&host{flow: r.runner.flow}).Cache(id) }

func (r *rehearsal) CommitCache(edits txn.CacheEdits) error {
	if edits.Map == nil {
		return nil
	}
	return (&host{flow: r.runner.flow}).CommitCache(edits)
}

func (s *saved) cacheSummaries() (all []StateValue) {
	for _, id := range slices.Sorted(maps.Keys(s.caches)) {
		if entries, bytes := s.caches[id].Size(); entries > 0 {
			all = append(all, StateValue{Step: id, Name: CacheState, Version: 1, Value: fmt.Appendf(nil, `{"entries":%d,"bytes":%d}`, entries, bytes)})
		}
	}
	return all
}

// takeCache returns a cache with its turn, or nil if there is none of that id.
func (f *flow) takeCache(ctx context.Context, id string) (*savedCache, error) {
	f.mu.Lock()
	kept := f.saved.caches[id]
	f.mu.Unlock()
	if kept == nil {
		return nil, nil
	}
	if err := kept.Take(ctx); err != nil {
		return nil, err
	}
	return kept, nil
}

// CacheEntries returns all that a built-in cache holds, by key. A value is a JSON string, or an object with "base64".
func (e *Engine) CacheEntries(ctx context.Context, id string) (all []StateValue, err error) {
	kept, err := e.current.Load().takeCache(ctx, id)
	if kept == nil {
		return nil, err
	}
	for key, value := range kept.All(time.Now()) {
		all = append(all, StateValue{Step: id, Name: CacheState, Key: key, Version: 1, Value: value})
	}
	kept.Release()
	slices.SortFunc(all, func(a, b StateValue) int { return cmp.Compare(a.Key, b.Key) })
	for i, v := range all {
		var shown any = string(v.Value)
		if !utf8.Valid(v.Value) {
			shown = map[string][]byte{"base64": v.Value}
		}
		all[i].Value, _ = json.Marshal(shown) // both always encode
	}
	return all, nil
}

// clearCache empties the cache of that id, and tells whether there is one.
func (f *flow) clearCache(ctx context.Context, id string) (found bool, err error) {
	kept, err := f.takeCache(ctx, id)
	if kept == nil {
		return false, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	kept.Clear(f.cacheSaver(id))
	kept.Release()
	return true, f.awaitDurable(ctx, false)
}

// orphanedCaches names those with entries whose service a plan lacks. One that is invalid is not in the plan, so an
// invalid step means that it is too early to say.
func (f *flow) orphanedCaches(c *change) (ids []string) {
	for id, kept := range f.saved.caches {
		spec := c.services[id]
		owned := id == cache.FlowID || spec != nil && (spec.Component == nil || spec.Component.Implements(reflect.TypeFor[cache.Owner]()))
		if entries, _ := kept.Size(); entries > 0 && !owned && !slices.ContainsFunc(c.plan.Steps, func(s plan.Step) bool { return s.Invalid != "" }) {
			ids = append(ids, id)
		}
	}
	return ids
}

// discardCache is for one whose users have stopped. A listing may still be reading it, so it is left whole.
func (f *flow) discardCache(id string) {
	if kept := f.saved.caches[id]; kept != nil {
		kept.Unsave(f.cacheSaver(id))
		delete(f.saved.caches, id)
	}
}
