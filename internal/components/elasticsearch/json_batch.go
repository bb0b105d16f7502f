package elasticsearch

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// maxWrites bounds a request of tiny documents, whose reply is much larger than it.
const maxWrites = 10_000

// jsonBatch gathers the documents of several FlowFiles into requests.
type jsonBatch struct {
	step    *PutElasticsearchJson
	env     *sdk.Env
	files   []*jsonFile
	pending []pending
	bytes   int
}

// jsonFile is how far one FlowFile has come.
type jsonFile struct {
	*sdk.File
	plan       *jsonPlan
	read, done int
	whole      bool  // all of it has been read
	refused    []int // the places of documents, in order
	storedIDs  bool
}

type pending struct {
	*write
	document
	file  *jsonFile
	place int
}

// add returns only the faults that concern the whole batch.
func (b *jsonBatch) add(ctx context.Context, f *sdk.File) error {
	plan, err := b.step.plan(ctx, f)
	if err == nil && b.step.Format == "JSON Array" { // so that nothing of a broken one is stored
		err = plan.eachDocument(f, func(document) error { return nil })
	}
	if err == nil && len(b.pending) > 0 && b.pending[0].file.plan.options.key() != plan.options.key() {
		err = b.flush(ctx)
	}
	file := &jsonFile{File: f, plan: plan}
	if err == nil {
		b.files = append(b.files, file)
		err = plan.eachDocument(f, func(d document) error { return b.take(ctx, file, d) })
	}
	switch {
	case sdk.IsTransient(err) || sdk.IsHalt(err):
		return err
	case err != nil:
		b.files = slices.DeleteFunc(b.files, func(other *jsonFile) bool { return other == file })
		fail(f, err)
	}
	file.whole = true
	return nil
}

func (b *jsonBatch) take(ctx context.Context, file *jsonFile, d document) error {
	w, err := file.plan.writeOf(d)
	if err != nil && b.step.Format == singleJSON && len(file.Origins()) <= 1 {
		return err
	} else if err != nil {
		w = &write{done: true, refused: refusedAs(http.StatusBadRequest, cause{Type: "unusable_document", Reason: err.Error()})}
	}
	b.pending = append(b.pending, pending{w, d, file, file.read})
	file.read++
	if b.bytes += max(len(w.lines), len(d.text)); b.bytes >= int(b.step.BatchBytes) || len(b.pending) == maxWrites {
		return b.flush(ctx)
	}
	return nil
}

func (b *jsonBatch) flush(ctx context.Context) error {
	batch := b.pending
	if b.pending, b.bytes = nil, 0; len(batch) == 0 {
		return nil
	}
	var writes []*write
	for _, p := range batch {
		if !p.done {
			writes = append(writes, p.write)
		}
	}
	first := batch[0].file
	if b.step.OutputRequest && len(writes) > 0 {
		lines := first.Fork()
		lines.SetContent(joined(writes))
		lines.SetOrigins(nil)
		lines.Set("elasticsearch.bulk.operation.count", strconv.Itoa(len(writes)))
		lines.Route(b.step.BulkRequest)
	}
	err := b.step.store(ctx, first.plan.options, writes)
	for len(batch) > 0 {
		file := batch[0].file
		end := slices.IndexFunc(batch, func(p pending) bool { return p.file != file })
		if end < 0 {
			end = len(batch)
		}
		b.note(file, batch[:end])
		batch = batch[end:]
	}
	return err
}

// note takes in what became of some documents of one FlowFile.
func (b *jsonBatch) note(file *jsonFile, sent []pending) {
	var items []*item
	var refused []document
	for _, p := range sent {
		if p.done {
			file.done++
		}
		if p.refused != nil {
			items, refused, file.refused = append(items, p.refused), append(refused, p.document), append(file.refused, p.place)
		} else if p.done && p.id != "" {
			file.storedIDs = true
		}
	}
	if b.step.report(b.env, file.Fork, items); len(items) == 0 || !b.step.ErrorDocuments {
		return
	}
	fork := file.Fork()
	if b.step.Format != singleJSON || file.read > 1 {
		_ = file.plan.rewrite(fork, func(visit func(document) error) error { // what fails to be written is left whole
			for _, d := range refused {
				if err := visit(d); err != nil {
					return err
				}
			}
			return nil
		})
	}
	b.step.refuse(fork, items)
}

// settle routes the FlowFiles that are done. The others come again, and would then undo newer writes to the ids that
// they have stored already, so all that follow such a FlowFile come again too.
func (b *jsonBatch) settle() {
	for _, file := range b.files {
		if !file.whole || file.done < file.read {
			if file.storedIDs {
				return
			}
			continue
		}
		if len(file.refused) < file.read || file.read == 0 {
			b.passOnStored(file)
		}
		file.Tx().Count(sdk.CountRecords, int64(file.read-len(file.refused)))
		file.Sent(b.step.Client.Cluster().address(file.plan.usual.index))
		file.Route(b.step.Original)
	}
}

func (b *jsonBatch) passOnStored(file *jsonFile) {
	fork := file.Fork()
	fork.Remove(bulkError)
	if fork.Route(b.step.Successful); len(file.refused) == 0 {
		return
	}
	err := file.plan.rewrite(fork, func(visit func(document) error) error {
		place := -1
		return file.plan.eachDocument(file.File, func(d document) error {
			place++
			if _, refused := slices.BinarySearch(file.refused, place); refused {
				return nil
			}
			return visit(d)
		})
	})
	if err != nil {
		fork.Fail(err)
	}
}

// rewrite gives a fork some documents, in the form that the step reads, so that a refused one can be retried.
func (plan *jsonPlan) rewrite(fork *sdk.File, each func(visit func(document) error) error) error {
	var origins []record.Origin
	opening, between, closing := "", "\n", ""
	if plan.step.Format == "JSON Array" {
		opening, between, closing = "[", ",\n", "]"
	}
	shared := len(fork.Origins()) == 1
	err := fork.Write(func(out io.Writer) error {
		w, before := plan.charset.NewWriter(out), opening
		err := each(func(d document) error {
			if d.origin != nil && (!shared || origins == nil) {
				origins = append(origins, *d.origin)
			}
			if d.isTombstone() {
				return nil
			}
			_, err := w.Write(append([]byte(before), d.text...))
			before = between
			return err
		})
		if err == nil && before == between {
			_, err = io.WriteString(w, closing)
		}
		return errors.Join(err, w.Close())
	})
	if err == nil {
		fork.SetOrigins(origins)
	}
	return err
}
