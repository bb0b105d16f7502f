package provenance

import (
	"math"
	"slices"
	"sync"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/pack"
)

// chunkVersion starts every chunk. docs/storage.md gives the format.
const chunkVersion = 1

// MaxContent is the most content that a Detail keeps of each side, and MaxOrigins the most record origins.
const (
	MaxContent = 16 << 10
	MaxOrigins = 100
)

// The sections of a chunk. Each is compressed by itself, so that a search unpacks only what it needs.
const (
	eventSection = iota
	keySection
	detailSection
	sections
)

type encoder struct {
	sections [sections]pack.Writer
	scratch  []byte
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Encode packs batches into a chunk of the provenance log, or returns nil if there are none. Entries that are not
// packed yet are packed with searchAttributes.
func Encode(batches []Batch, searchAttributes []string) []byte {
	if len(batches) == 0 {
		return nil
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	defer e.reset()

	earliest, latest := int64(math.MaxInt64), int64(math.MinInt64)
	keyBytes := 0
	for i := range batches {
		keyBytes += len(batches[i].keys)
		at := batches[i].Time.UnixMicro()
		earliest, latest = min(earliest, at), max(latest, at)
	}
	e.sections[keySection].Buf = slices.Grow(e.sections[keySection].Buf, keyBytes)
	e.sections[eventSection].Count(len(batches))
	for i := range batches {
		b := batches[i]
		e.events(&b, earliest)
		b.PackEntries(searchAttributes)
		e.sections[keySection].Buf = append(e.sections[keySection].Buf, b.keys...)
		e.details(b.Details)
	}

	var chunk pack.Writer
	chunk.Uint(chunkVersion)
	chunk.Int(earliest)
	chunk.Int(latest)
	for i := range e.sections {
		e.scratch = pack.Compress(e.scratch[:cap(e.scratch)], e.sections[i].Buf)
		chunk.Bytes(e.scratch)
	}
	return chunk.Buf
}

func (e *encoder) reset() {
	for i := range e.sections {
		e.sections[i].Reset()
	}
}

func (e *encoder) events(b *Batch, earliest int64) {
	w := &e.sections[eventSection]
	w.Text(b.Step)
	w.Int(b.Time.UnixMicro() - earliest)
	w.Count(len(b.Events))
	for i := range b.Events {
		event := &b.Events[i]
		tag := uint64(event.Type) << 1
		if event.Pairwise {
			tag |= 1
		}
		w.Uint(tag)
		w.Text(event.Relationship)
		w.Text(event.Note)
		writeIDs(w, event.IDs)
		writeIDs(w, event.Parents)
	}
}

func writeIDs(w *pack.Writer, ids IDs) {
	w.Count(len(ids))
	var end flowfile.ID
	for _, run := range ids {
		w.Int(int64(run.First - end))
		w.Uint(uint64(run.Count))
		end = run.First + flowfile.ID(run.Count)
	}
}

func (e *encoder) details(details []Detail) {
	w := &e.sections[detailSection]
	w.Count(len(details))
	for _, detail := range details {
		writeSample(w, detail.before)
		writeSample(w, detail.after)
	}
}

func writeSample(w *pack.Writer, s storedSample) {
	if s.file == nil {
		w.File(nil)
		return
	}
	w.File(new(s.cut()))
	w.Int(s.size)
	w.Count(s.origins)
}
