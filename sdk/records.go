package sdk

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

// Origins returns the sidecar that tells where f's records came from, which must not be changed. It has an entry for
// each record of the content and each tombstone, in order. A single entry that is no tombstone stands for every record.
func (f *File) Origins() []record.Origin { return f.inner().Origins() }

// SetOrigins replaces the sidecar. Set it after the content: new content drops any sidecar but a single entry, and
// counts the tombstones that an input loses so.
func (f *File) SetOrigins(origins []record.Origin) { f.inner().SetOrigins(origins) }

// Input returns f's present content and attributes for a record reader.
func (f *File) Input() record.Input {
	in := f.inner().Input()
	in.Attributes = f
	return in
}

// ReadRecords reads f's records, each with its origin, and its tombstones in their places among them.
// The record that comes with a *record.BadError has only its Origin.
func (f *File) ReadRecords(ctx context.Context, service record.ReaderService) (record.Reader, error) {
	in := f.Input()
	in.Parsed = f.inner().TakeParsed()
	if in.Large != nil && in.Large.Size() <= txn.MaxInline { // such as a part of a split file; readers are quickest in memory
		data, err := f.Bytes()
		if err != nil {
			return nil, err
		}
		in.Data, in.Large = data, nil
	}
	reader, err := service.NewReader(ctx, in)
	origins := f.Origins()
	if err != nil || len(origins) == 0 {
		return reader, err
	}
	return &originReader{Reader: reader, origins: origins, single: len(origins) == 1 && !origins[0].Delete}, nil
}

type originReader struct {
	record.Reader
	origins []record.Origin // those not yet given out
	single  bool
}

func (r *originReader) Next() (record.Record, error) {
	if len(r.origins) > 0 && r.origins[0].Delete {
		return record.Record{Origin: r.advance()}, nil
	}
	next, err := r.Reader.Next()
	if errors.Is(err, io.EOF) {
		// A reader may find fewer records than the writer wrote. The tombstones behind them still count.
		for len(r.origins) > 0 {
			if origin := r.advance(); origin.Delete {
				return record.Record{Origin: origin}, nil
			}
		}
	} else if r.single && len(r.origins) > 0 {
		next.Origin = &r.origins[0]
	} else if len(r.origins) > 0 {
		next.Origin = r.advance()
	}
	return next, err
}

func (r *originReader) advance() *record.Origin {
	origin := &r.origins[0]
	r.origins = r.origins[1:]
	return origin
}

// WriteRecords replaces f's content with the records that produce passes to write, and keeps the sidecar in step,
// tombstones included. It sets record.count and the writer's attributes. schema is as in [record.Output].
// If it fails, f is unchanged.
func (f *File) WriteRecords(ctx context.Context, service record.WriterService, schema func() (*record.Schema, error),
	produce func(write func(record.Record) error) error,
) error {
	before := f.Origins()
	sidecar, count := sidecar{expected: len(before)}, 0
	var attributes []record.Attribute
	var parsed any

	err := f.Write(func(to io.Writer) error {
		writer, err := service.NewWriter(ctx, record.Output{To: to, Attributes: f, Schema: schema})
		if err != nil {
			return err
		}
		produceErr := produce(func(r record.Record) error {
			if !r.Tombstone() {
				if err := writer.Write(r); err != nil {
					return err
				}
				count++
			}
			sidecar.add(r.Origin)
			return nil
		})
		attributes, err = writer.Close()
		if err = errors.Join(produceErr, err); err == nil {
			f.SetOrigins(nil) // no tombstone is lost, so none must be counted
			if keeper, ok := writer.(interface{ Parsed() any }); ok {
				parsed = keeper.Parsed()
			}
		}
		return err
	})
	if err != nil {
		f.SetOrigins(before)
		return err
	}
	f.inner().SetParsed(parsed)
	f.SetOrigins(sidecar.origins)
	f.Set("record.count", strconv.Itoa(count))
	for _, a := range attributes {
		f.Set(a.Name, a.Value)
	}
	return nil
}

// sidecar gathers the origins of what is written. While all are the same it holds just that one, so that its size does
// not follow a large file's, and while there are none it holds nothing.
type sidecar struct {
	origins  []record.Origin
	count    int
	expected int
}

func (s *sidecar) add(origin *record.Origin) {
	s.count++
	switch {
	case origin == nil && s.origins == nil:
		return
	case origin == nil:
		origin = &record.Origin{}
	case len(s.origins) == 1 && sameRecordOrigin(&s.origins[0], origin):
		return
	}
	if len(s.origins) < s.count-1 || s.origins == nil {
		var earlier record.Origin
		if s.origins != nil {
			earlier = s.origins[0]
		}
		s.origins = make([]record.Origin, s.count-1, max(s.count, s.expected))
		for i := range s.origins {
			s.origins[i] = earlier
		}
	}
	s.origins = append(s.origins, *origin)
}

func sameRecordOrigin(a, b *record.Origin) bool {
	return a.Offset == b.Offset && a.Partition == b.Partition && a.Stream == b.Stream && !a.Delete && !b.Delete &&
		bytes.Equal(a.Key, b.Key) && (a.Key == nil) == (b.Key == nil)
}

// Reject fails one record of f alone, as a fork that holds only content and names its origin, which may be nil.
// The content comes from a [record.BadError], or from the reader service's Excerpt.
func (f *File) Reject(content []byte, origin *record.Origin, reason error) *File {
	child := f.Fork()
	child.SetContent(content)
	child.SetOrigins(nil)
	if origin != nil {
		child.SetOrigins([]record.Origin{*origin})
	}
	child.Set("record.count", strconv.Itoa(btoi(origin == nil || !origin.Delete)))
	child.Fail(reason)
	return child
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
