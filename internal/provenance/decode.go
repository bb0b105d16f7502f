package provenance

import (
	"fmt"
	"math"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/pack"
	"github.com/weirflow/weir/sdk/record"
)

// maxSection bounds what a section decompresses to.
const maxSection = 1 << 30

// chunk is one checkpoint's provenance. What is decoded from it points into a whole section, so a caller that keeps a
// little of it makes a copy.
type chunk struct {
	earliest, latest time.Time
	sections         [sections][]byte
}

func parseChunk(data []byte) (*chunk, error) {
	r := pack.NewReader(data)
	if version := r.Uint(); version > chunkVersion {
		return nil, fmt.Errorf("a newer release of Weir wrote it, in format %d", version)
	} else if version == 0 {
		r.Fail()
	}
	c := &chunk{earliest: time.UnixMicro(r.Int()), latest: time.UnixMicro(r.Int())}
	for i := range c.sections {
		c.sections[i] = r.Bytes()
	}
	return c, r.End()
}

// open returns a reader of a section, which has failed already if that cannot be decompressed.
func (c *chunk) open(section int) *pack.Reader {
	if size, err := s2.DecodedLen(c.sections[section]); err == nil && size <= maxSection {
		if data, err := s2.Decode(nil, c.sections[section]); err == nil {
			return pack.NewReader(data)
		}
	}
	r := pack.NewReader(nil)
	r.Fail()
	return r
}

// batches returns the batches with only their events.
func (c *chunk) batches() ([]Batch, error) {
	r := c.open(eventSection)
	batches := make([]Batch, r.Count())
	for i := range batches {
		b := &batches[i]
		b.Step, b.Time = r.Text(), time.UnixMicro(c.earliest.UnixMicro()+r.Int())
		b.Events = make([]Event, r.Count())
		for j := range b.Events {
			b.Events[j] = readEvent(r)
		}
	}
	return batches, r.End()
}

func readEvent(r *pack.Reader) Event {
	tag := r.Uint()
	e := Event{
		Type: Type(tag >> 1), Pairwise: tag&1 != 0, Relationship: r.Text(), Note: r.Text(),
		IDs: readIDs(r), Parents: readIDs(r),
	}
	if tag>>1 > math.MaxUint8 || !e.Type.valid() || e.Pairwise && e.IDs.Len() != e.Parents.Len() {
		r.Fail()
	}
	return e
}

func readIDs(r *pack.Reader) IDs {
	n := r.Count()
	if n == 0 {
		return nil
	}
	ids, end := make(IDs, n), flowfile.ID(0)
	for i := range ids {
		first, count := end+flowfile.ID(r.Int()), r.Uint()
		if count == 0 || count > math.MaxInt32 {
			r.Fail()
		}
		ids[i], end = Run{First: first, Count: uint32(count)}, first+flowfile.ID(count)
	}
	return ids
}

// entry is the search keys of a FlowFile where it entered the flow.
type entry struct {
	id      flowfile.ID
	keys    []storedKey
	origins []record.Origin
}

type storedKey struct {
	name    string
	value   []byte
	present bool
}

// entries calls visit with each entry, which is valid until it returns. It returns the names of the keys.
func (c *chunk) entries(visit func(*entry)) (names []string, err error) {
	r := c.open(keySection)
	e := entry{keys: make([]storedKey, r.Count())}
	for i := range e.keys {
		e.keys[i].name = r.Text()
		names = append(names, e.keys[i].name)
	}
	for r.More() { // once for each batch
		for range r.Count() {
			if e.read(r); r.Err() != nil {
				break
			}
			visit(&e)
		}
	}
	return names, r.End()
}

func (e *entry) read(r *pack.Reader) {
	e.id += flowfile.ID(r.Int())
	for i := range e.keys {
		key, tag := &e.keys[i], r.Uint()
		if key.present = tag != keyAbsent; tag < keyChanged {
			continue
		}
		if shared := tag - keyChanged; shared <= uint64(len(key.value)) {
			key.value = append(key.value[:shared], r.Bytes()...)
		} else {
			r.Fail()
		}
	}
	e.origins = e.origins[:0]
	for range r.Count() {
		e.origins = append(e.origins, *r.Origin())
	}
}

// storedSample is a FlowFile as a Detail keeps it. file is nil if that side is missing.
type storedSample struct {
	file    *flowfile.FlowFile
	size    int64
	origins int
}

// change is a stored Detail.
type change struct{ before, after storedSample }

// subject names the place in a chunk of what a batch did to a FlowFile.
type subject struct {
	batch int
	id    flowfile.ID
}

func (c *chunk) details() (map[subject]change, error) {
	r, details := c.open(detailSection), map[subject]change{}
	for batch := 0; r.More(); batch++ {
		for range r.Count() {
			switch d := (change{readSample(r), readSample(r)}); {
			case d.after.file != nil:
				details[subject{batch, d.after.file.ID}] = d
			case d.before.file != nil:
				details[subject{batch, d.before.file.ID}] = d
			}
		}
	}
	return details, r.End()
}

func readSample(r *pack.Reader) storedSample {
	f := r.File()
	if f == nil {
		return storedSample{}
	}
	return storedSample{file: f, size: r.Int(), origins: int(r.Uint())}
}
