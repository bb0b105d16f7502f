// Package formats holds what the record formats below it share: their limits, and the means to read without garbage.
package formats

import (
	"fmt"
	"unsafe"
)

const (
	// MaxDepth is how deep lists, maps and records may nest in one record.
	MaxDepth = 256
	// MaxValues is how many values one record may hold, at all depths together.
	MaxValues = 4_000_000
	// MaxHeld is the most bytes that a reader holds of one record or block, even to reject it.
	MaxHeld = 128 << 20
)

// The refusals of a record past MaxDepth or MaxValues.
var (
	ErrTooDeep       = fmt.Errorf("the record nests deeper than the limit of %d levels", MaxDepth)
	ErrTooManyValues = fmt.Errorf("the record holds more than the limit of %d values", MaxValues)
)

// Share returns data as a string, without a copy. The bytes must never change again.
func Share(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

const slabBytes = 16 << 10

// Slab hands out short slices of one allocation. None is handed out twice, so each may be kept.
type Slab[T any] struct{ free []T }

// Take returns n zero values.
func (s *Slab[T]) Take(n int) []T {
	if n > len(s.free) {
		var item T
		size := slabBytes / int(unsafe.Sizeof(item))
		if n > size/4 {
			return make([]T, n)
		}
		s.free = make([]T, size)
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

// Copy returns a copy of items.
func (s *Slab[T]) Copy(items []T) []T {
	taken := s.Take(len(items))
	copy(taken, items)
	return taken
}

// New returns a pointer to a copy of item.
func (s *Slab[T]) New(item T) *T {
	taken := &s.Take(1)[0]
	*taken = item
	return taken
}
