package registry

import (
	"container/list"
	"sync"
)

// recent keeps the values that were used last. It is safe for concurrent use.
type recent[K comparable, V any] struct {
	size int

	mu     sync.Mutex
	order  list.List // of *kept, the latest first
	places map[K]*list.Element
}

type kept[K comparable, V any] struct {
	key   K
	value V
}

func newRecent[K comparable, V any](size int) *recent[K, V] {
	return &recent[K, V]{size: size, places: map[K]*list.Element{}}
}

func (r *recent[K, V]) get(key K) (value V, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	place, found := r.places[key]
	if !found {
		return value, false
	}
	r.order.MoveToFront(place)
	return place.Value.(*kept[K, V]).value, true
}

func (r *recent[K, V]) put(key K, value V) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if place, found := r.places[key]; found {
		r.order.Remove(place)
	}
	r.places[key] = r.order.PushFront(&kept[K, V]{key, value})
	if r.order.Len() > r.size {
		delete(r.places, r.order.Remove(r.order.Back()).(*kept[K, V]).key)
	}
}

func (r *recent[K, V]) remove(key K) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if place, found := r.places[key]; found {
		r.order.Remove(place)
		delete(r.places, key)
	}
}
