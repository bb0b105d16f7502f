package mongodb

import (
	"bytes"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/weirflow/weir/internal/kit/documents"
)

func TestShellJSON(t *testing.T) {
	const id, march = `{"$oid":"5f1d7f3e8b3e4a2b1c0d9e8f"}`, `{"$date":{"$numberLong":"1709251200000"}}`
	for written, want := range map[string]string{
		`1`:                                     `{"$numberInt":"1"}`,
		`9007199254740993`:                      `{"$numberLong":"9007199254740993"}`,
		`18446744073709551615`:                  `{"$numberDecimal":"18446744073709551615"}`,
		`1.50`:                                  `{"$numberDouble":"1.5"}`,
		`0.0`:                                   `{"$numberDouble":"0.0"}`,
		`0.10000000000000001`:                   `{"$numberDouble":"0.1"}`,
		`12345678901234567.89`:                  `{"$numberDecimal":"12345678901234567.89"}`,
		`1e400`:                                 `{"$numberDecimal":"1E+400"}`,
		`1e-400`:                                `{"$numberDecimal":"1E-400"}`,
		`-Infinity`:                             `{"$numberDouble":"-Infinity"}`,
		`'it\'s "so"\u00e9\n'`:                  `"it's \"so\"é\n"`,
		`"a\\'b"`:                               `"a\\'b"`,
		`{$gt: 1, a.b: [true, null,], é: 2}`:    `{"$gt":{"$numberInt":"1"},"a.b":[true,null],"é":{"$numberInt":"2"}}`,
		`ObjectId('5f1d7f3e8b3e4a2b1c0d9e8f')`:  id,
		id:                                      id,
		`ISODate("2024-03-01")`:                 march,
		`ISODate("2024-03-01T08:00:00+08:00")`:  march,
		`ISODate("2024-03-01T08:00:00+0800")`:   march,
		`new Date(1709251200000)`:               march,
		`{$date: 1709251200000}`:                march,
		`{"$date": "2024-03-01T00:00:00.000Z"}`: march,
		march:                                   march,
		`NumberLong(5)`:                         `{"$numberLong":"5"}`,
		`NumberInt("5")`:                        `{"$numberInt":"5"}`,
		`NumberDecimal("1.10")`:                 `{"$numberDecimal":"1.10"}`,
		`{$numberDecimal: "1.10"}`:              `{"$numberDecimal":"1.10"}`,
		`{$numberDouble: "2"}`:                  `{"$numberDouble":"2.0"}`,
		`/^a\/b/mi`:                             `{"$regularExpression":{"pattern":"^a\\/b","options":"im"}}`,
		`{$regex: "^a", $options: "i"}`:         `{"$regex":"^a","$options":"i"}`,
		`{$type: "string"}`:                     `{"$type":"string"}`,
		`BinData(0, "AQI=")`:                    `{"$binary":{"base64":"AQI=","subType":"00"}}`,
		`{$binary: "AQI=", $type: "00"}`:        `{"$binary":{"base64":"AQI=","subType":"00"}}`,
		`Timestamp(4000000000, 2)`:              `{"$timestamp":{"t":4000000000,"i":2}}`,
		`{$timestamp: {t: 1, i: 2}}`:            `{"$timestamp":{"t":1,"i":2}}`,
		`MinKey`:                                `{"$minKey":1}`,

		`UUID("00112233-4455-6677-8899-aabbccddeeff")`: `{"$binary":{"base64":"ABEiM0RVZneImaq7zN3u/w==","subType":"04"}}`,
	} {
		d, err := parseDocument(documents.Filled{Text: "\r\n{ v :\u00a0" + written + " }\n"}, false)
		if err != nil {
			t.Errorf("%s: %v", written, err)
		} else if got, _ := bson.MarshalExtJSON(bson.Raw(d), true, false); string(got) != `{"v":`+want+`}` {
			t.Errorf("%s gave %s, want %s", written, got, want)
		}
	}
}

func TestWhatIsNoDocumentSaysWhy(t *testing.T) {
	for written, want := range map[string]string{
		``:                           "expected a document",
		`[{a: 1}]`:                   "expected a document",
		"{a: 1}\n{a: 2}":             "line 2, column 1: expected the end",
		`{a: 1 b: 2}`:                "column 7: expected a comma",
		`{a: b}`:                     "expected a value",
		`{a: 007}`:                   "expected a value",
		`{“a”: 1}`:                   "expected a field's name",
		`{a: "x`:                     "never closed",
		`{a: "\d"}`:                  "backslash",
		`{"a\u0000": 1}`:             "NUL",
		"{a: '\xff'}":                "UTF-8",
		`{a: ObjectId("12")}`:        "24 hexadecimal",
		`{a: NumberInt(3000000000)}`: "does not fit",
		`{a: Foo(1)}`:                "no constructor Foo",
		`{a: ISODate("03/01/2024")}`: "no date",
		`{a: {$oid: "1", b: 2}}`:     "no $oid",
		`{a: 1e999999999}`:           "34 digits",
		`{a: 0.12345678901234567890123456789012345678}`:   "34 digits",
		`{a: ISODate("2024-03-01T00:00:00.000001Z")}`:     "finer",
		`{a: ` + strings.Repeat("[", 1<<20):               "deeper",
		`{a: "` + strings.Repeat("x", maxDocument) + `"}`: "16 MB",
	} {
		if _, err := parseDocument(documents.Filled{Text: written}, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s gave %v, want %q", written, err, want)
		}
	}
}

// Whatever is read is valid BSON, and its Extended JSON reads the same.
func FuzzShellJSON(f *testing.F) {
	f.Add(`{a: [1, 2.5, 'x\n', /a/i, null], "b": {$date: 5}, c: new ObjectId("5f1d7f3e8b3e4a2b1c0d9e8f"), d: {$binary: "AQI=", $type: "00"}}`)
	f.Add(`{a: NumberDecimal("1.5"), b: {$timestamp: {t: 1, i: 2}}, c: ISODate("2024-03-01"), d: {$code: "x", $scope: {}}, e: BinData(2, "AQI=")}`)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseDocument(documents.Filled{Text: text}, true)
		if err != nil {
			return
		}
		extended, err := bson.MarshalExtJSON(bson.Raw(d), true, false)
		if err != nil || d.Validate() != nil {
			t.Fatalf("%q gave what is not BSON: %v", text, err)
		}
		again, err := parseDocument(documents.Filled{Text: string(extended)}, true)
		if err != nil {
			t.Fatalf("%q gave %s: %v", text, extended, err)
		}
		if second, _ := bson.MarshalExtJSON(bson.Raw(again), true, false); !bytes.Equal(second, extended) {
			t.Errorf("%q gave %s, and then %s", text, extended, second)
		}
	})
}
