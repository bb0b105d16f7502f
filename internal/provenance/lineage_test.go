package provenance_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/provenance"
)

func batch(step string, events ...provenance.Event) provenance.Batch {
	return provenance.Batch{Step: step, Time: start, Events: events}
}

func TestLineageRunsThroughForksAndJoins(t *testing.T) {
	log := encode(2, []provenance.Batch{
		batch("get", provenance.Event{Type: provenance.Receive, IDs: ids(1, 2)}),
		batch("split",
			provenance.Event{Type: provenance.Drop, IDs: ids(1, 2)},
			provenance.Event{Type: provenance.Fork, IDs: ids(3, 4), Parents: ids(1)},
			provenance.Event{Type: provenance.Fork, IDs: ids(5), Parents: ids(2), Pairwise: true}),
		batch("merge",
			provenance.Event{Type: provenance.Join, IDs: ids(6), Parents: ids(4, 5)},
			provenance.Event{Type: provenance.Clone, IDs: ids(7), Parents: ids(6), Pairwise: true}),
		batch("put", provenance.Event{Type: provenance.Send, IDs: ids(3, 6, 7)}),
	})
	want(t, lineage(t, log, 4, 0),
		"get RECEIVE 1", "split FORK 4<1", "split DROP 1", "merge JOIN 6<4<5", "merge CLONE 7<6", "put SEND 6", "put SEND 7")
	want(t, lineage(t, log, 3, 0), "get RECEIVE 1", "split FORK 3<1", "split DROP 1", "put SEND 3")
	want(t, lineage(t, log, 99, 0))
	// Its start was trimmed away.
	want(t, lineage(t, log[1:], 7, 0), "merge JOIN 6<4<5", "merge CLONE 7<6", "put SEND 6", "put SEND 7")
}

func TestLineageOfAHugeSplitIsCutAndKeepsItsOwnRecords(t *testing.T) {
	children := provenance.IDs{{First: 2, Count: 1 << 30}}
	result := lineage(t, encode(1, []provenance.Batch{
		batch("get", provenance.Event{Type: provenance.Receive, IDs: ids(1)}),
		batch("split", provenance.Event{Type: provenance.Fork, IDs: children, Parents: ids(1)}),
		batch("archive", provenance.Event{Type: provenance.Send, IDs: ids(1)}),
	}), 1, 4)
	if want(t, result, "get RECEIVE 1", "split FORK 2<1", "split FORK 3<1", "archive SEND 1"); !result.More {
		t.Fatal("nothing says that it was cut")
	}
}

// family is a random history, and each FlowFile's parents and records.
type family struct {
	batches []provenance.Batch
	parents map[flowfile.ID][]flowfile.ID
	records map[flowfile.ID][]string
}

func randomFamily(r *rand.Rand) family {
	f := family{parents: map[flowfile.ID][]flowfile.ID{}, records: map[flowfile.ID][]string{}}
	unused := r.Perm(40) // ids do not rise with time, as each worker takes a block of them
	var known []flowfile.ID
	for id := range flowfile.ID(200) {
		unused = append(unused, int(40+id))
	}
	some := func(most int) (list []flowfile.ID) {
		for _, i := range r.Perm(len(known))[:min(1+r.IntN(most), len(known))] {
			list = append(list, known[i])
		}
		return list
	}
	for step := range 12 {
		b := batch(fmt.Sprint("step", step))
		for range 1 + r.IntN(4) {
			e, from, count := provenance.Event{Type: provenance.Receive}, []flowfile.ID(nil), 1+r.IntN(3)
			switch choice := r.IntN(5); {
			case len(known) == 0 || choice == 0:
			case choice == 1:
				e.Type, from = provenance.Fork, some(1)
			case choice == 2:
				e.Type, from, count = provenance.Join, some(3), 1
			case choice == 3:
				e.Type, e.Pairwise, from = provenance.Clone, true, some(4)
				count = len(from)
			default:
				e.Type, e.IDs, count = provenance.Route, ids(some(9)...), 0
			}
			for i := range count {
				id := flowfile.ID(unused[0] + 1)
				unused, known, f.parents[id] = unused[1:], append(known, id), from
				if e.IDs.Add(id); e.Pairwise {
					f.parents[id] = from[i : i+1]
				}
			}
			e.Parents = ids(from...)
			for _, id := range e.IDs.All() {
				record := provenance.Record{Step: b.Step, Type: e.Type, ID: id}
				if from != nil {
					record.Parents = ids(f.parents[id]...)
				}
				f.records[id] = append(f.records[id], brief(record))
			}
			b.Events = slices.Insert(b.Events, r.IntN(len(b.Events)+1), e)
		}
		f.batches = append(f.batches, b)
	}
	return f
}

func (f family) descends(child, from flowfile.ID) bool {
	return child == from || slices.ContainsFunc(f.parents[child], func(parent flowfile.ID) bool { return f.descends(parent, from) })
}

func TestLineageAndSearchAgreeWithAPlainGraph(t *testing.T) {
	for seed := range uint64(25) {
		r := rand.New(rand.NewPCG(seed, 0))
		f := randomFamily(r)
		log := encode(1+r.IntN(4), f.batches)
		same := func(result *provenance.Result, want []string) {
			t.Helper()
			if got := briefs(result); result.More || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Fatalf("seed %d: got %q\nwant %q", seed, got, want)
			}
		}
		for id, own := range f.records {
			var related []string
			for other, records := range f.records {
				if f.descends(id, other) || f.descends(other, id) {
					related = append(related, records...)
				}
			}
			same(lineage(t, log, id, 0), related)
			same(search(t, log, provenance.Query{Keys: map[string]string{"uuid": storeID.UUID(id)}}), own)
		}
	}
}
