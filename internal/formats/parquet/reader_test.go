package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

type schema = []format.SchemaElement

func TestLogicalTypes(t *testing.T) {
	long := func(n int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n)) }
	sized := func(text string) []byte { return append(int32s(int32(len(text))), text...) }
	const none = deprecated.ConvertedType(-1)
	for _, c := range []struct {
		physical  format.Type
		logical   format.LogicalTypeValue
		converted deprecated.ConvertedType
		plain     []byte
		want      string
	}{
		{format.Int32, &format.DecimalType{Precision: 9, Scale: 2}, none, int32s(-5), `-0.05`},
		{format.Int64, &format.DecimalType{Precision: 18, Scale: 4}, none, long(12345678), `1234.5678`},
		{format.ByteArray, nil, deprecated.Decimal, sized("\xff\x00"), `-25.6`},
		{format.FixedLenByteArray, &format.DecimalType{Precision: 20}, none, []byte("\x01\x00\x00\x00\x00\x00\x00\x00\x00"), `18446744073709551616`},
		{format.Int32, &format.IntType{BitWidth: 32}, none, int32s(-1), `4294967295`},
		{format.Int64, nil, deprecated.Uint64, long(-1), `18446744073709551615`},
		{format.Int32, nil, deprecated.Int8, int32s(-1), `-1`},
		{format.Int32, nil, deprecated.Date, int32s(-1), `"1969-12-31"`},
		{format.Int32, nil, deprecated.TimeMillis, int32s(1), `"00:00:00.001"`},
		{format.Int64, &format.TimeType{Unit: unitOf(9)}, none, long(1), `"00:00:00.000000001"`},
		{format.Int64, nil, deprecated.TimestampMicros, long(-1), `"1969-12-31T23:59:59.999999Z"`},
		{format.Int64, &format.TimestampType{Unit: unitOf(3)}, deprecated.TimestampMillis, long(1), `"1970-01-01T00:00:00.001"`},
		{format.Int96, nil, none, append(long(1), int32s(julianEpoch+1)...), `"1970-01-02T00:00:00.000000001Z"`},
		{format.FixedLenByteArray, &format.UUIDType{}, none, []byte("0123456789abcdef"), `"30313233-3435-3637-3839-616263646566"`},
		{format.FixedLenByteArray, &format.Float16Type{}, none, []byte{0, 0xc1}, `-2.5`},
		{format.ByteArray, &format.EnumType{}, none, sized("RED"), `"RED"`},
		{format.ByteArray, &format.JsonType{}, none, sized("[1]"), `"[1]"`},
		{format.ByteArray, &format.BsonType{}, none, sized("\x01"), `[1]`},
	} {
		e := leafOf("a", format.Required, c.physical)
		e.LogicalType.Value, e.TypeLength, e.Precision, e.Scale = c.logical, thrift.New(int32(len(c.plain))), thrift.New[int32](4), thrift.New[int32](1)
		e.ConvertedType = thrift.Null[deprecated.ConvertedType]{V: c.converted, Valid: c.converted != none}
		wantRead(t, spell(1, schema{e}, []entries{{values: c.plain, count: 1}}, nil), ReadOptions{}, `{"a":`+c.want+`}`)
	}
}

func TestEveryHalfFloatGoesBack(t *testing.T) {
	for bits := range 1 << 16 {
		if f := fromHalf(uint16(bits)); !math.IsNaN(f) && toHalf(f) != uint16(bits) {
			t.Fatalf("%#x is %g, and then %#x", bits, f, toHalf(f))
		}
	}
}

