package store_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/store/storetest"
)

const contentBlock = 64 << 10

func wantContentFiles(t *testing.T, m machine, ids ...flowfile.ContentID) {
	t.Helper()
	got, _ := filesIn(m, "content")
	if !slices.EqualFunc(got, ids, func(name string, id flowfile.ContentID) bool { return name == contentName(id) }) {
		t.Fatalf("got content files %v, want %x", got, ids)
	}
}

func TestContentIsSyncedBeforeItsCheckpointAndRemovedAfterItsLast(t *testing.T) {
	onBoth(t, func(t *testing.T, newMachine newMachine) {
		m := newMachine(t, 1)
		s := open(t, m, store.Options{})
		var got []storetest.Kind
		m.SetFault(func(op storetest.Op) error {
			if strings.HasPrefix(op.Path, "content") || op.Path == "index.db" {
				got = append(got, op.Kind)
			}
			return nil
		})
		id, err := writeContent(s, []byte("large"))
		must(t, err)
		held := holding(1, 5, id)
		must(t, s.Commit(&store.Checkpoint{Segments: []store.Segment{held}, Contents: []flowfile.ContentID{id}}))
		must(t, s.Commit(advance(doneBut(held))))
		want := []storetest.Kind{
			storetest.Create, storetest.Write, storetest.Sync, storetest.SyncFolder, storetest.IndexCommit,
			storetest.IndexCommitted, storetest.IndexCommit, storetest.IndexCommitted, storetest.Remove,
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q\nwant %q", got, want)
		}
	})
}

func TestContentLastsAsLongAsAReference(t *testing.T) {
	onBoth(t, func(t *testing.T, newMachine newMachine) {
		m := newMachine(t, 1)
		s := open(t, m, store.Options{})
		var ids [3]flowfile.ContentID
		for i := range ids {
			var err error
			ids[i], err = writeContent(s, []byte("large"))
			must(t, err)
		}
		shared, unused, unlisted := ids[0], ids[1], ids[2]

		first, second := holding(1, 5, shared, shared), holding(2, 5, shared)
		must(t, s.Commit(&store.Checkpoint{Segments: []store.Segment{first}, Contents: []flowfile.ContentID{shared, unused}}))
		wantContentFiles(t, m, shared, unlisted)

		must(t, s.Commit(advance(doneBut(first, 1))))
		must(t, s.Close())
		s = open(t, m, store.Options{})
		wantContentFiles(t, m, shared)

		must(t, s.Commit(&store.Checkpoint{Segments: []store.Segment{second}, Progress: []store.Progress{doneBut(first)}}))
		wantContentFiles(t, m, shared)
		must(t, s.Commit(advance(doneBut(second))))
		wantContentFiles(t, m)
		if err := s.Commit(add(holding(3, 5, shared))); err == nil || !strings.Contains(err.Error(), "was freed") {
			t.Fatalf("a reference to freed content gave %v", err)
		}
	})
}

func TestContentThatCannotBeSyncedIsGone(t *testing.T) {
	disk := storetest.NewDisk(1)
	s := open(t, disk, store.Options{})
	syncs := 0
	disk.SetFault(func(op storetest.Op) error {
		if op.Kind != storetest.Sync {
			return nil
		}
		syncs++
		return syscall.EIO
	})
	id, w, err := s.CreateContent()
	must(t, err)
	for range 2 {
		if err := w.Close(); !errors.Is(err, syscall.EIO) || syncs != 1 {
			t.Fatalf("Close gave %v after %d syncs", err, syncs)
		}
	}
	disk.SetFault(nil)
	wantContentFiles(t, disk)
	if err := s.Commit(add(holding(1, 0, id))); err == nil {
		t.Fatal("a checkpoint named it")
	}
}

func TestContentIsReadAtAnyOffset(t *testing.T) {
	s := openDir(t, t.TempDir(), store.Options{})
	for _, size := range []int{0, 1, contentBlock - 1, contentBlock, contentBlock + 1, 3 * contentBlock} {
		data := noise(1, size)
		id, err := writeContent(s, data)
		must(t, err)
		r, err := s.OpenContent(id)
		must(t, err)
		for _, offset := range []int{size + contentBlock, size, 0, size / 2, contentBlock - 1, contentBlock} {
			for _, length := range []int{1, 2, 2 * contentBlock} {
				got, want := make([]byte, length), data[min(offset, size):min(offset+length, size)]
				n, err := r.ReadAt(got, int64(offset))
				if !bytes.Equal(got[:n], want) || errors.Is(err, io.EOF) != (n < length) {
					t.Fatalf("%d bytes at %d of %d: got %d and %v, want %d", length, offset, size, n, err, len(want))
				}
			}
		}
		must(t, r.Close())
	}
}
