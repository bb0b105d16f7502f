package store

import "math/bits"

// Bitmap is a set of a segment's slots. It grows as they are added.
type Bitmap []uint64

// Has tells whether slot is in the set.
func (b Bitmap) Has(slot int) bool { return slot/64 < len(b) && b[slot/64]&(1<<(slot%64)) != 0 }

// Add puts slot in the set.
func (b *Bitmap) Add(slot int) {
	for slot/64 >= len(*b) {
		*b = append(*b, 0)
	}
	(*b)[slot/64] |= 1 << (slot % 64)
}

// Count returns the size of the set.
func (b Bitmap) Count() int {
	n := 0
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// Remove takes a slot out.
func (b Bitmap) Remove(slot int) {
	if b.Has(slot) {
		b[slot/64] &^= 1 << (slot % 64)
	}
}
