package wire

import (
	"context"
	"errors"
	"runtime"

	"github.com/weirflow/weir/sdk/record"
)

type readerStandIn struct{ *Service }

// NewReader brings the first records back with its answer, so small content takes one round trip.
func (s readerStandIn) NewReader(ctx context.Context, in record.Input) (record.Reader, error) {
	t, message, err := s.begin(ctx, kindBegin)
	if err != nil {
		return nil, err
	}
	r := &remoteRecords{talk: t, lent: writeInput(message, in), codec: recordReader{known: &t.link.schemas}}
	if r.batch, err = t.Ask(opNewReader, message, r.lent.serve); err != nil {
		t.End()
		return nil, err
	}
	r.cleanup = runtime.AddCleanup(r, func(t *Talk) { go t.End() }, t) // a reader in one process needs no Close either
	return r, nil
}

func (s readerStandIn) Excerpt(ctx context.Context, in record.Input, r record.Record) (content []byte, err error) {
	lent := new(lender)
	err = s.call(ctx, opExcerpt, lent, func(w *Writer) {
		*lent = *writeInput(w, in)
		new(recordWriter).record(w, &r)
	}, func(_ *Talk, answer *Reader) { content = answer.Bytes() })
	return content, err
}

func serveExcerpt(service record.ReaderService, t *Talk, in *Reader, out *Writer) error {
	input, r := readInput(t, in), (&recordReader{known: &t.link.schemas}).record(in, 0)
	if in.err != nil {
		return in.err
	}
	content, err := service.Excerpt(t.ctx, input, r)
	out.Bytes(content)
	return err
}

// remoteRecords reads ahead. A batch has, for each call of Next, its error and its record.
type remoteRecords struct {
	talk    *Talk
	lent    *lender
	codec   recordReader
	batch   *Reader
	last    error // after which reading cannot go on
	cleanup runtime.Cleanup

	schema    *record.Schema
	hasSchema bool
}

func (r *remoteRecords) Next() (record.Record, error) {
	if r.last == nil && len(r.batch.head) == 0 {
		r.batch, r.last = r.talk.Ask(opMoreRecords, NewWriter(), r.lent.serve)
	}
	if r.last != nil {
		return record.Record{}, r.last
	}
	err, next := r.batch.Error(), r.codec.record(r.batch, 0)
	if err = r.talk.link.Check(r.batch, err); endsReading(err) {
		r.last = err
		return record.Record{}, err
	}
	return next, err
}

func endsReading(err error) bool {
	_, bad := errors.AsType[*record.BadError](err)
	return err != nil && !bad
}

func (r *remoteRecords) Schema() (*record.Schema, error) {
	if r.hasSchema {
		return r.schema, nil
	}
	answer, err := r.talk.Ask(opReaderSchema, NewWriter(), r.lent.serve)
	if err != nil {
		return nil, err
	}
	r.schema = (&recordReader{known: r.codec.known}).schema(answer) // numbered apart, as it overtakes the records in batch
	r.hasSchema = answer.err == nil
	return r.schema, r.talk.link.Check(answer)
}

func (r *remoteRecords) Close() error {
	r.cleanup.Stop()
	r.talk.End()
	return nil
}

func serveReader(service record.ReaderService, t *Talk, in *Reader, out *Writer) error {
	input := readInput(t, in)
	if in.err != nil {
		return in.err
	}
	reader, err := service.NewReader(t.ctx, input)
	if err != nil {
		return err
	}
	var codec recordWriter
	t.atEnd = func() { _ = reader.Close() } // it only read
	t.next = func(_ *Talk, op Op, _ *Reader, out *Writer) error {
		if op == opReaderSchema {
			schema, err := reader.Schema()
			new(recordWriter).schema(out, schema)
			return err
		}
		for ended := false; !ended && out.Size() < chunk; {
			next, err := reader.Next()
			if err != nil {
				next = record.Record{Origin: next.Origin} // it may be half made
			}
			codec.record(out.Error(err), &next)
			ended = endsReading(err)
		}
		return nil
	}
	return t.next(t, opMoreRecords, in, out)
}
