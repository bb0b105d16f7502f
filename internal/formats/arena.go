package formats

import (
	"unsafe"

	"github.com/weirflow/weir/sdk/record"
)

const (
	slabBytes = 8 << 10
	// maxPinnedBytes bounds the input that one set of slabs keeps alive through its values.
	maxPinnedBytes = 64 << 10
)

// Arena gives a reader the memory for many records in a few allocations. Nothing is handed out twice, so all may be
// kept. The zero value is ready to use.
//
// Its slabs are replaced only together, and only between records. Otherwise each would point into the one before it,
// and the newest record would keep all earlier ones alive.
type Arena struct {
	Values  Slab[record.Value]
	Entries Slab[record.Entry]
	records Slab[record.Record]
	text    Slab[byte]
	pinned  int
}

// Next is called between records, with the size of one in its input.
func (a *Arena) Next(bytes int) {
	if a.pinned += bytes; a.pinned > maxPinnedBytes || a.Values.spent || a.Entries.spent || a.records.spent {
		*a = Arena{text: a.text}
	}
}

// Nested returns a value that holds a record.
func (a *Arena) Nested(schema *record.Schema, values []record.Value) record.Value {
	r := &a.records.Take(1)[0]
	r.Schema, r.Values = schema, values
	return record.Nested(r)
}

// Text returns a copy of text.
func (a *Arena) Text(text []byte) string {
	if a.text.spent {
		a.text = Slab[byte]{} // it holds no pointers, so it may be replaced at any time
	}
	return Share(a.text.Copy(text))
}

// Slab hands out short slices of one allocation, and once that is spent, ordinary ones.
type Slab[T any] struct {
	free  []T
	spent bool
}

// Take returns n zero values.
func (s *Slab[T]) Take(n int) []T {
	if n > len(s.free) {
		var item T
		size := slabBytes / int(unsafe.Sizeof(item))
		if n > size/2 {
			return make([]T, n)
		}
		if s.spent = s.free != nil; s.spent {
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
