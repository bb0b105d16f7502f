package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/txn"
)

func TestAResultIsTakenOver(t *testing.T) {
	original, _ := sampleBatch()
	_, result := sampleCall()
	r := readerOf(result)
	if err := errors.Join(original.ReadResult(r), r.Err()); err != nil {
		t.Fatal(err)
	}
	first, second := original.inputs[0], original.inputs[1]
	if first.Working().Attributes.Parent() != first.Base().Attributes {
		t.Error("the attributes that did not change came back")
	}
	if part := second.FirstChild().Working().Content.Data; &part[0] != &second.Base().Content.Data[1] {
		t.Error("a part of the content came back")
	}
	if bins := original.tx.Bins(); len(bins) != 1 || bins[0].Bytes != 6 {
		t.Errorf("the bins are %v", bins)
	}
}

// FuzzResult checks that whatever a plug-in answers is refused, or is safe for the engine to use.
func FuzzResult(f *testing.F) {
	_, result := sampleCall()
	f.Add(result.head[headerSize:], result.body, false)
	f.Add(result.head[headerSize:], result.body, true)
	f.Fuzz(func(t *testing.T, head, body []byte, transform bool) {
		original, _ := sampleBatch()
		r := &Reader{head: head, body: body}
		if !transform {
			_ = original.ReadResult(r)
		} else if original.ReadSummary(r); original.More() {
			_, _ = original.ReadTransformed(original.inputs[0])
		}
		if r.Err() != nil {
			return
		}
		seen := map[uint64]bool{}
		var check func(*txn.File)
		check = func(file *txn.File) {
			now := file.Result(0)
			if e := now.Content.Extent; seen[uint64(now.ID)] || len(now.All()) < 3 || e != nil && (e.File != 3 || e.Offset < 0 || e.Size < 0 || e.Offset+e.Size > 510) {
				t.Fatalf("it let %+v through", now)
			}
			seen[uint64(now.ID)] = true
			for child := file.FirstChild(); child != nil; child = child.Sibling() {
				check(child)
			}
		}
		for _, file := range append(original.tx.Changes().Roots, original.inputs...) {
			check(file)
		}
	})
}

// FuzzMessages checks that the other things that a plug-in sends are read without a panic, and within their size.
func FuzzMessages(f *testing.F) {
	w := NewWriter()
	new(recordWriter).record(w, new(sampleRecord()))
	f.Add(w.head[headerSize:])
	f.Fuzz(func(t *testing.T, head []byte) {
		for _, read := range []func(*Reader){
			func(r *Reader) { (&recordReader{known: new(schemaCache)}).record(r, 0) },
			func(r *Reader) { r.Built() },
			func(r *Reader) { r.LogAttrs() },
			func(r *Reader) { _ = r.Error() },
		} {
			r := &Reader{head: head}
			if read(r); r.Err() != nil && !errors.Is(r.Err(), ErrMalformed) {
				t.Fatal(r.Err())
			}
		}
	})
}

type script struct{ io.Reader }

func (script) Write(p []byte) (int, error) { return len(p), nil }
func (script) Close() error                { return nil }

func header(k kind, talk, head, body uint64) []byte {
	all := []byte{byte(k), 0}
	for _, n := range []uint64{talk, 0, 0, head, body} {
		all = binary.LittleEndian.AppendUint64(all, n)
	}
	return all
}

func TestAPluginThatGoesBeyondTheLimitsIsCutOff(t *testing.T) {
	var manyTalks []byte
	for talk := range uint64(maxTalks + 1) {
		manyTalks = append(manyTalks, header(kindBegin, 2*talk+1, 0, 0)...)
	}
	for want, frames := range map[string][]byte{
		"larger than 256 MB": header(kindAnswer, 2, 1, 1<<64-1),
		"that is not free":   header(kindCall, 2, 0, 0),
		"open at once":       manyTalks,
	} {
		link := NewLink(script{bytes.NewReader(frames)}, Side{Wary: true})
		if link.Listen(); !errors.Is(link.Cause(), ErrMalformed) || !strings.Contains(link.Cause().Error(), want) {
			t.Errorf("the link ended for %v, want %q", link.Cause(), want)
		}
	}
}

func TestASmallMessageCannotTakeMuchMemory(t *testing.T) {
	w := NewWriter().Uint(0)
	for range 400 { // each list claims the rest of the message
		w.Count(100_000).Uint(11)
	}
	w.head = append(w.head, make([]byte, 100_000)...)
	r := readerOf(w)
	r.spent = maxDecoded - 8<<20
	if new(recordReader).record(r, 0); r.Err() == nil || !strings.Contains(r.Err().Error(), "MB of memory") {
		t.Errorf("it was read with %v", r.Err())
	}
}
