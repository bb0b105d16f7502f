package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	other "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

func varint(n int64) string { return string(binary.AppendVarint(nil, n)) }

func TestLogicalTypesArriveAsValues(t *testing.T) {
	reader := avroReader(t, withSchema(`{"type":"record","name":"r","fields":[
		{"name":"amt","type":["null",{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}]},
		{"name":"at","type":["null",`+logical("long", "timestamp-micros")+`]}]}`))
	r := readAll(t, reader, "\x02\x04\xFB\x2E\x02"+varint(1700000000123456))[0]
	if r.Values[0].Kind() != record.KindDecimal || r.Values[1].Kind() != record.KindInstant {
		t.Errorf("got a %s and a %s", r.Values[0].Kind(), r.Values[1].Kind())
	}
	wantText(t, writeAll(t, jsonWriter(t), r), `[{"amt":-12.34,"at":"2023-11-14T22:13:20.123456Z"}]`)
}

// Each value is given once as Go's and once as JSON, so a fault that reading and writing share cannot hide.
func TestAvroValuesAgreeWithAnotherImplementation(t *testing.T) {
	before1970 := time.Date(1969, 12, 31, 23, 59, 58, 999_000_000, time.UTC)
	huge, _ := new(big.Rat).SetString("-1234567890123456789012345678.0123456789")
	const id = "123e4567-e89b-12d3-a456-426614174000"
	for _, c := range []struct {
		avroType string
		value    any
		json     string
	}{
		{`"int"`, int32(-1 << 31), `-2147483648`},
		{`"long"`, int64(1<<63 - 1), `9223372036854775807`},
		{`"float"`, float32(0.1), `0.1`},
		{`"double"`, 0.1, `0.1`},
		{`"bytes"`, []byte{0, 0xFF}, `[0,-1]`},
		{`{"type":"enum","name":"e","symbols":["s","m"]}`, "m", `"m"`},
		{`{"type":"map","values":{"type":"array","items":"boolean"}}`, map[string]any{"k": []any{true}}, `{"k":[true]}`},
		{`["string","null"]`, nil, `null`},
		{`["null","string","long"]`, int64(7), `7`},
		{`["null","long","string"]`, "007", `"007"`},
		{`[{"type":"fixed","name":"a","size":1},{"type":"fixed","name":"b","size":2}]`, map[string]any{"b": []byte{1, 2}}, `[1,2]`},
		{`["null","r"]`, map[string]any{"v": map[string]any{"v": nil}}, `{"v":{"v":null}}`},
		{logical("int", "date"), before1970.Truncate(24 * time.Hour), `"1969-12-31"`},
		{logical("int", "time-millis"), 90*time.Minute + time.Millisecond, `"01:30:00.001"`},
		{logical("long", "time-micros"), 24*time.Hour - time.Microsecond, `"23:59:59.999999"`},
		{logical("long", "timestamp-millis"), before1970, `"1969-12-31T23:59:58.999Z"`},
		{logical("long", "timestamp-nanos"), before1970.Add(1), `"1969-12-31T23:59:58.999000001Z"`},
		{logical("long", "local-timestamp-micros"), before1970, `"1969-12-31T23:59:58.999"`},
		{logical("long", "unheard-of"), int64(5), `5`},
		{logical("string", "uuid"), id, `"` + id + `"`},
		{`{"type":"fixed","name":"u","size":16,"logicalType":"uuid"}`, id, `"` + id + `"`},
		{`{"type":"bytes","logicalType":"decimal","precision":3,"scale":2}`, big.NewRat(128, 100), `1.28`},
		{`{"type":"bytes","logicalType":"decimal","precision":3,"scale":2}`, big.NewRat(0, 1), `0.00`},
		{`{"type":"bytes","logicalType":"decimal","precision":38,"scale":10}`, huge, huge.FloatString(10)},
		{`{"type":"fixed","name":"d","size":8,"logicalType":"decimal","precision":18,"scale":3}`, big.NewRat(-5, 1000), `-0.005`},
		{logical("bytes", "big-decimal"), big.NewRat(-5, 100), `-0.05`},
	} {
		t.Run(c.avroType, func(t *testing.T) {
			schema, json := withSchema(schemaOf(c.avroType)), `{"v":`+c.json+`}`
			datum := string(must(other.MustParse(schemaOf(c.avroType)).Encode(map[string]any{"v": c.value})))
			wantText(t, show(readAll(t, avroReader(t, schema), datum)...), json)
			if got := writeAll(t, avroWriter(t, bare, schema), readAll(t, jsonReader(t), json)...); got != datum {
				t.Errorf("wrote % x, want % x", got, datum)
			}
		})
	}
}

