package recordsteps

import (
	"context"
	"errors"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// asWritten reads one FlowFile without bringing its records into the reader's schema, where the format allows that.
type asWritten struct {
	record.ReaderService
	convert func(record.Value, *record.Type) (record.Value, error)
}

func (s *asWritten) NewReader(ctx context.Context, in record.Input) (record.Reader, error) {
	reader, err := s.ReaderService.NewReader(ctx, in)
	if err != nil {
		return nil, err
	}
	if unconformed, ok := reader.(formats.Unconformed); ok {
		reader, s.convert = unconformed.AsWritten()
		return reader, nil
	}
	s.convert = isoTimes.To
	return misfitReader{reader}, nil
}

// misfitReader is for the other formats. What their schema refuses is invalid and not unreadable, so it must get past
// the Pass: it comes as a record of misfitSchema.
type misfitReader struct{ record.Reader }

var misfitSchema = &record.Schema{Fields: []record.Field{{Name: "content"}, {Name: "reason"}}}

func (m misfitReader) Next() (record.Record, error) {
	r, err := m.Reader.Next()
	if bad, ok := errors.AsType[*record.BadError](err); ok && convert.IsMisfit(bad.Err) {
		return record.Record{Schema: misfitSchema, Values: []record.Value{record.Bytes(bad.Content), record.String(bad.Error())}}, nil
	}
	return r, err
}

// misfit returns the content and the fault of a record that a misfitReader stood in for.
func misfit(r record.Record) (content []byte, reason string, ok bool) {
	if r.Schema != misfitSchema {
		return nil, "", false
	}
	return r.Values[0].Bytes(), r.Values[1].Text(), true
}
