package formattest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Outcome is all that a reader gave.
type Outcome struct {
	Records []record.Record
	Bad     []*record.BadError
	Err     error
}

func (o Outcome) Reasons() string {
	var all []error
	for _, bad := range o.Bad {
		all = append(all, bad)
	}
	if err := errors.Join(append(all, o.Err)...); err != nil {
		return err.Error()
	}
	return ""
}

func InMemory(content string) record.Input { return record.Input{Data: []byte(content)} }

func Streamed(content string) record.Input {
	return record.Input{Large: io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))}
}

func Read(service record.ReaderService, in record.Input) (o Outcome) {
	reader, err := service.NewReader(context.Background(), in)
	if err != nil {
		return Outcome{Err: err}
	}
	defer reader.Close() //nolint:errcheck // it was only read
	for {
		r, err := reader.Next()
		if bad, ok := errors.AsType[*record.BadError](err); ok {
			o.Bad = append(o.Bad, bad)
		} else if errors.Is(err, io.EOF) {
			return o
		} else if err != nil {
			o.Err = err
			return o
		} else {
			o.Records = append(o.Records, r)
		}
	}
}

func ReadAll(t testing.TB, service record.ReaderService, content string) []record.Record {
	t.Helper()
	o := Read(service, InMemory(content))
	if o.Reasons() != "" {
		t.Fatalf("read %.200q: %s", content, o.Reasons())
	}
	return o.Records
}

func Write(service record.WriterService, records ...record.Record) (string, error) {
	var content bytes.Buffer
	writer, err := service.NewWriter(context.Background(), record.Output{To: &content, Schema: func() (*record.Schema, error) {
		var merger convert.Merger
		for _, r := range records {
			merger.Add(r)
		}
		return merger.Schema(), nil
	}})
	if err != nil {
		return "", err
	}
	for _, r := range records {
		err = errors.Join(err, writer.Write(r))
	}
	_, closeErr := writer.Close()
	return content.String(), errors.Join(err, closeErr)
}

func WriteAll(t testing.TB, service record.WriterService, records ...record.Record) string {
	t.Helper()
	content, err := Write(service, records...)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// Show gives records as compact JSON, made from their values, with a space between them.
func Show(records ...record.Record) string {
	var texts []string
	for _, r := range records {
		texts = append(texts, string(must((&convert.JSONStyle{Scientific: true}).AppendRecord(nil, &r))))
	}
	return strings.Join(texts, " ")
}