func TestContainersPassThroughAnotherImplementation(t *testing.T) {
	reader := avroReader(t)
	for name, codec := range map[string]ocf.Codec{
		"NONE": nil, "DEFLATE": ocf.DeflateCodec(1), "SNAPPY": ocf.SnappyCodec(), "ZSTANDARD": ocf.NopCloser(ocf.MustZstdCodec(nil, nil)),
	} {
		t.Run(name, func(t *testing.T) {
			writer := avroWriter(t, props{"Compression Format": name})
			rapid.Check(t, func(t *rapid.T) {
				schema := formattest.Data{}.Schema(t)
				records := append(formattest.Data{}.Records(t, schema), formattest.Data{}.Record(t, schema))
				theirReader := must(ocf.NewReader(strings.NewReader(must(write(writer, records...)))))
				var theirs bytes.Buffer
				theirWriter := must(ocf.NewWriter(&theirs, theirReader.Schema(), ocf.WithCodec(codec), ocf.WithBlockCount(2)))
				for range records {
					var value any
					must(0, theirReader.Decode(&value))
					must(0, theirWriter.Encode(value))
				}
				if err := theirReader.Decode(new(any)); !errors.Is(err, io.EOF) {
					t.Fatalf("after the last record: %v", err)
				}
				must(0, errors.Join(theirWriter.Close(), theirReader.Close()))
				got := read(reader, record.Input{Data: theirs.Bytes()})
				if got.Reasons() != "" || !slices.EqualFunc(got.Records, records, func(a, b record.Record) bool {
					return convert.Equal(sortMaps(record.Nested(&a)), sortMaps(record.Nested(&b)))
				}) {
					t.Fatalf("got  %s\nwant %s\n%s", show(got.Records...), show(records...), got.Reasons())
				}
			})
		})
	}
}

// sortMaps undoes the shuffle of a pass through Go's maps.
func sortMaps(v record.Value) record.Value {
	all := func(values []record.Value) (sorted []record.Value) {
		for _, item := range values {
			sorted = append(sorted, sortMaps(item))
		}
		return sorted
	}
	switch v.Kind() {
	case record.KindArray:
		return record.Array(all(v.Array()))
	case record.KindRecord:
		return record.Nested(&record.Record{Schema: v.Record().Schema, Values: all(v.Record().Values)})
	case record.KindMap:
		entries := slices.SortedFunc(slices.Values(v.Map()), func(a, b record.Entry) int { return strings.Compare(a.Key, b.Key) })
		for i := range entries {
			entries[i].Value = sortMaps(entries[i].Value)
		}
		return record.Map(entries)
	default:
		return v
	}
}

func TestEveryCodecOverSeveralBlocks(t *testing.T) {
	records := formattest.Data{}.Samples(2000)
	plain := writeAll(t, avroWriter(t), records...)
	for option, codec := range map[string]string{
		"DEFLATE": "deflate", "SNAPPY": "snappy", "ZSTANDARD": "zstandard", "BZIP2": "bzip2", "XZ": "xz", "LZO": "xz",
	} {
		content := writeAll(t, avroWriter(t, props{"compression-format": option}), records...)
		if !strings.Contains(content, "avro.codec"+varint(int64(len(codec)))+codec) || len(content) > len(plain)/2 {
			t.Errorf("%s wrote %d bytes of %d: %.400q", option, len(content), len(plain), content)
		}
		wantText(t, show(readAll(t, avroReader(t), content)...), show(records...))
	}
}

