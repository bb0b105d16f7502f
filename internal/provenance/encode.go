package provenance

import (
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/pack"
	"github.com/weirflow/weir/sdk/record"
)

// chunkVersion starts every chunk. docs/storage.md gives the format.
const chunkVersion = 1

// MaxContent is the most content that a Detail keeps of each side, and MaxOrigins the most record origins.
const (
	MaxContent = 16 << 10
	MaxOrigins = 100
)

// MaxKey is the most bytes that are kept of a search key.
const MaxKey = 1024

// The search keys that are also found in a record's origin.
const (
	KeyTopic     = "kafka.topic"
	KeyPartition = "kafka.partition"
	KeyOffset    = "kafka.offset"
	KeyKey       = "kafka.key"
)

// standardKeys are the attributes that are always search keys, where a FlowFile has them set.
var standardKeys = []string{flowfile.AttrFilename, KeyTopic, KeyPartition, KeyOffset, KeyKey}

// The sections of a chunk. Each is compressed by itself, so that a search unpacks only what it needs.
const (
	eventSection = iota
	keySection
	detailSection
	sections
)

type encoder struct {
	sections [sections]pack.Writer
	names    []string
	values   []string // of the last entry, by name
	lastID   flowfile.ID
	scratch  []byte
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Encode packs batches into a chunk of the provenance log, or returns nil if there are none. searchAttributes names
// the attributes to keep as search keys beside the standard ones.
func Encode(batches []Batch, searchAttributes []string) []byte {
	if len(batches) == 0 {
		return nil
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	defer e.reset()

	earliest, latest := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range batches {
		at := batches[i].Time.UnixMicro()
		earliest, latest = min(earliest, at), max(latest, at)
	}
	e.nameKeys(searchAttributes)
	e.sections[eventSection].Count(len(batches))
	for i := range batches {
		e.events(&batches[i], earliest)
		e.entries(batches[i].Entries)
		e.details(batches[i].Details)
	}

	var chunk pack.Writer
	chunk.Uint(chunkVersion)
	chunk.Int(earliest)
	chunk.Int(latest)
	for i := range e.sections {
		e.scratch = s2.Encode(e.scratch[:cap(e.scratch)], e.sections[i].Buf)
		chunk.Bytes(e.scratch)
	}
	return chunk.Buf
}

func (e *encoder) reset() {
	for i := range e.sections {
		e.sections[i].Reset()
	}
	clear(e.values)
	e.lastID = 0
}

func (e *encoder) nameKeys(searchAttributes []string) {
	e.names = append(e.names[:0], standardKeys...)
	for _, name := range searchAttributes {
		if !slices.Contains(e.names, name) {
			e.names = append(e.names, name)
		}
	}
	e.values = slices.Grow(e.values[:0], len(e.names))[:len(e.names)]
	w := &e.sections[keySection]
	w.Count(len(e.names))
	for _, name := range e.names {
		w.Text(name)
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

// The tags of a key's value. From keyChanged up, the excess is how many bytes it shares with the last value's start.
const (
	keyAbsent = iota
	keySame
	keyChanged
)

func (e *encoder) entries(entries []*flowfile.FlowFile) {
	w := &e.sections[keySection]
	w.Count(len(entries))
	for _, f := range entries {
		w.Int(int64(f.ID - e.lastID))
		e.lastID = f.ID
		for i, name := range e.names {
			value, ok := f.Attributes.Lookup(name)
			value = cutKey(value)
			switch last := e.values[i]; {
			case !ok:
				w.Uint(keyAbsent)
			case value == last:
				w.Uint(keySame)
			default:
				shared := 0
				for shared < min(len(value), len(last)) && value[shared] == last[shared] {
					shared++
				}
				w.Count(keyChanged + shared)
				w.Text(value[shared:])
				e.values[i] = value
			}
		}
		w.Origins(cutOriginKeys(f.Origins))
	}
}

func cutKey(value string) string { return value[:min(len(value), MaxKey)] }

func cutOriginKeys(origins []record.Origin) []record.Origin {
	shared := true
	for i := range origins {
		if key := origins[i].Key; len(key) > MaxKey {
			if shared {
				origins, shared = slices.Clone(origins), false
			}
			origins[i].Key = key[:MaxKey]
		}
	}
	return origins
}

func (e *encoder) details(details []Detail) {
	w := &e.sections[detailSection]
	w.Count(len(details))
	for _, detail := range details {
		writeSample(w, detail.Before)
		writeSample(w, detail.After)
	}
}

func writeSample(w *pack.Writer, f *flowfile.FlowFile) {
	if f == nil {
		w.File(nil)
		return
	}
	kept := *f
	kept.Content.Data = f.Content.Data[:min(len(f.Content.Data), MaxContent)]
	kept.Origins = cutOriginKeys(f.Origins[:min(len(f.Origins), MaxOrigins)])
	w.File(&kept)
	w.Int(f.Content.Size())
	w.Count(len(f.Origins))
}
