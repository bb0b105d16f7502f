package avro

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/google/uuid"

	format "github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	attrRecordCount = "record.count"
)

// maxPieces bounds memory, since all pieces of a FlowFile are made in one transaction.
const maxPieces = 2_000_000

// SplitAvro cuts an Avro container file into smaller ones, or into bare records. Each record keeps its exact bytes.
//
// fragment.index counts from 0. Records from a source such as Kafka keep their keys and positions, and a tombstone goes
// with the piece of the record after it. One FlowFile can give at most 2,000,000 pieces.
type SplitAvro struct {
	// Where to cut. NiFi has only this one value.
	Strategy string `prop:"Split Strategy" default:"Record" values:"Record"`
	// The most records in a piece.
	Size int `prop:"Output Size" default:"1" min:"1"`
	// Datafile makes container files, with the schema and codec of the original. Bare Record writes the records alone.
	Output string `prop:"Output Strategy" default:"Datafile" values:"Datafile|Bare Record"`
	// Pass on the metadata of the file's header: in each piece's header or, with bare records, as attributes, which
	// include avro.schema.
	Metadata bool `prop:"Transfer Metadata" default:"true"`

	// The pieces.
	Split sdk.Rel
	// The FlowFile that was split, with fragment.identifier and fragment.count.
	Original sdk.Rel
	// Content that is not a whole Avro container file. No piece of it is passed on.
	Failure sdk.Rel

	schemas *format.Cache
}

// Validate makes the cache of schemas.
func (p *SplitAvro) Validate() error {
	p.schemas = headerSchemas()
	return nil
}

// Transform splits one file.
func (p *SplitAvro) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	datums, err := format.OpenDatums(f.Input(), p.schemas, nil)
	if err != nil {
		return p.Failure, err
	}
	id := uuid.NewString()
	s := &splitting{datums: datums, size: p.Size, packer: bareRecords{}, origins: f.Origins()}
	shared := []record.Attribute{{Name: fragment.Filename, Value: f.Get("filename")}}
	if p.Output == "Datafile" {
		s.packer = datums.Packer(p.Metadata)
	} else if p.Metadata {
		shared = append(asAttributes(datums.Metadata()), shared...)
	}
	pieces, err := s.run(ctx, f)
	if err != nil {
		return p.Failure, err
	}

	count := strconv.Itoa(len(pieces))
	shared = append(shared, record.Attribute{Name: fragment.ID, Value: id}, record.Attribute{Name: fragment.Count, Value: count})
	for i, piece := range pieces {
		piece.SetAll(shared)
		piece.Set(fragment.Index, strconv.Itoa(i))
		piece.Route(p.Split)
	}
	f.Set(fragment.ID, id)
	f.Set(fragment.Count, count)
	return p.Original, nil
}

// packer lays out the datums of one piece.
type packer interface {
	Begin(to io.Writer) error
	Add(to io.Writer, datum []byte) error
	Flush(to io.Writer) error
}

type bareRecords struct{}

func (bareRecords) Begin(io.Writer) error { return nil }
func (bareRecords) Flush(io.Writer) error { return nil }

func (bareRecords) Add(to io.Writer, datum []byte) error {
	_, err := to.Write(datum)
	return err
}

// splitting is the work on one file. It reads one datum ahead, to know which piece is the last.
type splitting struct {
	datums  *format.Datums
	size    int
	packer  packer
	origins []record.Origin // those not yet given to a piece

	next []byte
	done bool
}

func (s *splitting) run(ctx context.Context, f *sdk.File) (pieces []*sdk.File, err error) {
	if err := s.advance(); err != nil {
		return nil, err
	}
	_, counted := f.Lookup(attrRecordCount)
	shareOrigin := len(s.origins) == 1 && !s.origins[0].Delete
	for !s.done || len(pieces) == 0 && hasTombstone(s.origins) {
		if len(pieces) == maxPieces {
			return nil, fmt.Errorf("the file would give more than the limit of %d pieces; raise the Output Size, and split twice", maxPieces)
		}
		piece, records := f.Fork(), 0
		if err := piece.Write(func(to io.Writer) (err error) { records, err = s.fill(ctx, to); return err }); err != nil {
			return nil, err
		}
		if !shareOrigin {
			piece.SetOrigins(s.takeOrigins(records))
		}
		if counted {
			piece.Set(attrRecordCount, strconv.Itoa(records))
		}
		pieces = append(pieces, piece)
	}
	return pieces, nil
}

func (s *splitting) fill(ctx context.Context, to io.Writer) (records int, err error) {
	for err = s.packer.Begin(to); err == nil && !s.done && records < s.size; records++ {
		if err = ctx.Err(); err == nil {
			err = s.packer.Add(to, s.next)
		}
		if err == nil {
			err = s.advance()
		}
	}
	if err != nil {
		return 0, err
	}
	return records, s.packer.Flush(to)
}

func (s *splitting) advance() (err error) {
	if s.next, err = s.datums.Next(); ended(err) {
		s.done, err = true, nil
	}
	return err
}

// takeOrigins returns those of the next records, with the tombstones before them. The last piece takes all that is left.
func (s *splitting) takeOrigins(records int) []record.Origin {
	n := 0
	for ; n < len(s.origins) && (records > 0 || s.done); n++ {
		if !s.origins[n].Delete {
			records--
		}
	}
	taken := s.origins[:n:n]
	s.origins = s.origins[n:]
	return taken
}

func hasTombstone(origins []record.Origin) bool {
	return slices.ContainsFunc(origins, func(origin record.Origin) bool { return origin.Delete })
}
