package provenance

import (
	"context"
	"slices"

	"github.com/weirflow/weir/internal/flowfile"
)

// Lineage returns the records of a FlowFile, of all that it came from and of all that came from it, oldest first.
// Their Parents join them into a graph. Its siblings, and the other parents of its children, are left out.
//
// It follows at most limit ancestors and limit descendants, and returns at most limit records; 0 means DefaultLimit.
// Past that the FlowFile's own records come before those of its family.
func (l *Log) Lineage(ctx context.Context, id flowfile.ID, limit int) (*Result, error) {
	limit, err := checkLimit(limit)
	if err != nil {
		return nil, err
	}
	t := &tree{log: l, id: id, limit: limit, ancestors: idSet{id}, descendants: idSet{id}}
	if err := l.scan(ctx, true, &t.result, t.climb); err != nil {
		return nil, err
	}
	t.family = slices.Clone(t.ancestors)
	if err := l.scan(ctx, false, &t.result, t.descend); err != nil {
		return nil, err
	}
	return &t.result, nil
}

// tree is a lineage being gathered. Each of its sets has id too.
type tree struct {
	log    *Log
	id     flowfile.ID
	limit  int
	result Result

	ancestors, descendants, family idSet

	born int // the ancestors whose birth was found
}

// climb adds the ancestors from a chunk, given all the newer ones.
func (t *tree) climb(c *chunk) error {
	batches, err := c.batches()
	if err != nil {
		return err
	}
	for _, b := range slices.Backward(batches) {
		t.spread(&t.ancestors, b.Events, func(e *Event) (from, to IDs) { return e.IDs, e.Parents })
		for _, e := range b.Events {
			if e.Type.isBirth() {
				for range t.ancestors.within(e.IDs) {
					t.born++
				}
			}
		}
		if t.born >= len(t.ancestors) {
			return errEnough
		}
	}
	return nil
}

// descend adds the descendants and the records from a chunk, given all the older ones.
func (t *tree) descend(c *chunk) error {
	batches, err := c.batches()
	if err != nil {
		return err
	}
	for i := range batches {
		b := &batches[i]
		for _, id := range t.spread(&t.descendants, b.Events, func(e *Event) (from, to IDs) { return e.Parents, e.IDs }) {
			t.family.add(id)
		}
		for _, e := range inOrder(b.Events) {
			t.addRecords(b, &e)
		}
	}
	return nil
}

// spread adds to set all that one batch links to it, and returns those. A transaction can fork a fork, and its events
// are in no order that helps, so it goes round until nothing is new.
func (t *tree) spread(set *idSet, events []Event, ends func(*Event) (from, to IDs)) (added []flowfile.ID) {
	for again := true; again; {
		again = false
		for i := range events {
			from, to := ends(&events[i])
			for _, id := range t.linked(*set, from, to, events[i].Pairwise) {
				if set.has(id) {
					continue
				}
				if len(*set) > t.limit {
					t.result.More = true
					return added
				}
				set.add(id)
				added, again = append(added, id), true
			}
		}
	}
	return added
}

// linked returns the ids in to that belong to the members of set in from, or enough of them to pass the limit.
func (t *tree) linked(set idSet, from, to IDs, pairwise bool) (ids []flowfile.ID) {
	if len(to) == 0 {
		return nil
	}
	pairs := cursor{ids: to}
	for place := range set.within(from) {
		if pairwise {
			ids = append(ids, pairs.at(place))
			continue
		}
		for place, id := range to.All() {
			if ids = append(ids, id); place > t.limit {
				break
			}
		}
		break
	}
	return ids
}

func (t *tree) addRecords(b *Batch, e *Event) {
	var made *records
	for place, id := range t.family.within(e.IDs) {
		if len(t.result.Records) == t.limit {
			if t.result.More = true; id != t.id || !t.dropRelative() {
				continue
			}
		}
		if made == nil {
			made = new(t.log.recordsOf(b, e))
		}
		t.result.Records = append(t.result.Records, made.at(place, id))
	}
}

// dropRelative removes the newest record that is not the FlowFile's own.
func (t *tree) dropRelative() bool {
	for i, record := range slices.Backward(t.result.Records) {
		if record.ID != t.id {
			t.result.Records = slices.Delete(t.result.Records, i, i+1)
			return true
		}
	}
	return false
}
