package txn_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/weirflow/weir/internal/txn"
)

func wantContents(t *testing.T, files []*txn.File, size int) (inMemory int) {
	t.Helper()
	for i, f := range files {
		inMemory += len(f.Input().Data)
		if got, err := f.Bytes(); err != nil || !bytes.Equal(got, bytes.Repeat([]byte{byte(i)}, size)) {
			t.Fatalf("part %d has %d bytes, or the wrong ones: %v", i, len(got), err)
		}
	}
	return inMemory
}

func TestManyOutputsShareAContentFile(t *testing.T) {
	const size = 1 << 20
	tx, w := begin()
	parent := tx.Input(queued(""), 1)
	var parts []*txn.File
	for i := range 50 {
		parts = append(parts, parent.Fork())
		parts[i].SetContent(bytes.Repeat([]byte{byte(i)}, size))
		if i == 40 {
			wantContents(t, parts, size) // reading ends the file that is being written
		}
	}
	if changes := tx.Changes(); len(changes.Contents) != 2 || changes.Broken != nil {
		t.Fatalf("got %d content files, %v", len(changes.Contents), changes.Broken)
	}
	if got := wantContents(t, parts, size); got != txn.MaxInlineTotal {
		t.Errorf("%d bytes stayed in memory", got)
	}
	if tx.Reset(); w.open != 0 {
		t.Errorf("%d files stayed open", w.open)
	}

	tx.Input(queued(""), 2).SetContent(make([]byte, size))
	if len(tx.Changes().Contents) != 0 {
		t.Error("the next transaction had no room in memory")
	}
}

func TestWritesUnderWayTogetherStayWithinTheBudget(t *testing.T) {
	const piece, pieces = 8 << 10, 128
	tx, w := begin()
	parent := tx.Input(queued(""), 1)
	var parts []*txn.File
	var writers []io.Writer
	var open func(io.Writer) error
	open = func(to io.Writer) error {
		if writers = append(writers, to); len(writers) < 64 {
			parts = append(parts, parent.Fork())
			return parts[len(parts)-1].Write(open)
		}
		for range pieces {
			for i, to := range writers {
				_, _ = to.Write(bytes.Repeat([]byte{byte(i)}, piece))
			}
		}
		if held := (len(writers) - w.open) * piece * pieces; held > txn.MaxInlineTotal {
			t.Errorf("the writes hold %d bytes", held)
		}
		return nil
	}
	parts = append(parts, parent.Fork())
	if err := parts[0].Write(open); err != nil {
		t.Fatal(err)
	}
	wantContents(t, parts, piece*pieces)
}

func TestAFaultWhilePackingBreaksTheTransaction(t *testing.T) {
	tx, w := begin()
	w.fault = errors.New("no space")
	parent, data := tx.Input(queued(""), 1), make([]byte, txn.MaxInline)
	for range txn.MaxInlineTotal/txn.MaxInline + 1 {
		parent.Fork().SetContent(data)
	}
	if err := tx.Changes().Broken; !errors.Is(err, w.fault) {
		t.Errorf("got %v", err)
	}
}
