package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

// spell shows all that can be read from a value.
func spell(v record.Value) string {
	f, bits := v.Float()
	text := fmt.Sprintf("%v %v %v %v %v/%d %q %#v %v %v", v.Kind(), v.Missing(), v.Bool(), v.Int(), f, bits, v.Text(), v.Bytes(), v.Time(), v.SinceMidnight())
	inner := v.Array()
	for _, e := range v.Map() {
		inner = append(inner, record.String(e.Key), e.Value)
	}
	if v.Record() != nil {
		inner = append([]record.Value{record.String(v.Record().Schema.Name)}, v.Record().Values...)
	}
	for _, each := range inner {
		text += "(" + spell(each) + ")"
	}
	return text
}

func TestRecordsCrossExactly(t *testing.T) {
	s, _, _ := connect(t, new(everything))
	var schemas []*record.Schema
	for range 2 {
		reader, err := s.NewReader(t.Context(), record.Input{})
		if err != nil {
			t.Fatal(err)
		}
		_, err = reader.Next()
		if bad, ok := errors.AsType[*record.BadError](err); !ok || string(bad.Content) != "c" {
			t.Errorf("the first record has the error %v", err)
		}
		got, _ := reader.Next()
		want := sampleRecord()
		if spell(record.Nested(&got)) != spell(record.Nested(&want)) || string(got.JSON) != "{}" || fmt.Sprint(*got.Origin) != fmt.Sprint(*want.Origin) {
			t.Errorf("got\n%s\nwant\n%s", spell(record.Nested(&got)), spell(record.Nested(&want)))
		}
		choices := got.Schema.Fields[0].Type.Choices
		if choices[0].Element.Schema != got.Schema || choices[1].Scale != -2 || got.Schema.ID != want.Schema.ID || got.Values[14].Record().Schema != got.Schema {
			t.Errorf("the schema is %+v", got.Schema)
		}
		if _, err := reader.Next(); err != io.EOF { //nolint:errorlint // as some readers compare it
			t.Errorf("the end is %v", err)
		}
		schemas = append(schemas, got.Schema)
	}
	if schemas[0] != schemas[1] {
		t.Error("equal schemas have different addresses")
	}
}

func TestRecordsMayEachHaveASchemaOfTheirOwn(t *testing.T) {
	w, common := NewWriter(), &record.Schema{Name: "common"}
	var writer recordWriter
	for i := range 3 * maxKnownSchemas {
		writer.schema(w, &record.Schema{Name: fmt.Sprint(i), Fields: []record.Field{{Type: record.Type{Schema: common}}}})
		writer.schema(w, common)
	}
	r, reader := readerOf(w), recordReader{known: new(schemaCache)}
	for i := range 3 * maxKnownSchemas {
		if own, next := reader.schema(r), reader.schema(r); r.Err() != nil || own.Name != fmt.Sprint(i) || next.Name != "common" {
			t.Fatalf("schema %d is %v, then %v: %v", i, own, next, r.Err())
		}
	}
	if len(reader.schemas) > maxKnownSchemas+2 || len(writer.numbers) > maxKnownSchemas+2 || len(reader.known.all) > maxKnownSchemas {
		t.Error("the schemas pile up")
	}
}

func TestADraftsRecordsCrossInBatches(t *testing.T) {
	s, asked, _ := connect(t, new(everything))
	var written strings.Builder
	original, _ := sampleBatch()
	_, err := txn.Drafted(func(ctx context.Context, _ *txn.File) (string, error) {
		writer, err := s.NewWriter(ctx, record.Output{To: &written, Schema: new(everything).Schema})
		for i := 0; i < 1000 && err == nil; i++ {
			err = writer.Write(record.Record{Values: []record.Value{record.Int(int64(i))}})
		}
		if err == nil {
			_, err = writer.Close()
		}
		return "", err
	})(t.Context(), original.inputs[0])
	if frames := len(asked.frames()); err != nil || written.Len() != 1000 || frames > 5 {
		t.Errorf("%d records were written in %d frames: %v", written.Len(), frames, err)
	}
}
