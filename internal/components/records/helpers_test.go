package records

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	bare  = sdktest.Props{"Schema Write Strategy": "no-schema"}
	lines = sdktest.Props{"Output Grouping": "output-oneline"}
	anew  = sdktest.Props{"Serialized JSON Input Handling": "DISABLED"}
)

func withSchema(text string) sdktest.Props {
	return sdktest.Props{"Schema Access Strategy": "schema-text-property", "Schema Text": text}
}

// schemaOf returns a schema with one field, v, of the given type.
func schemaOf(avroType string) string {
	return `{"type":"record","name":"r","fields":[{"name":"v","type":` + avroType + `}]}`
}

func logical(base, name string) string { return `{"type":"` + base + `","logicalType":"` + name + `"}` }

// keeper hands a test the service that the engine built from its properties.
type keeper struct {
	Service interface{ Validate() error } `prop:"Service"`
	To      interface{ Keep(any) }        `prop:"To"`
	Success sdk.Rel
}

func (k *keeper) Transform(context.Context, *sdk.File) (sdk.Rel, error) {
	k.To.Keep(k.Service)
	return k.Success, nil
}

type kept struct{ service any }

func (k *kept) Keep(service any) { k.service = service }

func service[T any](t testing.TB, settings ...sdktest.Setting) *T {
	t.Helper()
	to := new(kept)
	props := sdktest.Props{"Service": sdktest.Service(sdk.Service[T](), settings...), "To": to}
	sdktest.Start(t, sdk.Transform[keeper](), props).Put("").Run()
	return to.service.(*T)
}

var (
	jsonReader = service[JsonTreeReader]
	jsonWriter = service[JsonRecordSetWriter]
	avroReader = service[AvroReader]
	avroWriter = service[AvroRecordSetWriter]
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// outcome is all that a reader gave.
type outcome struct {
	records []record.Record
	bad     []*record.BadError
	err     error
}

func (o outcome) reasons() string {
	var all []error
	for _, bad := range o.bad {
		all = append(all, bad)
	}
	if err := errors.Join(append(all, o.err)...); err != nil {
		return err.Error()
	}
	return ""
}

func inMemory(content string) record.Input { return record.Input{Data: []byte(content)} }

func streamed(content string) record.Input {
	return record.Input{Large: io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))}
}

func read(service record.ReaderService, in record.Input) (o outcome) {
	reader, err := service.NewReader(context.Background(), in)
	if err != nil {
		return outcome{err: err}
	}
	defer reader.Close() //nolint:errcheck // it was only read
	for {
		r, err := reader.Next()
		if bad, ok := errors.AsType[*record.BadError](err); ok {
			o.bad = append(o.bad, bad)
		} else if errors.Is(err, io.EOF) {
			return o
		} else if err != nil {
			o.err = err
			return o
		} else {
			o.records = append(o.records, r)
		}
	}
}

func readAll(t testing.TB, service record.ReaderService, content string) []record.Record {
	t.Helper()
	o := read(service, inMemory(content))
	if o.reasons() != "" {
		t.Fatalf("read %.200q: %s", content, o.reasons())
	}
	return o.records
}

func write(service record.WriterService, records ...record.Record) (string, error) {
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

func writeAll(t testing.TB, service record.WriterService, records ...record.Record) string {
	t.Helper()
	content, err := write(service, records...)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// show gives records as compact JSON, made from their values, with a space between them.
func show(records ...record.Record) string {
	var texts []string
	for _, r := range records {
		texts = append(texts, string(must((&convert.JSONStyle{Scientific: true}).AppendRecord(nil, &r))))
	}
	return strings.Join(texts, " ")
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.600s\nwant %.600s", got, want)
	}
}

func wantWords(t testing.TB, got string, words ...string) {
	t.Helper()
	for _, word := range words {
		if word == "" && got != "" || !strings.Contains(got, word) {
			t.Errorf("got %.600q, want it to say %q", got, word)
		}
	}
}
