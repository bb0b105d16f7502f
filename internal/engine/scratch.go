package engine

import (
	"slices"

	"github.com/weirflow/weir/internal/engine/queue"
	"github.com/weirflow/weir/internal/txn"
)

// scratch holds the lists that a runner fills for each batch, so that it need not allocate them again.
type scratch struct {
	taken, done    reusable[queue.Entry]
	inputs, shared reusable[*txn.File]
}

// wipe lets go of the last batch's FlowFiles.
func (s *scratch) wipe() {
	s.taken.wipe()
	s.done.wipe()
	s.inputs.wipe()
	s.shared.wipe()
}

type reusable[T any] struct{ lent []T }

// borrow returns an empty list with room for n. It is good until the next borrow or wipe.
func (r *reusable[T]) borrow(n int) []T {
	r.wipe()
	r.lent = slices.Grow(r.lent, n)[:n]
	return r.lent[:0:n]
}

func (r *reusable[T]) wipe() {
	clear(r.lent)
	r.lent = r.lent[:0]
}
