package httpserver

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// rewrite replaces a parcel's one piece with its records in another format. One bad record refuses them all, since the
// client can be told of nothing finer.
func (p *parcel) rewrite(ctx context.Context, from record.ReaderService, to record.WriterService) error {
	received := p.spool
	defer received.discard()
	p.spool = spool{env: received.env, memory: inMemory}

	in := received.content(p.pieces[0].span)
	in.Attributes = p.shared
	reader, err := from.NewReader(ctx, in)
	if err != nil {
		return recordFault(0, err)
	}
	defer func() { _ = reader.Close() }() // it only read
	writer, err := to.NewWriter(ctx, record.Output{To: &p.spool, Attributes: p.shared, Schema: reader.Schema})
	if err != nil {
		return recordFault(0, err)
	}
	count, err := copyRecords(writer, reader)
	described, closing := writer.Close()
	if err != nil {
		return recordFault(count+1, err)
	} else if closing != nil {
		return recordFault(0, closing)
	}
	p.pieces[0].span = span{0, p.size}
	p.pieces[0].attributes = append(p.pieces[0].attributes, described...)
	p.pieces[0].attributes.add("record.count", strconv.Itoa(count))
	return p.finish()
}

func copyRecords(writer record.Writer, reader record.Reader) (count int, err error) {
	for ; ; count++ {
		r, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return count, nil
		} else if err != nil {
			return count, err
		} else if err := writer.Write(r); err != nil {
			return count, err
		}
	}
}

func recordFault(number int, err error) error {
	switch _, refused := errors.AsType[*refusal](err); {
	case refused:
		return err
	case sdk.IsTransient(err):
		return unavailable("the records cannot be read now", err)
	case number > 0:
		return refuse(http.StatusBadRequest, "record %d: %.500s", number, err)
	}
	return refuse(http.StatusBadRequest, "the records cannot be read: %.500s", err)
}