func TestListsOfEveryAge(t *testing.T) {
	list := groupOf(annotated(named("a", format.Required), nil, deprecated.List), 1)
	repeated := func(name string) format.SchemaElement { return groupOf(named(name, format.Repeated), 1) }
	n := leafOf("n", format.Required, format.Int32)
	two := entries{repetitions: []byte{0, 1, 0}, definitions: []byte{1, 1, 0}, values: int32s(1, 2)}
	const plain, wrapped = `{"a":[1,2]} {"a":[]}`, `{"a":[{"n":1},{"n":2}]} {"a":[]}`
	for _, c := range []struct {
		field schema
		wrap  bool
		want  string
	}{
		{schema{leafOf("a", format.Repeated, format.Int32)}, true, plain},
		{schema{repeated("a"), n}, false, wrapped},
		{schema{list, leafOf("element", format.Repeated, format.Int32)}, true, plain},
		{schema{list, repeated("array"), n}, false, wrapped},
		{schema{list, repeated("a_tuple"), n}, false, wrapped},
		{schema{list, repeated("bag"), n}, false, plain},
		{schema{list, repeated("list"), n}, true, wrapped},
	} {
		wantRead(t, spell(2, c.field, []entries{two}, nil), ReadOptions{WrapElements: c.wrap}, c.want)
	}

	pairs := groupOf(annotated(named("map", format.Repeated), nil, deprecated.MapKeyValue), 2)
	value := leafOf("v", format.Required, format.Int32)
	wantRead(t, spell(2, schema{list, groupOf(named("element", format.Repeated), 2), n, value}, []entries{two, two}, nil), ReadOptions{},
		`{"a":[{"n":1,"v":1},{"n":2,"v":2}]} {"a":[]}`)
	wantRead(t, spell(2, schema{annotated(list, nil, deprecated.Map), pairs, n, value}, []entries{two, two}, nil), ReadOptions{},
		`{"a":{"1":1,"2":2}} {"a":{}}`)
}

func TestTheAvroSchemaCountsOnlyWhereItAgrees(t *testing.T) {
	for avroType, want := range map[string]string{
		formattest.Logical("int", "date"): `"1970-01-08"`, `"string"`: `7`, `not JSON`: `7`, `{"type":"array","items":"int"}`: `7`,
	} {
		content := spell(1, schema{leafOf("a", format.Required, format.Int32)}, []entries{{values: int32s(7), count: 1}},
			func(_ *format.PageHeader, footer *format.FileMetaData) {
				footer.KeyValueMetadata = []format.KeyValue{{Key: avroSchemaKey, Value: `{"type":"record","name":"r","fields":[{"name":"a","type":` + avroType + `}]}`}}
			})
		wantRead(t, content, ReadOptions{}, `{"a":`+want+`}`)
	}
}