func TestBadAvroMessages(t *testing.T) {
	check := func(avroType string, c readCase) { checkReading(t, avroReader(t, withSchema(schemaOf(avroType))), c) }
	nulls, far := `{"type":"array","items":"null"}`, varint(1<<40)
	check(`"string"`, readCase{"not UTF-8", "\x02a\x02\xff\x02b", `{"v":"a"} {"v":"b"}`, []string{"\x02\xff"}, `record 2: field "v": the string is not UTF-8`})
	check(logical("int", "time-millis"), readCase{"no time of day", "\x01", "", []string{"\x01"}, "-1 is not a time of day"})
	check(`"string"`, readCase{"cut", "\x08ab", "", nil, `record 1: field "v": the data ends early`})
	check(`"string"`, readCase{"huge length", far, "", nil, "past the limit of 128 MB"})
	check(`"int"`, readCase{"long for an int", far, "", nil, "too large for an int"})
	check(`["null","int"]`, readCase{"no such branch", "\x04", "", nil, "2 is not among the 2 branches"})
	check(`["null","int"]`, readCase{"JSON", `{"v":1}`, "", nil, "starts like JSON"})
	check(`"double"`, readCase{"Confluent", "\x00\x00\x00\x00\x01", "", nil, "Confluent's wire format"})
	check(`"null"`, readCase{"data for no fields", "a", "", nil, "takes none"})
	check(nulls, readCase{"endless nulls", far, "", nil, "more than the limit of 4000000 values"})
	check(`["null","r"]`, readCase{"endless nesting", strings.Repeat("\x02", 100_000), "", nil, "deeper than the limit of 256 levels"})
	check(`{"type":"array","items":"int"}`, readCase{name: "sized blocks", content: "\x01\x02\x02\x02\x04\x00", want: `{"v":[1,2]}`})
	check(`{"type":"fixed","name":"f","size":4}`, readCase{name: "like a container", content: "Obj\x01", want: `{"v":[79,98,106,1]}`})
}

func TestBadContainers(t *testing.T) {
	schema := withSchema(schemaOf(`"string"`))
	writer, text := avroWriter(t, schema), func(json string) []record.Record { return readAll(t, jsonReader(t), json) }
	header, good := writeAll(t, writer), writeAll(t, writer, text(`{"v":"a"} {"v":"é"}`)...)
	sync, spoil := header[len(header)-16:], strings.NewReplacer("é", "\xff\xff").Replace
	checkReading(t, avroReader(t),
		readCase{name: "no records", content: header},
		readCase{"one bad record", spoil(good), `{"v":"a"}`, []string{spoil(writeAll(t, writer, text(`{"v":"é"}`)...))}, "not UTF-8"},
		readCase{"bare", "\x02a", "", nil, "give the reader their schema by name or by text"},
		readCase{"codec", strings.Replace(good, "\x08null", "\x08lz77", 1), "", nil, `the codec "lz77"`},
		readCase{"sync marker", good[:len(good)-1] + "?", "", nil, "sync marker"},
		readCase{"count too low", header + "\x02\x08\x02a\x02b" + sync, `{"v":"a"}`, nil, "2 bytes follow the last record"},
		readCase{"count too high", header + "\x04\x04\x02a" + sync, `{"v":"a"}`, nil, "cannot be read past record 1"},
		readCase{"count absurd", header + varint(1<<50) + "\x00" + sync, "", nil, "cannot hold"},
		readCase{"block too large", header + "\x02" + varint(formats.MaxHeld+1), "", nil, "past the limit of 128 MB"},
	)
	for _, codec := range []string{"DEFLATE", "SNAPPY", "BZIP2", "XZ"} {
		header := writeAll(t, avroWriter(t, schema, props{"Compression Format": codec}))
		checkReading(t, avroReader(t), readCase{"empty block of " + codec, header + "\x02\x00" + sync, "", nil, "cannot be read past record 0"})
	}
}

func TestAContainerIsBroughtIntoTheReadersSchema(t *testing.T) {
	content := writeAll(t, avroWriter(t), readAll(t, jsonReader(t), `{"key":1,"old":true} {"key":null}`)...)
	reader := avroReader(t, withSchema(`{"type":"record","name":"r","fields":[
		{"name":"unit","type":"string","default":"kg"},{"name":"id","type":"double","aliases":["key"]}]}`))
	records := readAll(t, reader, content)
	wantText(t, show(records...), `{"unit":"kg","id":1.0} {"unit":"kg","id":null}`)
	for _, r := range records {
		wantText(t, show(readAll(t, reader, string(must(reader.Excerpt(t.Context(), inMemory(content), r))))...), show(r))
	}
	wantWords(t, read(avroReader(t, withSchema(schemaOf(`"int"`))), inMemory(content)).Reasons(), `has no field "v"`)
}

