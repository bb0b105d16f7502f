package queue

import (
	"cmp"

	"github.com/weirflow/weir/internal/flowfile"
)

// Park sets a taken entry aside until Unpark, and returns a stub of it, so that its FlowFile can leave memory. Unless it
// presses, it does not count towards back pressure.
func (s *Set) Park(e Entry, presses bool) Entry {
	if q := s.QueueOf(e.ID); !presses {
		q.held, q.heldBytes = q.held+1, q.heldBytes+e.File.Content.Size()
	}
	return Entry{ID: e.ID, File: stub(e.File)}
}

// Unpark makes what Park returned a taken entry again.
func (s *Set) Unpark(e Entry, presses bool) {
	if q := s.QueueOf(e.ID); !presses {
		q.held, q.heldBytes = q.held-1, q.heldBytes-e.File.Content.Size()
	}
}

// Order returns the queue's order, which is nil for first in, first out.
func (q *Queue) Order() Order { return q.order }

// Before tells whether a comes before b. They may be in different queues.
func (o Order) Before(a, b Entry) bool {
	return cmp.Or(o.compare(a.File, b.File), cmp.Compare(a.ID, b.ID)) < 0
}

func (o Order) compare(a, b *flowfile.FlowFile) int {
	for _, by := range o {
		if c := by(a, b); c != 0 {
			return c
		}
	}
	return 0
}
