package records

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

// readCase is content, the records that it gives, and what is refused.
type readCase struct {
	name, content, want string
	rejected            []string // the content of each record that fails alone
	reason              string   // words of the refusals
}

func checkReading(t *testing.T, reader record.ReaderService, cases ...readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, in := range []record.Input{inMemory(c.content), streamed(c.content)} {
				got := read(reader, in)
				wantText(t, show(got.Records...), c.want)
				wantWords(t, got.Reasons(), c.reason)
				var rejected []string
				for _, bad := range got.Bad {
					rejected = append(rejected, string(bad.Content))
				}
				wantText(t, fmt.Sprintf("%q", rejected), fmt.Sprintf("%q", c.rejected))
				if wantsWhole := c.reason != "" && c.rejected == nil; (got.Err != nil) != wantsWhole {
					t.Errorf("the content as a whole gave %v", got.Err)
				}
			}
		})
	}
}

func TestJSONAsPeopleSaveIt(t *testing.T) {
	const two = `{"a":1} {"b":"Zoë"}`
	utf16 := func(order unicode.Endianness) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(two))
	}
	checkReading(t, jsonReader(t),
		readCase{name: "array", content: `[{"a":1},{"b":"Zoë"}]`, want: two},
		readCase{name: "in a row", content: `{"a":1}{"b":"Zo\u00eb"}`, want: two},
		readCase{name: "CRLF and empty lines", content: "\r\n{\"a\":1} \r\n\r\n\t{\"b\":\"Zoë\"}\r\n\r\n", want: two},
		readCase{name: "CR", content: "{\"a\":1}\r{\"b\":\"Zoë\"}\r", want: two},
		readCase{name: "indented", content: "[\n\t{\n\t\t\"a\" : 1\n\t} ,\n\t{ \"b\": \"Zoë\" }\n]\n", want: two},
		readCase{name: "byte-order mark", content: "\uFEFF" + two, want: two},
		readCase{name: "joined files", content: "\uFEFF[{\"a\":1}]\n\uFEFF[{\"b\":\"Zoë\"}]", want: two},
		readCase{name: "UTF-16LE", content: utf16(unicode.LittleEndian), want: two},
		readCase{name: "UTF-16BE", content: utf16(unicode.BigEndian), want: two},
		readCase{name: "nothing", content: " \n"},
		readCase{name: "empty array", content: "[ ]"},
		readCase{name: "empty object", content: "{}", want: "{}"},
		readCase{name: "a name twice", content: `{"a":1,"b":2,"a":3}`, want: `{"a":3,"b":2}`},
		readCase{name: "surrogate pair", content: `{"a":"\ud83d\ude42\u0000\/"}`, want: `{"a":"🙂\u0000/"}`},
	)
}

func TestMalformedJSON(t *testing.T) {
	line := func(name, bad, reason string) readCase {
		return readCase{name, "{\"a\":1}\n" + bad + "\n{\"a\":2}\n", `{"a":1} {"a":2}`, []string{bad}, reason}
	}
	checkReading(t, jsonReader(t),
		line("cut after a comma", `{"MO": "cut",`, "line 2"),
		line("cut in a string", `{"MO": "cu`, "line 2"),
		line("cut before a value", `{"MO":`, "line 2"),
		line("log line", `[INFO] started`, "line 2, column 2: not valid JSON"),
		line("dated log line", `2024-03-01 10:00:00 {"a":9}`, "must be a JSON object"),
		line("number", `42`, "a record must be a JSON object, and this is 42"),
		line("leading zero", `{"a":007}`, "line 2, column 7"),
		line("NaN", `{"a":NaN}`, "JSON has no NaN"),
		line("Infinity", `{"a":-Infinity}`, "JSON has no NaN or Infinity"),
		line("single quotes", `{'a':1}`, "set Parsing Strategy to LENIENT"),
		line("trailing comma", `{"a":1,}`, "set Parsing Strategy to LENIENT"),
		line("comment", `// orders`, "set Parsing Strategy to LENIENT"),
		line("Latin-1", "{\"a\":\"Zo\xeb\"}", "UTF-8"),
		line("half a surrogate pair", `{"a":"\ud83d"}`, "surrogate"),
		line("indented record", "{\n  \"a\": oops,\n  \"b\":\n  {\"c\": 1}\n}", "line 3, column 8"),
		readCase{"Latin-1 after a byte-order mark", "\uFEFF{\"a\":\"\xeb\"}", "", []string{"{\"a\":\"\xeb\"}"}, "UTF-8"},
		readCase{"null in an array", `[{"a":1},null]`, `{"a":1}`, []string{"null"}, "this is null"},
		readCase{"cut array", `[{"a":1},`, `{"a":1}`, nil, "ends before its brackets close"},
		readCase{"array without a comma", `[{"a":1} {"a":2}]`, `{"a":1}`, nil, "line 1, column 10"},
		readCase{"array with a trailing comma", `[{"a":1},]`, `{"a":1}`, nil, "set Parsing Strategy to LENIENT"},
		readCase{"gzip", "\x1f\x8b\x08\x00\n{\"a\":1}", "", nil, "binary data"},
		readCase{"Avro", "Obj\x01\x04\n{\"type\":\"record\"}", "", nil, "binary data"},
		readCase{"UTF-16 without a mark", "{\x00}\x00\n\x00", "", nil, "UTF-16"},
	)
}

