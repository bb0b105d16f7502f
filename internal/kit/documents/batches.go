package documents

import (
	"context"
	"errors"
	"fmt"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// MaxBatchBytes ends a batch early, so that large records do not fill the memory.
const MaxBatchBytes = 10 << 20

// Batches sends the records and tombstones of FlowFiles to a store, in order. Small FlowFiles share a request.
type Batches[T any] struct {
	recordstep.Scope
	Reader record.ReaderService
	// Done is where a FlowFile goes unless it fails whole.
	Done sdk.Rel
	// Plan says how to send one FlowFile.
	Plan func(*sdk.File, *recordstep.Pass) (Plan[T], error)
	// Failed, if set, hears of a FlowFile that is about to fail whole.
	Failed func(*sdk.File, error)
}

// Plan is how the records of one FlowFile are sent.
type Plan[T any] struct {
	// Size is the most in one batch.
	Size int
	// Destination is equal for FlowFiles that can use each other's Store.
	Destination string
	// Prepare makes a record ready to send. After an error the record fails alone.
	Prepare func(record.Record) (item T, bytes int, err error)
	// Store sends one batch, and leaves in each item what came of it.
	Store func([]T) error
	// Note gets the FlowFile's own part of a stored batch, and rejects the records that were refused.
	Note func([]record.Record, []T) error
	// Finish is called when all of the FlowFile has been noted.
	Finish func()
}

// part is a FlowFile with those of its records that are not yet sent.
type part[T any] struct {
	Plan[T]
	file    *sdk.File
	pass    *recordstep.Pass
	records []record.Record
	items   []T
	bytes   int
}

// sender holds the FlowFiles that are read to their end, and wait to share a request.
type sender[T any] struct {
	Batches[T]
	waiting []*part[T]
	items   []T
	bytes   int64
}

// Send is the body of a sink's Send method.
func (b Batches[T]) Send(ctx context.Context, files []*sdk.File) error {
	s := &sender[T]{Batches: b}
	defer func() {
		for _, p := range s.waiting {
			p.pass.Close()
		}
	}()
	for _, f := range files {
		if err := s.add(ctx, f); err != nil {
			return err
		}
	}
	return s.flush()
}

// add returns only the faults that concern all FlowFiles.
func (s *sender[T]) add(ctx context.Context, f *sdk.File) error {
	pass, err := s.Begin(ctx, f, s.Reader)
	p, waits := &part[T]{file: f, pass: pass}, false
	defer func() {
		if !waits {
			pass.Close()
		}
	}()
	if err == nil {
		p.Plan, err = s.Plan(f, pass)
	}
	if err == nil {
		err = s.read(p)
	}
	bytes := max(int64(p.bytes), f.Size()) // its reader stays open, and may hold that much
	if err == nil && !s.fits(p, bytes) {
		err = s.flush()
	}
	if err != nil || len(p.items)+len(s.waiting) == 0 {
		return s.conclude(p, err)
	}
	s.waiting, s.items, s.bytes, waits = append(s.waiting, p), append(s.items, p.items...), s.bytes+bytes, true
	return nil
}

func (s *sender[T]) fits(p *part[T], bytes int64) bool {
	if len(s.waiting) == 0 {
		return true
	}
	first := s.waiting[0]
	return p.Destination == first.Destination && len(s.items)+len(p.items) <= min(p.Size, first.Size) && s.bytes+bytes <= MaxBatchBytes
}

var errSending = errors.New("a batch could not be sent")

// read sends the full batches of a FlowFile, and leaves the rest in p. So its neighbours have no say in where it is
// cut, nor in how much of it is stored if it fails whole.
func (s *sender[T]) read(p *part[T]) error {
	if p.Size < 1 {
		return fmt.Errorf("the Batch Size is %d, and must be at least 1", p.Size)
	}
	var fault error // kept apart, or the pass would blame the batch's last record
	err := p.pass.Each(func(r record.Record) error {
		item, bytes, err := p.Prepare(r)
		if err != nil {
			return recordstep.Bad(err)
		}
		p.records, p.items, p.bytes = append(p.records, r), append(p.items, item), p.bytes+bytes
		if len(p.items) == p.Size || p.bytes >= MaxBatchBytes {
			if fault = s.sendAlone(p); fault != nil {
				return errSending
			}
		}
		return nil
	})
	if fault != nil {
		return fault
	}
	return err
}

func (s *sender[T]) sendAlone(p *part[T]) error {
	err := s.flush()
	if err == nil {
		err = p.Store(p.items)
	}
	if err == nil {
		err = p.Note(p.records, p.items)
	}
	p.records, p.items, p.bytes = p.records[:0], p.items[:0], 0
	return err
}

// flush sends and concludes the FlowFiles that wait.
func (s *sender[T]) flush() error {
	var unstored error
	if len(s.items) > 0 {
		unstored = s.waiting[0].Store(s.items)
	}
	for _, p := range s.waiting {
		err := unstored
		if err == nil {
			err = p.Note(p.records, p.items)
		}
		if err := s.conclude(p, err); err != nil {
			return err
		}
	}
	s.waiting, s.items, s.bytes = nil, nil, 0
	return nil
}

func (s *sender[T]) conclude(p *part[T], fault error) error {
	if p.pass.Close(); fault == nil {
		p.Finish()
	} else if s.Failed != nil {
		s.Failed(p.file, fault)
	}
	to, err := p.pass.Conclude(s.Done, fault)
	if err == nil && fault == nil {
		p.file.Route(to)
	}
	return err
}
