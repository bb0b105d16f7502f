package schemas

import (
	"bytes"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

type labels []record.Attribute

func (l labels) Lookup(name string) (string, bool) {
	for _, a := range l {
		if a.Name == name {
			return a.Value, true
		}
	}
	return "", false
}

func TestAReferenceIsReadAsItWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		large, small := rapid.Int64Range(1, math.MaxInt64), rapid.IntRange(1, math.MaxInt32)
		protocol, id := rapid.IntRange(0, 3).Draw(t, "protocol"), record.SchemaID{Number: large.Draw(t, "id")}
		if protocol == nameAndVersion {
			id = record.SchemaID{NameNumber: id.Number, Version: small.Draw(t, "version")}
		}
		var writer record.SchemaReferenceWriter = hortonworksPrefix{protocol: protocol}
		var reader record.SchemaReferenceReader = hortonworksPrefix{}
		if protocol == 0 {
			writer, reader = ConfluentWriter{}, ConfluentReader{}
		} else if rapid.Bool().Draw(t, "in attributes") {
			writer, reader = hortonworksLabels{protocol: protocol}, hortonworksLabels{}
		}

		prefix, attributes, err := writer.WriteSchemaReference(t.Context(), id)
		if tooLarge := protocol == 0 && id.Number > math.MaxInt32; tooLarge != (err != nil) {
			t.Fatalf("writing gave %v", err)
		} else if tooLarge {
			return
		}
		got, size, err := reader.ReadSchemaReference(t.Context(), labels(attributes), append(prefix, "data"...))
		if got != id || size != len(prefix) || err != nil {
			t.Fatalf("% x %v was read as %+v in %d bytes, %v", prefix, attributes, got, size, err)
		}
	})
}

func FuzzPrefix(f *testing.F) {
	for _, seed := range []string{"", "{", "Obj\x01", "\x00\x00\x01", "\x00\x00\x00\x00\x01x", "\x01abcdefghijkl", "\x02abcdefgh", "\x03\xff\xff\xff\xff", "\x04"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, head []byte) {
		var reader record.SchemaReferenceReader = ConfluentReader{}
		var writer record.SchemaReferenceWriter = ConfluentWriter{}
		if len(head) > 0 && head[0] != 0 {
			reader, writer = hortonworksPrefix{}, hortonworksPrefix{protocol: int(head[0])}
		}
		if id, size, err := reader.ReadSchemaReference(t.Context(), nil, head); err == nil {
			if again, _, err := writer.WriteSchemaReference(t.Context(), id); err != nil || !bytes.Equal(again, head[:size]) {
				t.Errorf("% x was read as %+v, and written as % x, %v", head, id, again, err)
			}
		}
	})
}
