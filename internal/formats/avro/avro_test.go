package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

const everything = `{"type":"record","name":"all","namespace":"shop","fields":[
	{"name":"s","type":"string","default":"é"},
	{"name":"d","type":{"type":"bytes","logicalType":"decimal","precision":30,"scale":2},"default":"\u00fb\u002e"},
	{"name":"t","type":{"type":"long","logicalType":"timestamp-micros"},"default":1700000000123456},
	{"name":"n","type":"long","default":9007199254740993},
	{"name":"e","type":{"type":"enum","name":"size","symbols":["s","m"]},"default":"m"},
	{"name":"again","type":"shop.size","default":"s"},
	{"name":"m","type":{"type":"map","values":["float","boolean",{"type":"fixed","name":"two","size":2}]},"default":{"k":0.5}},
	{"name":"big","type":["null",{"type":"bytes","logicalType":"big-decimal"}],"default":null},
	{"name":"kids","type":{"type":"array","items":"all"},"default":[]}]}`

func parsed(t testing.TB, text string) *Schema {
	t.Helper()
	schema, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func ofDefaults(t testing.TB, schema *Schema) []byte {
	var e encoder
	if err := e.datum(schema.root, &record.Record{}); err != nil {
		t.Fatal(err)
	}
	return e.out
}

func TestDefaultsHaveTheirFieldsTypes(t *testing.T) {
	schema := parsed(t, everything)
	reader, err := NewReaders(1).Open(record.Input{Data: ofDefaults(t, schema)}, schema.Record)
	if err != nil {
		t.Fatal(err)
	}
	r, err := reader.Next()
	got, _ := new(convert.JSONStyle).AppendRecord(nil, &r)
	const want = `{"s":"é","d":-12.34,"t":"2023-11-14T22:13:20.123456Z","n":9007199254740993,"e":"m","again":"s","m":{"k":0.5},"big":null,"kids":[]}`
	if string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func TestSchemaTextAsPeopleSaveIt(t *testing.T) {
	want := ofDefaults(t, parsed(t, everything))
	for name, text := range map[string]string{
		"byte-order mark": "\uFEFF" + everything,
		"CRLF and margin": "\r\n  " + strings.ReplaceAll(everything, "\n", "\r\n") + "\r\n",
		"comments":        "/* Licence\n */ // orders\n" + strings.ReplaceAll(everything, "\n", " // a field\n"),
	} {
		if schema, err := Parse(text); err != nil || !bytes.Equal(ofDefaults(t, schema), want) || strings.Contains(schema.Record.Avro, "//") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadSchemas(t *testing.T) {
	field := func(avroType string) string {
		return `{"type":"record","name":"r","fields":[{"name":"v","type":` + avroType + `}]}`
	}
	for text, words := range map[string]string{
		"{\n\"type\": \"record\",\n}":                                     "line 3, column 1",
		field(`{"type":"bytes","logicalType":"decimal","precision":"9"}`): "must be a whole number, and one is a string",
		field(`"text"`): "text",
		field(`{"type":"bytes","logicalType":"decimal","precision":5000}`):                          "at most 1000 digits",
		field(strings.Repeat(`{"type":"array","items":`, 600) + `"int"` + strings.Repeat("}", 600)): "deep",
		strings.Repeat(" ", MaxSchemaBytes+1):                                                       "limit of 4 MB",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.80q gave %.300v, want it to say %q", text, err, words)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	cache := NewCache(3, Parse)
	for n := range 10 {
		schema, err := cache.Get(fmt.Sprintf(`{"type":"record","name":"r%d","fields":[]}`, n))
		if err != nil || schema.Record.Name != fmt.Sprint("r", n) || len(cache.schemas) > 3 {
			t.Fatalf("schema %d: %v, with %d kept", n, err, len(cache.schemas))
		}
	}
}

func TestABlockThatExpandsPastTheLimitIsRefused(t *testing.T) {
	const claims256MB = "\x80\x80\x80\x80\x01"
	if _, err := snappyCodec.expand([]byte(claims256MB + "\x00\x00\x00\x00\x00")); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestAnXZBlockCannotAskForAHugeDictionary(t *testing.T) {
	block, err := xzCodec.compress([]byte("datums"))
	if err != nil {
		t.Fatal(err)
	}
	// After the stream's header comes the block's: size, flags, filter, length of its one property, and that property.
	const start, oneGigabyte = 12, 36
	header := block[start : start+4*(int(block[start])+1)]
	header[4] = oneGigabyte
	binary.LittleEndian.PutUint32(header[len(header)-4:], crc32.ChecksumIEEE(header[:len(header)-4]))
	if _, err := xzCodec.expand(block); err == nil || !strings.Contains(err.Error(), "dictionary size 1073741824 exceeds") {
		t.Errorf("got %v", err)
	}
}

// readThrough reads until the end or a fault, and writes each record again.
func readThrough(t *testing.T, content []byte, schema *record.Schema) {
	readers, in := NewReaders(4), record.Input{Data: content}
	reader, err := readers.Open(in, schema)
	for n := 0; err == nil && n < 100; n++ {
		var r record.Record
		if r, err = reader.Next(); err == nil {
			_, _ = readers.Excerpt(in, r) // a decimal may have more digits than its type allows
		} else if _, bad := errors.AsType[*record.BadError](err); bad {
			err = nil
		}
	}
	if errors.Is(err, io.EOF) && err != io.EOF { //nolint:errorlint // that is the point
		t.Fatalf("a fault passes for the end: %v", err)
	}
}

func FuzzContent(f *testing.F) {
	schema := parsed(f, everything)
	datum := ofDefaults(f, schema)
	f.Add(datum)
	for _, codec := range []*Codec{&nullCodec, &deflateCodec, &snappyCodec, &zstdCodec, &bzip2Codec} {
		h := newHeader(schema, codec)
		content, _ := h.appendBlock(h.append(nil), 1, datum)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		readThrough(t, content, nil)
		readThrough(t, content, schema.Record)
	})
}

func FuzzSchema(f *testing.F) {
	f.Add(everything, ofDefaults(f, parsed(f, everything)))
	f.Add(`{"type":"record","name":"a-b","fields":[{"name":"c d","type":["null","a-b"],"default":1}]} // e`, []byte{2, 0})
	f.Fuzz(func(t *testing.T, text string, content []byte) {
		schema, err := ParseLax(text)
		if err != nil {
			return
		}
		readThrough(t, content, schema.Record)
		undeclared := *schema.Record
		undeclared.Avro = ""
		if _, err := ParseLax(Text(&undeclared)); err != nil {
			t.Fatalf("the schema derived from %s is refused: %v", text, err)
		}
	})
}