func TestLenientJSON(t *testing.T) {
	checkReading(t, jsonReader(t, props{"Parsing Strategy": "LENIENT"}),
		readCase{name: "comments", content: "# top\n{/* a */\"a\":\"//\" // b\n}", want: `{"a":"//"}`},
		readCase{name: "quotes", content: `{a:'it\'s "so"', 'b c':true}`, want: `{"a":"it's \"so\"","b c":true}`},
		readCase{name: "numbers", content: `{"a":[+1,007,1.,-00.50,0]}`, want: `{"a":[1,7,1,-0.50,0]}`},
		readCase{name: "commas", content: `[{"a":[1,,2,],},]`, want: `{"a":[1,null,2]}`},
		readCase{name: "tab", content: "{\"a\":\"\t\"}", want: `{"a":"\t"}`},
		readCase{name: "open comment", content: "/* a", reason: "ends inside a comment"},
	)
	checkReading(t, jsonReader(t, props{"Allow Comments": true}),
		readCase{name: "only comments", content: "{\"a\":1} // one\n{a:2}", want: `{"a":1}`, rejected: []string{"{a:2}"}, reason: "line 2"})
}

func TestStartingField(t *testing.T) {
	start := props{"Starting Field Strategy": "NESTED_FIELD", "Starting Field Name": "rows"}
	checkReading(t, jsonReader(t, start),
		readCase{name: "array", content: `{"n":[1,{}],"rows":[{"a":1},{"a":2}],"z":{"rows":[{}]}}`, want: `{"a":1} {"a":2}`},
		readCase{name: "deep object", content: `{"page":{"rows":{"a":1}}} {"rows":null} {"rows":[{"a":2}]}`, want: `{"a":1} {"a":2}`},
		readCase{"absent", `{"row":[]} {"rows":[{"a":1}]}`, `{"a":1}`, []string{`{"row":[]}`}, `no field "rows"`},
		readCase{"no object", `{"rows":[7]}`, "", []string{`{"rows":[7]}`}, "must be a JSON object"},
	)
	whole := withSchema(`{"type":"record","name":"page","fields":[{"name":"rows","type":{"type":"array","items":` + schemaOf(`"string"`) + `}}]}`)
	reader := jsonReader(t, start, whole, props{"Schema Application Strategy": "WHOLE_JSON"})
	rows := readAll(t, reader, `{"rows":[{"v":1}]}`)
	wantText(t, string(must(reader.Excerpt(t.Context(), record.Input{}, rows[0]))), `{"rows":[{"v":"1"}]}`)
}

func TestALongLineIsReadOrFailsAlone(t *testing.T) {
	long := `{"a":"` + strings.Repeat("x", 2<<20) + `"}`
	content := "{\"a\":1}\n" + long + "\n{\"a\":3}\n"
	checkReading(t, jsonReader(t), readCase{name: "no limit set", content: content, want: `{"a":1} ` + long + ` {"a":3}`})
	for _, limit := range []string{"Max Record Size", "Max String Length"} {
		checkReading(t, jsonReader(t, props{limit: "1 MB"}), readCase{limit, content, `{"a":1} {"a":3}`, []string{long}, limit + " is 1048576"})
	}
}

