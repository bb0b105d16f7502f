package provenance

import (
	"fmt"
	"math"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/pack"
)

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
	data, err := pack.Decompress(c.sections[section])
	r := pack.NewReader(data)
	if err != nil {
		r.Fail()
	}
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

// subject names the place in a chunk of what a batch did to a FlowFile.
type subject struct {
	batch int
	id    flowfile.ID
}

func (c *chunk) details() (map[subject]Detail, error) {
	r, details := c.open(detailSection), map[subject]Detail{}
	for batch := 0; r.More(); batch++ {
		for range r.Count() {
			switch d := (Detail{readSample(r), readSample(r)}); {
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
