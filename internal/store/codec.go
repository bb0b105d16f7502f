package store

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/pack"
	"github.com/weirflow/weir/internal/units"
)

// blockSize is how much is packed before it is compressed. It keeps the work within the processor's cache.
const blockSize = 128 << 10

type encoder struct {
	packed pack.Writer
	frame  []byte
}

// A pool, so that an idle store gives the buffers back.
var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encodeSegment gives a segment's frames to emit, which must not keep them. Each holds whole FlowFiles.
func encodeSegment(id SegmentID, slots []*flowfile.FlowFile, emit func(frame []byte) error) error {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	defer e.packed.Reset()
	for slot, f := range slots {
		e.packed.File(f)
		block := e.packed.Buf
		if len(block) < blockSize && slot < len(slots)-1 {
			continue
		}
		if len(block) > pack.MaxBlock {
			return fmt.Errorf("a FlowFile takes %s, and the store holds at most %s in one",
				units.Size(int64(len(block))), units.Size(pack.MaxBlock))
		}
		room := frameHeader + pack.MaxCompressed(len(block))
		e.frame = slices.Grow(e.frame[:0], room)[:room]
		payload := pack.Compress(e.frame[frameHeader:], block)
		putFrameHeader(e.frame, uint64(id), payload)
		if err := emit(e.frame[:frameHeader+len(payload)]); err != nil {
			return err
		}
		e.packed.Buf = block[:0]
	}
	return nil
}

// decodeSegment returns FlowFiles that share nothing with frames.
func decodeSegment(id SegmentID, slots int, frames []byte) ([]*flowfile.FlowFile, error) {
	decoded, r := make([]*flowfile.FlowFile, 0, slots), pack.NewReader(nil)
	for len(frames) > 0 {
		payload, rest, err := cutFrame(uint64(id), frames)
		if err != nil {
			return nil, err
		}
		block, err := pack.Decompress(payload)
		if err != nil {
			return nil, err
		}
		for r.Continue(block); r.More(); {
			if len(decoded) == slots {
				return nil, pack.ErrMalformed
			}
			decoded = append(decoded, r.File())
		}
		frames = rest
	}
	if r.Err() != nil || len(decoded) < slots {
		return nil, pack.ErrMalformed
	}
	return decoded, nil
}
