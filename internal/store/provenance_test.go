package store_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/store/storetest"
	"github.com/weirflow/weir/internal/testserver"
)

func numberedChunk(n int) string { return fmt.Sprintf("%1000d", n) }

func addChunks(t *testing.T, s store.Store, count int) {
	t.Helper()
	for n := range count {
		must(t, s.Commit(&store.Checkpoint{Provenance: []byte(numberedChunk(n))}))
	}
}

// wantNewestChunks checks that the log is the end of what addChunks added, and takes nearly all of limit.
func wantNewestChunks(t *testing.T, m machine, s store.Store, count int, limit int64) {
	t.Helper()
	got := readProvenance(t, s, true)
	for i, chunk := range got {
		if chunk != numberedChunk(count-1-i) {
			t.Fatalf("chunk %d from the end is number %s", i, strings.TrimSpace(chunk))
		}
	}
	if slices.Reverse(got); !slices.Equal(got, readProvenance(t, s, false)) {
		t.Fatal("the two orders differ")
	}
	if _, size := filesIn(m, "provenance"); size > limit || size < limit*3/4 || int64(len(got))*1008 != size {
		t.Fatalf("%d chunks take %d bytes of %d", len(got), size, limit)
	}
}

func TestProvenanceIsTrimmedAndQueuedDataIsNot(t *testing.T) {
	onBoth(t, func(t *testing.T, newMachine newMachine) {
		m, queued := newMachine(t, 1), segment(1, 100, 1000)
		s := open(t, m, store.Options{ProvenanceCap: 64 << 10})
		must(t, s.Commit(add(queued)))
		before, _ := filesIn(m, "segments")
		addChunks(t, s, 150)
		wantNewestChunks(t, m, s, 150, 64<<10)

		must(t, s.Close())
		s = open(t, m, store.Options{ProvenanceCap: 32 << 10})
		must(t, s.Commit(&store.Checkpoint{Provenance: noise(1, 33<<10)})) // too large to keep, and so it trims nothing
		wantNewestChunks(t, m, s, 150, 32<<10)
		wantSlots(t, s, queued)
		if after, _ := filesIn(m, "segments"); !slices.Equal(before, after) {
			t.Fatalf("the segment files went from %v to %v", before, after)
		}
	})
}

func TestProvenanceLeavesASmallDiskToQueuedData(t *testing.T) {
	disk := storetest.NewDisk(1)
	disk.SetCapacity(disk.Used() + 512<<10)
	s := open(t, disk, store.Options{})
	addChunks(t, s, 600)
	wantNewestChunks(t, disk, s, 600, 60<<10)

	disk.SetCapacity(disk.Used() + 100<<10)
	must(t, s.Commit(&store.Checkpoint{}))
	wantNewestChunks(t, disk, s, 600, 20<<10)
}

func TestProvenanceGoesOnAfterItsOpenFileIsTrimmed(t *testing.T) {
	disk := storetest.NewDisk(1)
	s := open(t, disk, store.Options{})
	addChunks(t, s, 50)
	disk.SetCapacity(disk.Used() + 100<<10)
	must(t, s.Commit(&store.Checkpoint{}))
	disk.SetCapacity(0)
	must(t, s.Commit(&store.Checkpoint{Provenance: []byte("later")}))
	disk.Crash()
	if got := readProvenance(t, open(t, disk, store.Options{}), false); !slices.Equal(got, []string{"later"}) {
		t.Fatalf("got %d chunks", len(got))
	}
}

func TestOpeningsDoNotPileUpProvenanceFiles(t *testing.T) {
	testserver.Slow(t)
	disk := storetest.NewDisk(1)
	for n := range 1002 {
		s := open(t, disk, store.Options{})
		must(t, errors.Join(s.Commit(&store.Checkpoint{Provenance: fmt.Append(nil, n)}), s.Close()))
	}
	if got := readProvenance(t, open(t, disk, store.Options{}), false); len(got) != 1000 || got[0] != "2" {
		t.Fatalf("got %q", got)
	}
}
