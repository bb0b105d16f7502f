package wire

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

type writerStandIn struct{ *Service }

func (s writerStandIn) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	t, message, err := s.begin(ctx, kindBegin)
	if err != nil {
		return nil, err
	}
	w := &remoteWriter{talk: t, out: out, draft: txn.DraftOf(ctx)}
	if _, err := w.ask(opNewWriter, message.Bool(out.Attributes != nil).Bool(out.Schema != nil).Bool(out.Single)); err != nil {
		t.End()
		return nil, err
	}
	w.cleanup = runtime.AddCleanup(w, func(t *Talk) { go t.End() }, t)
	return w, nil
}

// remoteWriter sends records to a writer of the other process. Write must tell at once whether its record was refused, so
// they cross one by one, except within a draft.
type remoteWriter struct {
	talk    *Talk
	out     record.Output
	codec   recordWriter
	cleanup runtime.Cleanup

	draft   *txn.Draft
	started bool    // the first record has crossed; it goes alone, as it may settle the schema
	waiting *Writer // records that Write has accepted unseen
	late    bool    // they are crossing
}

var errSpoiled = errors.New("an earlier record was not written")

func (w *remoteWriter) Write(r record.Record) error {
	if w.draft == nil || !w.started {
		message := NewWriter()
		w.started = true
		w.codec.record(message, &r)
		_, err := w.ask(opWriteRecords, message)
		return err
	}
	if w.waiting == nil {
		w.waiting = NewWriter()
	}
	if w.codec.record(w.waiting, &r); w.waiting.Size() < chunk {
		return nil
	}
	_, err := w.flush(opWriteRecords)
	return err
}

func (w *remoteWriter) Close() ([]record.Attribute, error) {
	w.cleanup.Stop()
	defer w.talk.End()
	answer, err := w.flush(opCloseWriter)
	if err != nil {
		return nil, err
	}
	attributes := readAttributeList(answer)
	return attributes, w.talk.link.Check(answer)
}

func (w *remoteWriter) flush(op Op) (*Reader, error) {
	message := w.waiting
	if w.waiting, w.late = nil, message != nil; !w.late {
		message = NewWriter()
	}
	answer, err := w.ask(op, message)
	if err != nil && w.late && !txn.IsLost(err) {
		w.draft.Spoil()
		w.talk.End() // the other side has not read the rest, so its schemas are out of step
		return nil, errSpoiled
	}
	return answer, err
}

// ask passes on the output that comes with the answer, which it does also with an error.
func (w *remoteWriter) ask(op Op, message *Writer) (*Reader, error) {
	answer, err := w.talk.Ask(op, message, (&lender{attributes: w.out.Attributes, writer: w}).serve)
	if err != nil {
		return nil, err
	}
	refusal := answer.Error()
	return answer, w.talk.link.Check(answer, w.pass(answer.body), refusal)
}

func (w *remoteWriter) pass(output []byte) (err error) {
	if len(output) > 0 {
		_, err = w.out.To.Write(output)
	}
	return err
}

func (w *remoteWriter) tellSchema(out *Writer) error {
	if w.late { // the answer may depend on which record the caller is at
		return errSpoiled
	}
	schema, err := w.out.Schema()
	new(recordWriter).schema(out, schema)
	return err
}

// borrowedOutput gathers what a writer gives for the next answer, and sends it ahead if it is much.
type borrowedOutput struct {
	talk *Talk
	data []byte
}

func (o *borrowedOutput) Write(p []byte) (int, error) {
	return writeChunks(p, func(part []byte) (err error) {
		if o.data = append(o.data, part...); len(o.data) >= 2*chunk {
			message := NewWriter()
			o.moveTo(message)
			_, err = o.talk.askBack(opWriteOutput, message)
		}
		return err
	})
}

func (o *borrowedOutput) moveTo(message *Writer) {
	message.body, o.data = append(message.body, o.data...), o.data[:0]
}

func serveWriter(service record.WriterService, t *Talk, in *Reader, out *Writer) error {
	to := &borrowedOutput{talk: t}
	output := record.Output{To: to, Attributes: readAttributes(t, in)}
	if in.Bool() {
		output.Schema = func() (*record.Schema, error) {
			answer, err := t.askBack(opOutputSchema, NewWriter())
			if err != nil {
				return nil, err
			}
			schema := (&recordReader{known: &t.link.schemas}).schema(answer)
			return schema, t.link.Check(answer)
		}
	}
	output.Single = in.Bool()
	writer, err := service.NewWriter(t.ctx, output)
	if err != nil {
		return err
	}
	codec := recordReader{known: &t.link.schemas}
	t.atEnd = func() { _, _ = writer.Close() } // its caller has given up
	t.next = func(_ *Talk, op Op, in *Reader, out *Writer) (err error) {
		defer to.moveTo(out)
		for len(in.head) > 0 && err == nil {
			if next := codec.record(in, 0); in.err == nil {
				err = writer.Write(next)
			}
		}
		var attributes []record.Attribute
		if op == opCloseWriter && cmp.Or(err, in.err) == nil {
			t.atEnd, t.next = nil, nil
			attributes, err = writer.Close()
		}
		writeAttributeList(out.Error(err), attributes)
		return nil
	}
	to.moveTo(out.Error(nil))
	return nil
}
