package txn_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

// world is a content store and a host in memory.
type world struct {
	txn.Host
	state map[string][]byte
	files []*bytes.Buffer
	open  int
	fault error
}

type handle struct {
	io.Writer
	io.ReaderAt
	world *world
}

func (h handle) Close() error {
	h.world.open--
	return nil
}

func (w *world) CreateContent() (flowfile.ContentID, io.WriteCloser, error) {
	if w.fault != nil {
		return 0, nil, w.fault
	}
	w.files, w.open = append(w.files, new(bytes.Buffer)), w.open+1
	return flowfile.ContentID(len(w.files)), handle{Writer: w.files[len(w.files)-1], world: w}, nil
}

func (w *world) OpenContent(id flowfile.ContentID) (store.ContentReader, error) {
	if w.fault != nil {
		return nil, w.fault
	}
	w.open++
	return handle{ReaderAt: bytes.NewReader(w.files[id-1].Bytes()), world: w}, nil
}

func (w *world) State(key string) []byte { return w.state[key] }

func (w *world) StateUnder(prefix string) map[string][]byte {
	under := maps.Clone(w.state)
	maps.DeleteFunc(under, func(key string, _ []byte) bool { return !strings.HasPrefix(key, prefix) })
	return under
}

func begin() (*txn.Tx, *world) {
	w := &world{state: map[string][]byte{}}
	tx := txn.New(&txn.Shared{Store: 1, Contents: w}, txn.NewEnv(w))
	tx.Begin(false)
	return tx, w
}

func queued(content string) *flowfile.FlowFile {
	return &flowfile.FlowFile{ID: 1 << 40, Content: flowfile.Content{Data: []byte(content)}}
}

