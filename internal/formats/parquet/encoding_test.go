package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk/record"
)

func TestDecodersReadWhatTheLibraryEncodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := slices.Repeat(rapid.SliceOf(rapid.Int64()).Draw(t, "numbers"), 40)
		for _, e := range []encoding.Encoding{new(delta.BinaryPackedEncoding), new(bytestreamsplit.Encoding)} {
			c := &column{physical: format.Int64, width: 8}
			next := must(c.decoder(e.Encoding(), must(e.EncodeInt64(nil, numbers))))
			for i, want := range numbers {
				if got := c.integer(must(next())); got != want {
					t.Fatalf("%s: value %d is %d, want %d", e, i, got, want)
				}
			}
			if _, err := next(); err == nil {
				t.Fatalf("%s gave a value too many", e)
			}
		}

		texts := slices.Repeat(rapid.SliceOf(rapid.StringMatching(`(ab)?c{0,3}d?`)).Draw(t, "texts"), 40)
		joined, offsets := []byte{}, []uint32{0}
		for _, text := range texts {
			joined = append(joined, text...)
			offsets = append(offsets, uint32(len(joined)))
		}
		for _, e := range []encoding.Encoding{new(delta.LengthByteArrayEncoding), new(delta.ByteArrayEncoding)} {
			next := must((&column{physical: format.ByteArray}).decoder(e.Encoding(), must(e.EncodeByteArray(nil, joined, offsets))))
			var got [][]byte
			for range texts {
				got = append(got, must(next()))
			}
			if !slices.EqualFunc(got, texts, func(a []byte, b string) bool { return string(a) == b }) {
				t.Fatalf("%s gave %q", e, got)
			}
		}
	})
}

func TestLevelsAndIndexesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 24).Draw(t, "width")
		var indexes []int32
		for _, n := range rapid.SliceOf(rapid.Int32Range(0, 1<<width-1)).Draw(t, "indexes") {
			indexes = append(indexes, slices.Repeat([]int32{n}, rapid.IntRange(1, 20).Draw(t, "run"))...)
		}
		e := &rle.Encoding{BitWidth: width}
		forms := [][]byte{must(e.EncodeInt32(nil, indexes))}
		if width <= 8 {
			narrow := make([]uint8, len(indexes))
			for i, n := range indexes {
				narrow[i] = uint8(n)
			}
			forms = append(forms, must(e.EncodeLevels(nil, narrow)))
		}
		for form, data := range forms {
			r := runs{width: uint64(width), cursor: cursor{data: data}}
			for i, want := range indexes {
				if got := r.next(); got != uint64(want) || r.err != nil {
					t.Fatalf("form %d: value %d is %d, want %d: %v", form, i, got, want, r.err)
				}
			}
		}
	})
}

func TestBounds(t *testing.T) {
	double := func(f float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(f)) }
	for _, c := range []struct {
		avroType    string
		values      []string
		least, most []byte
	}{
		{`["null","int"]`, []string{"3", "", "-2"}, int32s(-2), int32s(3)},
		{`"string"`, []string{"z", "é", "a"}, []byte("a"), []byte("é")},
		{`"string"`, []string{"a", string(make([]byte, maxBoundBytes+1))}, nil, nil},
		{`"double"`, []string{"0", "1"}, double(math.Copysign(0, -1)), double(1)},
		{`"double"`, []string{"1", "NaN"}, nil, nil},
		{`{"type":"bytes","logicalType":"decimal","precision":5}`, []string{"-1", "300", "-200", "127", "-128"}, []byte{0xff, 0x38}, []byte{1, 0x2c}},
	} {
		s := must(avro.Parse(`{"type":"record","name":"r","fields":[{"name":"a","type":` + c.avroType + `}]}`)).Record
		var records []record.Record
		for _, v := range c.values {
			records = append(records, record.Record{Schema: s, Values: []record.Value{record.String(v)}})
		}
		r := must(NewReaders(ReadOptions{}).open(record.Input{Data: write(WriteOptions{PageBytes: 1}, records...)}))
		if got := r.groups[0].Columns[0].MetaData.Statistics; !bytes.Equal(got.MinValue, c.least) || !bytes.Equal(got.MaxValue, c.most) {
			t.Errorf("%s: got %v to %v", c.avroType, got.MinValue, got.MaxValue)
		}
	}
}

func FuzzDecoders(f *testing.F) {
	f.Add(must(new(delta.ByteArrayEncoding).EncodeByteArray(nil, []byte("abacad"), []uint32{0, 2, 4, 6})))
	f.Add(must(new(delta.BinaryPackedEncoding).EncodeInt64(nil, []int64{1, -5, 1 << 40})))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, c := range []column{
			{physical: format.Boolean, width: 1}, {physical: format.Int32, width: 4}, {physical: format.ByteArray}, {physical: format.FixedLenByteArray, width: 2},
		} {
			for e := range format.ByteStreamSplit + 1 {
				next, err := c.decoder(e, data)
				for n := 0; err == nil && n < 300; n++ {
					var value []byte
					if value, err = next(); err == nil && len(value) < c.width {
						t.Fatalf("%s gave %d bytes for %s", e, len(value), c.physical)
					}
				}
			}
		}
	})
}
