package content

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

const maxPieces = 2_000_000

// SplitContent cuts content wherever it has a sequence of bytes.
//
// Content of any size streams, and the pieces are not copied. Empty pieces are left out, and content without the sequence
// is one piece. fragment.index counts from 1. A FlowFile that would give more than 2,000,000 pieces goes to the error queue.
type SplitContent struct {
	// Whether the Byte Sequence is written as pairs of hexadecimal digits, or as text for its UTF-8.
	Format string `prop:"Byte Sequence Format" values:"Hexadecimal|Text" default:"Hexadecimal"`
	// Where to cut. In text, a backslash stands for itself.
	Sequence string `prop:"Byte Sequence"`
	// Leaves the sequence in the pieces, so that merging them gives the content again.
	Keep bool `prop:"Keep Byte Sequence" default:"false"`
	// Whether a sequence that is kept ends the piece before it, or starts the next.
	Location string `prop:"Byte Sequence Location" values:"Trailing|Leading" default:"Trailing" when:"Keep Byte Sequence=true"`

	// The pieces.
	Splits sdk.Rel
	// The FlowFile that was split, with fragment.identifier and fragment.count.
	Original sdk.Rel

	sequence []byte
}

func (p *SplitContent) Validate() (err error) {
	if p.Format == "Text" {
		p.sequence = []byte(p.Sequence)
	} else if p.sequence, err = hex.DecodeString(strings.Join(strings.Fields(p.Sequence), "")); err != nil {
		return sdk.Invalid("Byte Sequence", "must be pairs of hexadecimal digits, such as 0D0A, unless the Byte Sequence Format is Text")
	}
	if len(p.sequence) == 0 {
		return sdk.Invalid("Byte Sequence", "must have a byte")
	}
	return nil
}

func (p *SplitContent) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	plan := cutting{sequence: p.sequence}
	switch size := int64(len(p.sequence)); {
	case !p.Keep:
		plan.startAfter = size
	case p.Location == "Trailing":
		plan.endAfter, plan.startAfter = size, size
	}
	if _, err := streams.Copy(&plan, streams.Open(ctx, f)); err != nil {
		return sdk.Rel{}, err
	}
	if err := plan.endPiece(f.Size()); err != nil {
		return sdk.Rel{}, err
	}
	if f.Size() == 0 {
		plan.pieces = []extent{{}}
	}
	splits := make([]*sdk.File, len(plan.pieces))
	for i, piece := range plan.pieces {
		splits[i] = f.Fork()
		splits[i].Slice(piece.offset, piece.size)
	}
	fragment.Number(f, splits, f.Get("filename"))
	for _, split := range splits {
		split.Route(p.Splits)
	}
	return p.Original, nil
}

type extent struct{ offset, size int64 }

// cutting finds the pieces of the content that is written to it.
type cutting struct {
	sequence []byte
	// How far from the start of a sequence one piece ends, and the next starts.
	endAfter, startAfter int64

	pieces  []extent
	start   int64  // of the piece that is open
	written int64  // so far
	tail    []byte // the end of that, in which a sequence may have begun
}

func (c *cutting) Write(block []byte) (int, error) {
	rest := block
	if len(c.tail) > 0 {
		rest = append(c.tail, block...)
	}
	room := rest[:0]
	c.written += int64(len(block))
	for {
		i := bytes.Index(rest, c.sequence)
		if i < 0 {
			break
		}
		at := c.written - int64(len(rest)-i)
		if err := c.endPiece(at + c.endAfter); err != nil {
			return 0, err
		}
		c.start, rest = at+c.startAfter, rest[i+len(c.sequence):]
	}
	if len(c.tail) == 0 {
		room = c.tail // since block is not ours
	}
	c.tail = append(room, rest[max(len(rest)-len(c.sequence)+1, 0):]...)
	return len(block), nil
}

func (c *cutting) endPiece(end int64) error {
	switch {
	case end == c.start:
	case len(c.pieces) == maxPieces:
		return fmt.Errorf("the content has more than the limit of %d pieces; split it in two steps", maxPieces)
	default:
		c.pieces = append(c.pieces, extent{c.start, end - c.start})
	}
	return nil
}