func TestDamageAndLimitsAreNamed(t *testing.T) {
	type (
		header = format.PageHeader
		footer = format.FileMetaData
	)
	n := leafOf("n", format.Required, format.Int32)
	edited := func(edit func(*header, *footer)) []byte {
		return spell(2, schema{n}, []entries{{values: int32s(1, 2), count: 2}}, edit)
	}
	good := write(WriteOptions{}, formattest.Data{Flat: true}.Sample(1, "a note"))
	endless := spell(1, schema{leafOf("a", format.Repeated, format.Boolean)},
		[]entries{{values: slices.Concat(int32s(7), []byte{2, 0, 0xfe, 0xff, 0xff, 0x7f, 1}, int32s(5), []byte{0xfe, 0xff, 0xff, 0x7f, 1}, make([]byte, 1<<20)), count: 1 << 26}}, nil)
	for want, content := range map[string][]byte{
		`not a Parquet file: it starts with "id,n"`: []byte("id,note\n"),
		"encrypted":                   []byte("PARE"),
		"cut short":                   good[:len(good)-1],
		"does not match its checksum": bytes.Replace(good, []byte("a note"), []byte("a nose"), 1),
		"its footer cannot be read":   withFooter([]byte(magic), []byte{0x29, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07, 0}),
		"it nests too deep":           withFooter([]byte(magic), bytes.Repeat([]byte{0x1c}, 1000)),
		"limit of 1000000 entries":    withFooter([]byte(magic), append([]byte{0x29, 0xfc, 0xff, 0xff, 0x7f}, make([]byte, 1<<21)...)),
		"limit of 128 MB":             edited(func(h *header, _ *footer) { h.UncompressedPageSize = 1 << 30 }),
		"lie outside it":              edited(func(h *header, _ *footer) { h.CompressedPageSize = 1 << 20 }),
		"more values than its column": edited(func(h *header, _ *footer) { h.DataPageHeader.V.NumValues = 3 }),
		"more values than there are":  edited(func(_ *header, f *footer) { f.RowGroups[0].NumRows = 1 }),
		"or the count of rows":        edited(func(_ *header, f *footer) { f.RowGroups[0].NumRows = 1 << 60 }),
		"a row group without rows":    edited(func(_ *header, f *footer) { f.RowGroups[0].NumRows = 0 }),
		"codec LZO":                   edited(func(_ *header, f *footer) { f.RowGroups[0].Columns[0].MetaData.Codec = format.LZO }),
		"lies in another file":        edited(func(_ *header, f *footer) { f.RowGroups[0].Columns[0].FilePath = "/etc/hosts" }),
		"not in the dictionary":       edited(func(h *header, _ *footer) { h.DataPageHeader.V.Encoding = format.RLEDictionary }),
		"STRING cannot be read from":  edited(func(_ *header, f *footer) { f.Schema[1].LogicalType.Value = &format.StringType{} }),
		"cannot be decompressed": edited(func(h *header, f *footer) {
			h.UncompressedPageSize, f.RowGroups[0].Columns[0].MetaData.Codec = 100<<20, format.Lz4Raw
		}),
		`column "a": the text is not UTF-8`: spell(1, schema{text(named("a", format.Required))}, []entries{{values: append(int32s(1), 0xe9), count: 1}}, nil),
		`two columns are named "n"`:         spell(0, schema{groupOf(named("a", format.Required), 2), n, n}, nil, nil),
		"limit of 200 levels":               spell(0, append(slices.Repeat(schema{groupOf(named("a", format.Optional), 1)}, 300), n), nil, nil),
		"limit of 4000000 values":           endless,
		`column "a.v": the Parquet file is damaged: its entries do not match`: spell(1,
			schema{groupOf(named("a", format.Optional), 2), n, leafOf("v", format.Required, format.Int32)},
			[]entries{{definitions: []byte{0}}, {definitions: []byte{1}, values: int32s(1)}}, nil),
	} {
		if err := read(content, ReadOptions{}).Err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}

func TestOpenPagesAreBounded(t *testing.T) {
	var s source
	var a, b int64
	if err := errors.Join(s.hold(&a, maxOpenBytes), s.hold(&a, 1), s.hold(&b, maxOpenBytes-1)); err != nil || s.hold(&a, 2) == nil {
		t.Errorf("got %v, with %d bytes open", err, s.open)
	}
}

// withoutChecksums lets a fuzzer's changes reach the decoders.
func withoutChecksums(content []byte) []byte {
	content = bytes.Clone(content)
	for at := len(magic); ; {
		var header format.PageHeader
		size, err := unmarshal(content[at:], &header)
		if err != nil {
			return content
		}
		// A zero in as many bytes as the checksum took.
		old := binary.AppendVarint(nil, int64(header.CRC))
		copy(content[at+bytes.Index(content[at:at+size], old):], append(bytes.Repeat([]byte{0x80}, len(old)-1), 0))
		at += size + int(header.CompressedPageSize)
	}
}

func FuzzReader(f *testing.F) {
	var data formattest.Data
	for codec := range Codec(format.Lz4Raw + 1) {
		if codec != LZO {
			options := WriteOptions{Codec: codec, DictionaryBytes: 99, Version2: codec%2 == 1, OldLists: codec > 3}
			f.Add(withoutChecksums(write(options, slices.Repeat(data.Samples(2), 4)...)))
		}
	}
	readers := NewReaders(ReadOptions{CacheSize: 1})
	f.Fuzz(func(t *testing.T, content []byte) { survive(t, readers, content) })
}

func TestNoChangedByteCrashesTheReader(t *testing.T) {
	readers := NewReaders(ReadOptions{CacheSize: 2})
	for _, options := range []WriteOptions{{DictionaryBytes: 99}, {Codec: Codec(format.Lz4), Version2: true, OldLists: true}} {
		good := withoutChecksums(write(options, slices.Repeat(formattest.Data{}.Samples(2), 4)...))
		if got := read(good, ReadOptions{}); len(got.Records) != 8 {
			t.Fatal(got.Reasons())
		}
		for at, was := range good {
			for _, now := range [...]byte{0, 0xff, was + 1, was + 2, was ^ 0x10} {
				content := bytes.Clone(good)
				content[at] = now
				survive(t, readers, content)
			}
		}
	}
}

func survive(t *testing.T, readers *Readers, content []byte) {
	r, err := readers.Open(record.Input{Data: content})
	if errors.Is(err, io.EOF) {
		t.Fatalf("%v passes for the end", err)
	}
	for n := 0; err == nil && n < 100; n++ {
		var next record.Record
		if next, err = r.Next(); err == nil && len(next.Values) != len(next.Schema.Fields) {
			t.Fatalf("%d values for %d fields", len(next.Values), len(next.Schema.Fields))
		}
	}
}
