// Package ranked is a heap whose items know their place, so that any of them can be moved or removed.
package ranked

import "container/heap"

// Heap keeps its least item on top. It must not be copied.
type Heap[T any] struct{ order order[T] }

// New returns a heap of items, which it keeps. place gives the field in which an item's place is kept.
func New[T any](less func(a, b T) bool, place func(T) *int32, items ...T) *Heap[T] {
	h := &Heap[T]{order[T]{items, less, place}}
	for i, item := range items {
		*place(item) = int32(i)
	}
	heap.Init(&h.order)
	return h
}

// Len counts the items.
func (h *Heap[T]) Len() int { return len(h.order.items) }

// First returns the least item, of which there must be one.
func (h *Heap[T]) First() T { return h.order.items[0] }

// Add adds an item.
func (h *Heap[T]) Add(item T) { heap.Push(&h.order, item) }

// Remove removes an item that is in the heap.
func (h *Heap[T]) Remove(item T) { heap.Remove(&h.order, int(*h.order.place(item))) }

// Fix moves an item whose rank has changed.
func (h *Heap[T]) Fix(item T) { heap.Fix(&h.order, int(*h.order.place(item))) }

type order[T any] struct {
	items []T
	less  func(a, b T) bool
	place func(T) *int32
}

func (o *order[T]) Len() int           { return len(o.items) }
func (o *order[T]) Less(i, j int) bool { return o.less(o.items[i], o.items[j]) }

func (o *order[T]) Swap(i, j int) {
	o.items[i], o.items[j] = o.items[j], o.items[i]
	*o.place(o.items[i]), *o.place(o.items[j]) = int32(i), int32(j)
}

func (o *order[T]) Push(item any) {
	*o.place(item.(T)) = int32(len(o.items))
	o.items = append(o.items, item.(T))
}

func (o *order[T]) Pop() any {
	last := len(o.items) - 1
	clear(o.items[last:])
	o.items = o.items[:last]
	return nil
}