func TestAvroWriterRefusesWhatItsTypeCannotHold(t *testing.T) {
	reader := jsonReader(t)
	for _, c := range [][3]string{
		{`"int"`, `{"v":2147483648}`, "does not fit a 32-bit integer"},
		{`"long"`, `{"v":""}`, `"" is not a 64-bit integer`},
		{`"long"`, `{"v":null}`, "it is null"},
		{`"long"`, `{}`, "it is missing"},
		{`"double"`, `{"v":9007199254740993}`, "without loss"},
		{`"null"`, `{}`, "takes no bytes"},
		{`["null"]`, `{"v":1}`, "1 is not null"},
		{`["int","boolean"]`, `{"v":"x"}`, "is not a 32-bit integer or a boolean"},
		{`{"type":"bytes","logicalType":"decimal","precision":4,"scale":2}`, `{"v":1.234}`, "does not fit a decimal(4,2)"},
		{`{"type":"fixed","name":"f","size":2}`, `{"v":"abc"}`, "fixed size of 2 bytes"},
		{`{"type":"fixed","name":"u","size":16,"logicalType":"uuid"}`, `{"v":"abc"}`, "not a UUID"},
		{`{"type":"array","items":` + `{"type":"map","values":"int"}}`, `{"v":[{},{"k":"4x"}]}`, `field "v[1].k"`},
		{logical("int", "date"), `{"v":"2023-02-29"}`, "is not a date"},
		{logical("long", "timestamp-millis"), `{"v":"2024-01-01T00:00:00.0001Z"}`, "without loss"},
		{logical("long", "timestamp-nanos"), `{"v":"2500-01-01T00:00:00Z"}`, "too far from 1970"},
	} {
		content, err := write(avroWriter(t, bare, withSchema(schemaOf(c[0]))), readAll(t, reader, c[1])...)
		if _, bad := errors.AsType[*record.BadError](err); !bad || content != "" {
			t.Errorf("%s as %s gave %q, %v", c[1], c[0], content, err)
			continue
		}
		wantWords(t, err.Error(), c[2])
	}
}

func TestAvroSchemaIsDerivedFromJSON(t *testing.T) {
	for content, want := range map[string]string{
		`{"v":1} {"v":1.5} {"v":"007"} {"v":null,"w":9}`: `{"v":1.0,"w":null} {"v":1.5,"w":null} {"v":"007","w":null} {"v":null,"w":9}`,
		`{"cust-id":1,"cust_id":2,"9":3,"名":4}`:          `{"cust_id_4":1,"cust_id":2,"_9":3,"名":4}`,
		`{"a":{"a":{"b":[]}},"b":[[1],{"c":null},"x"]}`:  `{"a":{"a":{"b":[]}},"b":[[1],{"c":null},"x"]}`,
		`{} {}`: `{} {}`,
	} {
		wantText(t, show(readAll(t, avroReader(t), writeAll(t, avroWriter(t), readAll(t, jsonReader(t), content)...))...), want)
	}
}

func TestAnInheritedSchemaTakesNoRecordThatItWouldCut(t *testing.T) {
	records := readAll(t, jsonReader(t), `{"a":1.5,"s":null} {"a":12345.5,"s":"x"} {"s":"y"} {"a":1.25} {"new":1} {"s":7}`)
	var content strings.Builder
	writer := must(avroWriter(t).NewWriter(t.Context(), record.Output{To: &content}))
	for i, r := range records {
		if err := writer.Write(r); i < 3 && err != nil || i >= 3 && !errors.Is(err, record.ErrSchemaChanged) {
			t.Errorf("%s gave %v", show(r), err)
		}
	}
	must(writer.Close())
	wantText(t, show(readAll(t, avroReader(t), content.String())...), `{"a":1.5,"s":null} {"a":12345.5,"s":"x"} {"a":null,"s":"y"}`)
}
