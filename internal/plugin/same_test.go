//go:build unix

package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/componenttest"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// The places of components in runCases.
const (
	inWeir = iota
	inPlugin
	inAnother
)

// runCases runs families' own cases, whose results were written by the components when compiled in.
func runCases(t *testing.T, processors, services int, families ...string) {
	for _, family := range families {
		t.Run(family, func(t *testing.T) {
			t.Chdir(filepath.Join("..", "components", family)) // before a plug-in starts, as cases name files
			components, programs := builtIns(), map[int]loaded{}
			for i, c := range components {
				place := processors
				// ValidateRecord asks Weir's readers for more than the SDK's interface has.
				if declOf(c).Kind == decl.Service || declOf(c).Name == "ValidateRecord" {
					place = services
				}
				if _, has := programs[place]; !has && place != inWeir {
					programs[place] = load(t, "built-ins", usualLimits)
				}
				if place != inWeir {
					components[i] = programs[place].find(declOf(c).Name)
				}
			}
			componenttest.Run(t, components)
		})
	}
}

func TestBuiltInsPassTheirCasesAsAPlugin(t *testing.T) {
	runCases(t, inPlugin, inPlugin, "attributes", "json")
	t.Run("with Weir's services", func(t *testing.T) { runCases(t, inPlugin, inWeir, "recordsteps") })
	t.Run("as Weir's services", func(t *testing.T) { runCases(t, inWeir, inPlugin, "lookup") })
}

func TestServicesPassTheirCasesInEveryArrangement(t *testing.T) {
	testserver.Slow(t)
	families := []string{"recordsteps", "lookup", "xml"}
	t.Run("together", func(t *testing.T) { runCases(t, inPlugin, inPlugin, append(families, "text", "debug")...) })
	t.Run("with Weir's", func(t *testing.T) { runCases(t, inPlugin, inWeir, families...) })
	t.Run("as Weir's", func(t *testing.T) { runCases(t, inWeir, inPlugin, families...) })
	t.Run("with another's", func(t *testing.T) { runCases(t, inPlugin, inAnother, families...) })
}

// shuffler does what each FlowFile's seed says, and writes all that it can see into attributes.
type shuffler struct {
	Seen           sdk.State[string] `state:"seen"`
	Left, Right    sdk.Rel
	Retry, Failure sdk.Rel
	Odd            sdk.Rel `rel:"odd,failure"`
	tried          map[string]bool
	calls          int
}

var sharedList = []record.Attribute{{Name: "shared", Value: "list"}, {Name: "b", Value: "\xff\x00"}}

func randomFor(f *sdk.File) *rand.Rand {
	seed, _ := strconv.ParseUint(f.Get("seed"), 10, 64)
	return rand.New(rand.NewPCG(seed, 1))
}

func (p *shuffler) edit(random *rand.Rand, f *sdk.File, depth int) {
	tx, name := f.Tx(), string(rune('a'+random.IntN(5)))
	switch random.IntN(19) {
	case 0, 1:
		f.Set(name, strconv.Itoa(random.IntN(3)))
	case 2:
		f.SetAll(sharedList)
	case 3:
		f.Remove(name, "path")
	case 4:
		f.Set("order", strings.Join(f.Names(), ",")+f.Get("fileSize")+f.Get("path"))
	case 5:
		data, _ := io.ReadAll(f.Content())
		f.Set("sum", fmt.Sprint(crc32.ChecksumIEEE(data), f.Origins()))
	case 6:
		f.SetContent(bytes.Repeat([]byte(name), random.IntN(50)))
	case 7:
		offset := random.Int64N(f.Size() + 1)
		f.Slice(offset, random.Int64N(f.Size()-offset+1))
	case 8:
		data, _ := f.Bytes()
		f.SetContent(data[len(data)/2:])
	case 9:
		size := []int{0, 10, 10, 10, 70_000, 70_000, txn.MaxInline + 1}[random.IntN(7)]
		if size > txn.MaxInline && random.IntN(6) > 0 {
			size = 3
		}
		_ = f.Write(func(w io.Writer) error {
			_, _ = io.Copy(w, io.LimitReader(f.Content(), 300_000))
			_, _ = w.Write(bytes.Repeat([]byte(name), size))
			return []error{nil, nil, io.ErrShortWrite}[random.IntN(3)]
		})
	case 10:
		f.SetOrigins([]record.Origin{{Stream: name, Key: []byte{}, Offset: -5, Partition: 2}, {Stream: "s", Delete: true}}[:random.IntN(3)])
	case 11, 12:
		for range random.IntN(4 - min(depth, 3)) {
			p.finish(random, f.Fork(), depth+1)
		}
	case 13:
		if depth < 2 {
			p.finish(random, []*sdk.File{tx.Create(), tx.Receive("from:"+name, []byte(name)), tx.Join([]*sdk.File{f})}[random.IntN(3)], depth+1)
		}
	case 14:
		p.Seen.Set(tx, name+strconv.Itoa(random.IntN(20)), strings.Repeat(name, random.IntN(3000)))
	case 15:
		value, ok := p.Seen.Get(tx, name+strconv.Itoa(random.IntN(20)))
		f.Set("state", fmt.Sprint(len(value), ok, slices.Sorted(maps.Keys(p.Seen.All(tx)))))
	case 16:
		p.Seen.Delete(tx, name+strconv.Itoa(random.IntN(20)))
	case 17:
		tx.Count(name, random.Int64N(9)-2)
	default:
		f.Sent("to:" + name)
	}
}

