package queue

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/plan"
)

// Order is a list of comparisons. A later one breaks an earlier one's ties, and arrival breaks the rest.
type Order []func(a, b *flowfile.FlowFile) int

// Prioritize sets the order in which entries are taken.
func (q *Queue) Prioritize(prioritizers []plan.Prioritizer) {
	q.order = nil
	for _, p := range prioritizers {
		if p == plan.FIFO {
			break // it leaves no ties
		}
		q.order = append(q.order, comparison(p))
	}
	slices.SortFunc(q.ready, q.compare) // a sorted list is a heap
}

// Prioritized tells whether the order is any other than first in, first out.
func (q *Queue) Prioritized() bool { return q.order != nil }

func comparison(p plan.Prioritizer) func(a, b *flowfile.FlowFile) int {
	switch p {
	case plan.Oldest:
		return byAge
	case plan.Newest:
		return func(a, b *flowfile.FlowFile) int { return byAge(b, a) }
	default:
		return byPriority
	}
}

func byAge(a, b *flowfile.FlowFile) int {
	return cmp.Or(cmp.Compare(a.LineageStart, b.LineageStart), cmp.Compare(a.Root, b.Root))
}

const attrPriority = "priority"

// byPriority puts numbers first, then text, then FlowFiles without the attribute.
func byPriority(a, b *flowfile.FlowFile) int {
	classA, numberA, textA := priority(a)
	classB, numberB, textB := priority(b)
	return cmp.Or(cmp.Compare(classA, classB), cmp.Compare(numberA, numberB), cmp.Compare(textA, textB))
}

func priority(f *flowfile.FlowFile) (class int, number int64, text string) {
	text, ok := f.Attributes.Lookup(attrPriority)
	if !ok {
		return 2, 0, ""
	}
	if number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil {
		return 0, number, ""
	}
	return 1, 0, text
}

func (q *Queue) compare(a, b Entry) int {
	if c := q.order.compare(a.File, b.File); c != 0 {
		return c
	}
	return q.byArrival(a, b)
}

func byPenalty(a, b Entry) int { return cmp.Compare(a.File.PenaltyEnd, b.File.PenaltyEnd) }

// heap is a binary min-heap. container/heap would allocate for each entry.
type heap []Entry

func (h *heap) push(e Entry, compare func(a, b Entry) int) {
	*h = append(*h, e)
	for i, all := len(*h)-1, *h; i > 0 && compare(all[i], all[(i-1)/2]) < 0; i = (i - 1) / 2 {
		all[i], all[(i-1)/2] = all[(i-1)/2], all[i]
	}
}

func (h *heap) extract(chosen func(Entry) bool, compare func(a, b Entry) int) (taken []Entry) {
	*h = slices.DeleteFunc(*h, func(e Entry) bool {
		if !chosen(e) {
			return false
		}
		taken = append(taken, e)
		return true
	})
	if taken != nil {
		slices.SortFunc(*h, compare)
	}
	return taken
}

func (h *heap) pop(compare func(a, b Entry) int) Entry {
	all, last := *h, len(*h)-1
	first := all[0]
	all[0], all[last] = all[last], Entry{}
	*h = all[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && compare(all[child+1], all[child]) < 0 {
			child++
		}
		if compare(all[i], all[child]) <= 0 {
			break
		}
		all[i], all[child] = all[child], all[i]
	}
	return first
}
