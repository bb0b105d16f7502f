package txn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weirflow/weir/internal/txn/cache"
	"github.com/weirflow/weir/internal/units"
)

// CacheHost is a Host that has built-in caches. That of a plug-in has none.
type CacheHost interface {
	Cache(id string) *cache.Map
	// CommitCache is a transaction that changes only a cache, whose turn the caller has.
	CommitCache(CacheEdits) error
}

// CacheEdits is what a transaction did to the one cache that it may use.
type CacheEdits struct {
	Spec    cache.Spec
	Map     *cache.Map // nil if it used none
	Changes []cache.Change
	reread  []string // keys that were read after a change, which counts as a use once that is made
}

// Apply makes the changes, and counts the entries that had to make room.
func (e CacheEdits) Apply(now time.Time, save cache.Save) (evicted int) {
	evicted = e.Map.Apply(e.Changes, now, save)
	for _, key := range e.reread {
		e.Map.Get(key, now)
	}
	return evicted
}

// Cached is a built-in cache as a transaction sees it.
type Cached struct {
	CacheEdits
	now    time.Time
	latest map[string]int // each changed key's last place in Changes
	hidden []int          // for each change, the place of the one that it hides, or -1
}

var errNoCaches = errors.New("only Weir's own process has built-in caches")

func (c *Cached) take(ctx context.Context, host Host, spec cache.Spec) error {
	caches, ok := host.(CacheHost)
	if !ok {
		return &HaltError{Err: errNoCaches}
	}
	m := caches.Cache(spec.ID)
	if err := m.Take(ctx); err != nil {
		return &TransientError{Err: err}
	}
	m.Limit(spec.Limits)
	*c = Cached{CacheEdits: CacheEdits{Spec: spec, Map: m}, now: time.Now()}
	return nil
}

func (c *Cached) release() {
	if c.Map != nil {
		c.Map.Release()
		*c = Cached{}
	}
}

// Cache waits until no other transaction uses the cache, and keeps it to this one. So the step must have one worker, as
// its others would wait for a commit that waits for them.
func (tx *Tx) Cache(ctx context.Context, spec cache.Spec) (*Cached, error) {
	switch c := &tx.cached; {
	case c.Map == nil:
		return c, c.take(ctx, tx.env.host, spec)
	case c.Spec.ID != spec.ID:
		return nil, &HaltError{Err: errors.New("a transaction can use only one built-in cache")}
	default:
		return c, nil
	}
}

// UpdateCache uses a cache in a transaction of its own.
func (e *Env) UpdateCache(ctx context.Context, spec cache.Spec, use func(*Cached) error) error {
	var c Cached
	if err := c.take(ctx, e.host, spec); err != nil {
		return err
	}
	defer c.release()
	if err := use(&c); err != nil || len(c.Changes) == 0 {
		return err
	}
	return e.host.(CacheHost).CommitCache(c.CacheEdits)
}

// Get returns a value, which must not be changed, or nil.
func (c *Cached) Get(key string) []byte {
	if i, changed := c.latest[key]; changed {
		c.reread = append(c.reread, key)
		return c.Changes[i].Value
	}
	return c.Map.Get(key, c.now)
}

// Put stores a value, which must not change before the commit. A life of zero is as long as the cache allows.
func (c *Cached) Put(key string, value []byte, life time.Duration) error {
	if size := int64(len(key) + len(value)); size > c.Spec.Bytes {
		return fmt.Errorf("an entry of %s is larger than the whole cache, %s", units.Size(size), units.Size(c.Spec.Bytes))
	}
	if value == nil {
		value = []byte{}
	}
	c.change(cache.Change{Key: key, Value: value, Life: life})
	return nil
}

// Remove removes a key.
func (c *Cached) Remove(key string) { c.change(cache.Change{Key: key}) }

func (c *Cached) change(change cache.Change) {
	hidden, changed := c.latest[change.Key]
	if !changed {
		hidden = -1
	}
	if c.latest == nil {
		c.latest = map[string]int{}
	}
	c.latest[change.Key] = len(c.Changes)
	c.Changes, c.hidden = append(c.Changes, change), append(c.hidden, hidden)
}

func (c *Cached) undo(keep int) {
	for i := len(c.Changes) - 1; i >= keep; i-- {
		if key := c.Changes[i].Key; c.hidden[i] < 0 {
			delete(c.latest, key)
		} else {
			c.latest[key] = c.hidden[i]
		}
	}
	c.Changes, c.hidden = c.Changes[:keep], c.hidden[:keep]
}