func (p *shuffler) editMany(random *rand.Rand, f *sdk.File, depth int) {
	for range random.IntN(8) {
		p.edit(random, f, depth)
	}
	f.Set("own uuid", f.Get("uuid"))
}

func (p *shuffler) finish(random *rand.Rand, f *sdk.File, depth int) {
	switch p.editMany(random, f, depth); random.IntN(12) {
	case 0:
		f.Drop()
	case 1:
		f.Fail(errors.New("a FlowFile failed"))
	case 2:
		f.Route(p.Odd)
		f.Fail(errors.New("a FlowFile is odd"))
	case 3: // it is forgotten
	default:
		f.Route([]sdk.Rel{p.Left, p.Right}[random.IntN(2)])
	}
}

func (p *shuffler) firstTry(f *sdk.File) bool {
	if p.tried == nil {
		p.tried = map[string]bool{}
	}
	defer func() { p.tried[f.Get("seed")] = true }()
	return !p.tried[f.Get("seed")]
}

type Shuffle struct{ shuffler }

func (p *Shuffle) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	random := randomFor(f)
	p.calls++
	f.Set("calls", strconv.Itoa(p.calls)) // it shows a FlowFile that was tried too early
	switch p.finish(random, f, 0); random.IntN(40) {
	case 0:
		return p.Odd, errors.New("the call failed")
	case 1:
		panic("the call panicked")
	case 2:
		if p.firstTry(f) {
			return p.Left, sdk.Transient(errors.New("not yet"))
		}
	case 3:
		if p.firstTry(f) {
			f.Fork().Route(p.Retry)
		}
	case 4:
		f.Hold("bin")
	case 5, 6, 7, 8:
		return p.Left, nil
	}
	return sdk.Rel{}, nil
}

func (p *shuffler) batch(tx *sdk.Tx, files []*sdk.File) error {
	release := func(random *rand.Rand, bin string) {
		released := tx.Release(bin)
		joined := tx.Join(released)
		for _, f := range released {
			joined.Set("parts", joined.Get("parts")+f.Get("seed")+" ")
			p.finish(random, f, 1)
		}
		p.finish(random, joined, 1)
	}
	for _, f := range files {
		switch random := randomFor(f); random.IntN(60) {
		case 0:
			return errors.New("the batch failed")
		case 1:
			if p.firstTry(f) {
				return sdk.Transient(errors.New("not yet"))
			}
			f.Drop()
		default:
			if p.finish(random, f, 0); random.IntN(2) == 0 {
				continue
			}
			if bin := f.Hold(strconv.Itoa(random.IntN(3))); bin.Count > 3 {
				tx.Count("a", bin.Bytes+int64(len(tx.Bins())))
				release(random, bin.Name)
			}
		}
	}
	for _, bin := range []string{"0", "1", "2"} {
		if tx.Flushing() {
			release(rand.New(rand.NewPCG(1, 1)), bin)
		}
	}
	return nil
}

type ShuffleBatch struct{ shuffler }

func (*ShuffleBatch) Traits() sdk.Traits { return sdk.Traits{Batch: 7, BatchBytes: 1 << 30} }

func (p *ShuffleBatch) Process(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
	return p.batch(tx, files)
}

type ShuffleSink struct {
	shuffler
	Success sdk.Rel
}

func (*ShuffleSink) Traits() sdk.Traits { return sdk.Traits{Batch: 7, BatchBytes: 1 << 30} }

func (p *ShuffleSink) Send(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
	return p.batch(tx, files)
}