func TestJSONNestingLimit(t *testing.T) {
	nest := func(levels int) string {
		return `{"a":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
	}
	deepest, past, far := nest(formats.MaxDepth), nest(formats.MaxDepth+1), nest(50_000)
	const reason = "deeper than the limit of 256 levels"
	checkReading(t, jsonReader(t),
		readCase{name: "at the limit", content: deepest, want: deepest},
		readCase{"past it", past + "\n{}", "{}", []string{past}, reason},
		readCase{"far past it", far + "\n{}", "{}", []string{far}, reason},
		readCase{"around the records", strings.Repeat("[", 50_000), "", nil, reason},
	)
}

func TestJSONPastTheHardLimits(t *testing.T) {
	testserver.Slow(t)
	crowded := `{"a":[` + strings.Repeat("0,", formats.MaxValues) + "0]}"
	checkReading(t, jsonReader(t), readCase{"values", crowded + "\n{}", "{}", []string{crowded}, "limit of 4000000 values"})
	endless := `{"a":"` + strings.Repeat("x", formats.MaxHeld+1<<20)
	if got := read(jsonReader(t), streamed(endless)); !errors.Is(got.Err, formats.ErrTooLarge) {
		t.Errorf("a string without an end gave %.200q", got.Reasons())
	}
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	const content = `{"id":9007199254740993,"amt":12345678901234567.89,"min":-9223372036854775808,"over":9223372036854775808,"z":1.10}`
	records := readAll(t, jsonReader(t), content)
	var kinds []string
	for _, v := range records[0].Values {
		kinds = append(kinds, v.Kind().String())
	}
	wantText(t, strings.Join(kinds, " "), "integer decimal integer decimal decimal")
	viaAvro := readAll(t, avroReader(t), writeAll(t, avroWriter(t), records...))
	wantText(t, writeAll(t, jsonWriter(t, lines, anew), viaAvro...), content)
}

func TestDatesDoNotDependOnTheZone(t *testing.T) {
	schema := withSchema(`{"type":"record","name":"r","fields":[{"name":"day","type":` + logical("int", "date") +
		`},{"name":"wall","type":` + logical("long", "local-timestamp-micros") + `},{"name":"at","type":` + logical("long", "timestamp-micros") + `}]}`)
	reader, toAvro, fromAvro := jsonReader(t, schema), avroWriter(t), avroReader(t)
	defer func(local *time.Location) { time.Local = local }(time.Local)
	for _, zone := range []string{"UTC", "America/New_York", "Asia/Shanghai"} {
		time.Local = must(time.LoadLocation(zone))
		records := readAll(t, reader, `{"day":"2024-03-01","wall":"2024-03-10 02:30:00.123456","at":"2024-03-01T00:30:00+08:00"}`)
		wantText(t, show(readAll(t, fromAvro, writeAll(t, toAvro, records...))...),
			`{"day":"2024-03-01","wall":"2024-03-10T02:30:00.123456","at":"2024-02-29T16:30:00Z"}`)
	}
}

func TestJSONInASchema(t *testing.T) {
	schema := withSchema(`{"type":"record","name":"r","fields":[{"name":"id","type":"long","aliases":["key"]},
		{"name":"unit","type":"string","default":"kg"},{"name":"day","type":["null",` + logical("int", "date") + `]}]}`)
	checkReading(t, jsonReader(t, schema, props{"Date Format": "MM/dd/yyyy"}),
		readCase{name: "alias, default and extra", content: `{"x":0,"key":"42"}`, want: `{"id":42,"unit":"kg","day":null}`},
		readCase{name: "pattern", content: `{"id":1,"unit":null,"day":"02/29/2024"}`, want: `{"id":1,"unit":null,"day":"2024-02-29"}`},
		readCase{name: "other spellings", content: `{"day":" 2024-03-01","id":12.0}`, want: `{"id":12,"unit":"kg","day":"2024-03-01"}`},
		readCase{"30 February", `{"day":"02/30/2024"}`, "", []string{`{"day":"02/30/2024"}`}, `field "day": "02/30/2024" is not a date`},
		readCase{"fraction", `[{"id":1.5,"x":0}]`, "", []string{`{"id":1.5,"x":0}`}, `field "id": 1.5 does not fit`},
	)
	checkReading(t, jsonReader(t, props{"Date Format": "MM/dd/yyyy"}),
		readCase{name: "inferred", content: `{"a":"02/29/2024","b":"02/30/2024"}`, want: `{"a":"2024-02-29","b":"02/30/2024"}`})
}

func TestJSONWriterSettings(t *testing.T) {
	const spaced = `{"a": null, "n": 1e3, "o": {"b": [1, 2]}}`
	typed := jsonReader(t, withSchema(`{"type":"record","name":"r","fields":[{"name":"a","type":["null","int"]},
		{"name":"at","type":["null",`+logical("long", "timestamp-millis")+`]}]}`))
	plain := jsonReader(t)
	for _, c := range []struct {
		reader        record.ReaderService
		settings      props
		content, want string
	}{
		{plain, props{}, `{"a": 1} {"b": "\u00e9"}`, `[{"a": 1},{"b": "\u00e9"}]`},
		{plain, anew, `{"a": 1} {"b": "\u00e9"}`, `[{"a":1},{"b":"é"}]`},
		{plain, props{}, ``, `[]`},
		{plain, lines, "{\"a\":\n1} {}", "{\"a\":1}\n{}"},
		{plain, props{}, spaced, `[{"a":null,"n":1000,"o":{"b":[1,2]}}]`},
		{plain, props{"Allow Scientific Notation": true}, spaced, "[" + spaced + "]"},
		{plain, props{"suppress-nulls": "always-suppress"}, `{"o":{"a":null},"l":[null]}`, `[{"o":{},"l":[null]}]`},
		{plain, props{"Pretty Print JSON": true}, `{"o":{"b":[1,2]}} {}`, "[ {\n  \"o\" : {\n    \"b\" : [ 1, 2 ]\n  }\n}, { } ]"},
		{plain, withSchema(schemaOf(`"string"`)), `{"x":1,"v":2}`, `[{"v":"2"}]`},
		{typed, props{"Suppress Null Values": "suppress-missing"}, `{"a":null}`, `[{"a":null}]`},
		{typed, props{}, `{"at":1700000000123}`, `[{"a":null,"at":"2023-11-14T22:13:20.123Z"}]`},
		{typed, props{"Time Encoding": "epoch-millis"}, `{"at":"2023-11-14T22:13:20.123Z"}`, `[{"a":null,"at":1700000000123}]`},
		{typed, props{"Timestamp Format": "dd.MM.yyyy HH:mm"}, `{"at":1700000000123}`, `[{"a":null,"at":"14.11.2023 22:13"}]`},
	} {
		wantText(t, writeAll(t, jsonWriter(t, c.settings), readAll(t, c.reader, c.content)...), c.want)
	}

	var message bytes.Buffer
	single := must(jsonWriter(t).NewWriter(t.Context(), record.Output{To: &message, Single: true}))
	must(0, single.Write(readAll(t, plain, `{"a":1}`)[0]))
	must(single.Close())
	wantText(t, message.String(), `{"a":1}`)
}

func TestJSONCompression(t *testing.T) {
	for format, open := range map[string]func(io.Reader) io.Reader{
		"gzip":          func(r io.Reader) io.Reader { return must(gzip.NewReader(r)) },
		"bzip2":         bzip2.NewReader,
		"xz-lzma2":      func(r io.Reader) io.Reader { return must(xz.NewReader(r)) },
		"snappy":        func(r io.Reader) io.Reader { return bytes.NewReader(must(xerial.Decode(must(io.ReadAll(r))))) },
		"snappy framed": func(r io.Reader) io.Reader { return snappy.NewReader(r) },
		"zstd":          func(r io.Reader) io.Reader { return must(zstd.NewReader(r, zstd.WithDecoderConcurrency(1))) },
	} {
		t.Run(format, func(t *testing.T) {
			writer := jsonWriter(t, props{"Compression Format": format})
			for _, records := range [][]record.Record{nil, new(formattest.Data).Samples(1500)} {
				packed := writeAll(t, writer, records...)
				wantText(t, string(must(io.ReadAll(open(strings.NewReader(packed))))), writeAll(t, jsonWriter(t), records...))
			}
		})
	}
}