// Files share slabs of attributes, so edits in any order, over many hops, must not reach one another or the past.
func TestEditsStayApart(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	tx, _ := begin()
	models := map[*flowfile.FlowFile]map[string]string{}
	queue := []*flowfile.FlowFile{queued("")}
	models[queue[0]] = map[string]string{}
	for range 20 {
		var files []*txn.File
		var wants []map[string]string
		for _, base := range queue {
			files, wants = append(files, tx.Input(base, 1)), append(wants, maps.Clone(models[base]))
		}
		for range 500 {
			i, name := random.IntN(len(files)), strconv.Itoa(random.IntN(12))
			switch n := random.IntN(50); {
			case n == 0 && len(files) < 80:
				files, wants = append(files, files[i].Fork()), append(wants, maps.Clone(wants[i]))
			case n < 3:
				files[i].Remove([]string{name})
				delete(wants[i], name)
			default:
				wants[i][name] = strconv.Itoa(random.Int())
				files[i].Set(name, wants[i][name])
			}
		}
		queue = nil
		for i, f := range files {
			queue = append(queue, f.Result(0))
			models[queue[i]] = wants[i]
		}
		tx.Reset()
	}
	for f, want := range models {
		got := map[string]string{}
		for _, a := range f.Attributes.Flatten() {
			got[a.Name] = a.Value
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestUndoGivesBackTheInput(t *testing.T) {
	tx, _ := begin()
	base := queued("a")
	f := tx.Input(base, 7)
	f.Set("k", "v")
	f.SetContent([]byte("b"))
	f.Fork()
	f.Route("success")
	f.Undo()
	if fate, _, _ := f.Outcome(); fate != txn.Undecided || f.FirstChild() != nil || f.Result(0) != base || f.Entry() != 7 {
		t.Errorf("left %+v", f.Result(0))
	}
}

func TestUndoToAMark(t *testing.T) {
	tx, w := begin()
	w.state["s/gone"], w.state["other"] = []byte("0"), []byte("0")
	tx.SetState("s/a", []byte("1"))
	tx.SetState("s/gone", nil)
	mark := tx.Mark()
	tx.SetState("s/a", []byte("2"))
	tx.SetState("s/gone", []byte("2"))
	tx.SetState("s/new", []byte("2"))
	tx.SetState("s/a", nil)
	tx.Create("")
	tx.AddNote([]byte("n"))
	tx.Count("c", 1)
	tx.Undo(mark)
	if c := tx.Changes(); len(c.Roots)+len(c.Notes)+len(c.Counts) != 0 || tx.State("s/gone") != nil || string(tx.State("s/a")) != "1" {
		t.Errorf("left %+v", c)
	}
	if got := tx.StateUnder("s/"); !reflect.DeepEqual(got, map[string][]byte{"s/a": []byte("1")}) {
		t.Errorf("state is %q", got)
	}
}

func TestAppendingToContentLeavesOtherReadersAlone(t *testing.T) {
	tx, _ := begin()
	f := tx.Create("")
	f.SetContent(append(make([]byte, 0, 64), "a"...))
	forks := []*txn.File{f.Fork(), f.Fork()}
	for i, fork := range forks {
		data, _ := fork.Bytes()
		fork.SetContent(append(data, strconv.Itoa(i)...))
	}
	if got, _ := forks[0].Bytes(); string(got) != "a0" {
		t.Errorf("got %q", got)
	}
}

func TestLargeContentGoesToAFile(t *testing.T) {
	tx, w := begin()
	data := bytes.Repeat([]byte("0123456789"), txn.MaxInline/9)
	f := tx.Create("")
	if f.SetContent(data[:txn.MaxInline]); len(w.files) != 0 {
		t.Fatal("content that fits in memory went to a file")
	}
	err := f.Write(func(to io.Writer) error { // reads the old content while it writes the new
		_, err := io.Copy(to, io.MultiReader(f.Input().Open(), bytes.NewReader(data[txn.MaxInline:])))
		return err
	})
	if got, _ := f.Bytes(); err != nil || !bytes.Equal(got, data) || len(tx.Changes().Contents) != 1 {
		t.Fatalf("wrote %d bytes to %d files: %v", len(got), len(w.files), err)
	}
	f.Slice(13, 4)
	if got, _ := io.ReadAll(f.Input().Open()); string(got) != "3456" {
		t.Errorf("the slice holds %q", got)
	}
	if tx.Reset(); w.open != 0 {
		t.Errorf("%d files left open", w.open)
	}
}

func TestAFailedWriteKeepsTheContent(t *testing.T) {
	tx, w := begin()
	f := tx.Input(queued("a"), 1)
	err := f.Write(func(to io.Writer) error {
		_, _ = to.Write(make([]byte, txn.MaxInline+1))
		return io.ErrNoProgress
	})
	if got, _ := f.Bytes(); !errors.Is(err, io.ErrNoProgress) || string(got) != "a" || w.open != 0 || tx.Changes().Broken != nil {
		t.Errorf("got %d bytes, %v, with %d files open", len(got), err, w.open)
	}
}

func TestStoreFaultsBreakTheTransactionButDamageDoesNot(t *testing.T) {
	large := &flowfile.FlowFile{Content: flowfile.Content{Extent: &flowfile.Extent{File: 1, Size: 5}}}
	for fault, breaks := range map[error]bool{errors.New("disk full"): true, &store.DamageError{}: false} {
		tx, w := begin()
		w.fault = fault
		if _, err := tx.Input(large, 1).Bytes(); !errors.Is(err, fault) || (tx.Changes().Broken != nil) != breaks {
			t.Errorf("after %v: got %v, broken by %v", fault, err, tx.Changes().Broken)
		}
	}
	tx, w := begin()
	w.fault = errors.New("disk full")
	if tx.Create("").SetContent(make([]byte, txn.MaxInline+1)); !errors.Is(tx.Changes().Broken, w.fault) {
		t.Error("content was lost, and the transaction can still commit")
	}
}

func TestHugeContentIsNotLoaded(t *testing.T) {
	tx, _ := begin()
	huge := &flowfile.FlowFile{Content: flowfile.Content{Extent: &flowfile.Extent{File: 1, Size: 1 << 30}}}
	if _, err := tx.Input(huge, 1).Bytes(); err == nil || !strings.Contains(err.Error(), "at most 256 MB") {
		t.Errorf("got %v", err)
	}
}

func TestASliceMustLieWithinTheContent(t *testing.T) {
	tx, _ := begin()
	large := &flowfile.FlowFile{Content: flowfile.Content{Extent: &flowfile.Extent{File: 1, Size: 5}}}
	for _, c := range [][2]int64{{-1, 1}, {0, -1}, {3, 3}, {1, math.MaxInt64}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			tx.Input(large, 1).Slice(c[0], c[1])
		})
	}
}

func TestNewContentDropsASidecarThatItMayNotMatch(t *testing.T) {
	put, tombstone := record.Origin{}, record.Origin{Delete: true}
	for _, c := range []struct {
		origins       []record.Origin
		kept, skipped int
	}{{[]record.Origin{put}, 1, 0}, {[]record.Origin{put, put}, 0, 0}, {[]record.Origin{tombstone, put, tombstone}, 0, 2}} {
		tx, _ := begin()
		base := queued("a")
		base.Origins = c.origins
		f := tx.Input(base, 1)
		f.Fork().SetContent(nil)
		f.SetContent(nil)
		skipped := 0
		for _, count := range tx.Changes().Counts {
			skipped += int(count.Delta)
		}
		if len(f.Origins()) != c.kept || skipped != c.skipped {
			t.Errorf("%v: kept %d and counted %d", c.origins, len(f.Origins()), skipped)
		}
	}
}

func TestAJoinDescendsFromItsOldestParent(t *testing.T) {
	tx, _ := begin()
	f := tx.Join([]*txn.File{
		tx.Input(&flowfile.FlowFile{ID: 11, Root: 1, LineageStart: 5}, 1), tx.Input(&flowfile.FlowFile{ID: 12, Root: 2, LineageStart: 9}, 2),
	})
	if got := f.Result(0); got.Root != 1 || got.LineageStart != 5 || !slices.Equal(f.Joined(), []flowfile.ID{11, 12}) {
		t.Errorf("got %+v from %v", got, f.Joined())
	}
}

func TestBinsChangeOnlyWithACommit(t *testing.T) {
	tx, _ := begin()
	tx.Input(queued("a"), 1).Hold("bin")
	tx.CommitBins()
	tx.Reset()

	tx.Input(queued("lost"), 2).Hold("bin")
	tx.Release("bin")
	tx.Reset()

	if bin := tx.Input(queued("bc"), 3).Hold("bin"); bin.Count != 2 || bin.Bytes != 3 {
		t.Errorf("the bin is %+v", bin)
	}
	files := tx.Release("bin")
	if len(files) != 2 || files[0].Entry() != 1 || files[1].Entry() != 3 || len(tx.Bins()) != 0 {
		t.Fatalf("released %d, and left %v", len(files), tx.Bins())
	}
	files[1].Hold("other")
	tx.CommitBins()
	tx.Reset()
	if held := tx.EmptyBins(); len(held) != 1 || held[0].Entry != 3 {
		t.Errorf("still held: %v", held)
	}
}

func TestAHaltIsNeverTransient(t *testing.T) {
	transient := &txn.TransientError{Err: io.EOF}
	if !txn.IsTransient(fmt.Errorf("read: %w", transient)) || txn.IsTransient(&txn.HaltError{Err: transient}) {
		t.Error("wrong class")
	}
}