func shuffled(t *testing.T, c sdk.Component, first, count int) (lines []string) {
	r := sdktest.Start(t, c)
	for seed := first; seed < first+count; seed++ {
		in := sdktest.File{Content: strings.Repeat(strconv.Itoa(seed), seed%9), Attributes: map[string]string{"seed": strconv.Itoa(seed), "a": "in", "path": "p/"}}
		if seed%3 == 0 {
			in.Origins = []record.Origin{{Stream: "topic", Offset: int64(seed), Key: []byte("k")}, {Stream: "topic", Delete: true}}[:seed%2+1]
		}
		if seed%100 == 7 {
			in.Content = strings.Repeat("large "+strconv.Itoa(seed), txn.MaxInline/6)
		}
		r.PutFile(in)
	}
	result := r.Run()
	var made []string
	for _, relationship := range []string{"left", "right", "success", "failure", "odd", ""} {
		for _, f := range result.Files(relationship) {
			for _, name := range []string{"uuid", "filename", "own uuid"} {
				if own := f.Attributes["own uuid"]; name == "uuid" && own != "" && own != f.Attributes[name] {
					f.Attributes["wrong uuid"] = "yes"
				}
				delete(f.Attributes, name)
			}
			line := fmt.Sprintf("%s %q %d:%x %q %#v", relationship, f.Reason, len(f.Content), crc32.ChecksumIEEE([]byte(f.Content)),
				f.Attributes, append([]record.Origin{}, f.Origins...))
			if f.Attributes["seed"] == "" {
				made = append(made, line)
			} else {
				lines = append(lines, line)
			}
		}
	}
	slices.Sort(made) // these follow their batch, whose size depends on the clock
	lines = append(lines, made...)
	for _, name := range []string{"a", "b", "c", "d", "e", sdk.CountTombstonesSkipped} {
		lines = append(lines, fmt.Sprint(name, r.Counter(name)))
	}
	return lines
}

func TestRandomOperationsGiveTheSameInAPlugin(t *testing.T) {
	t.Parallel()
	p, count := load(t, "tests", usualLimits), 100
	if os.Getenv("WEIR_TEST_ALL") != "" {
		count = 600
	}
	for i, name := range []string{"Shuffle", "ShuffleBatch", "ShuffleSink"} {
		t.Run(name, func(t *testing.T) {
			want, got := shuffled(t, compiledIn(name), i*count, count), shuffled(t, p.find(name), i*count, count)
			for i := range min(len(want), len(got)) {
				if got[i] != want[i] {
					t.Fatalf("result %d is\n%s\nand compiled in it is\n%s", i, got[i], want[i])
				}
			}
			if len(got) != len(want) || len(got) < count {
				t.Errorf("%d results, and %d when compiled in", len(got), len(want))
			}
		})
	}
}

// Tally numbers the FlowFiles of each key.
type Tally struct {
	Counts  sdk.State[int] `state:"counts"`
	Success sdk.Rel
}

func (p *Tally) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	n, _ := p.Counts.Get(f.Tx(), f.Get("key"))
	p.Counts.Set(f.Tx(), f.Get("key"), n+1)
	f.SetContent([]byte(strconv.Itoa(n)))
	return p.Success, nil
}

func TestWorkersThatShareStateAreFoundOut(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", usualLimits)
	for _, key := range []string{"", "${key}"} {
		r := sdktest.Start(t, p.find("Tally"), sdktest.Workers(4, key))
		for i := range 200 {
			r.Put("", "key", strconv.Itoa(i%5))
		}
		files := r.Run().Files("success")
		for i, f := range files {
			if f.Content != strconv.Itoa(i/5) {
				t.Fatalf("with the key %q, FlowFile %d has the number %s", key, i, f.Content)
			}
		}
		if clashed := strings.Contains(r.Log(), "several workers used the same state"); clashed != (key == "") || len(files) != 200 {
			t.Errorf("with the key %q, %d came out, and the workers clashed: %v", key, len(files), clashed)
		}
	}
}

// Stream doubles content of any size, and splits it.
type Stream struct{ Success sdk.Rel }

func (p *Stream) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	err := f.Write(func(w io.Writer) error {
		_, err := io.Copy(io.MultiWriter(w, w), f.Content())
		return err
	})
	if f.Input().Large == nil {
		return p.Success, errors.New("the new content is in memory")
	}
	for offset := int64(0); offset < f.Size(); offset += 1 << 20 { // parts of what was only just written
		part := f.Fork()
		part.Slice(offset, min(1<<20, f.Size()-offset))
		part.Route(p.Success)
	}
	f.Drop()
	return sdk.Rel{}, err
}

func TestLargeContentIsStreamedBothWays(t *testing.T) {
	t.Parallel()
	p := load(t, "tests", usualLimits)
	r := sdktest.Start(t, p.find("Stream")).Put(strings.Repeat("x", 3*txn.MaxInline+5))
	size := 0
	for _, f := range r.Run().Files("success") {
		size += strings.Count(f.Content, "x")
	}
	if size != 6*txn.MaxInline+10 {
		t.Errorf("%d bytes came out", size)
	}
}
