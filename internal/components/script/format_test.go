package script

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// A header, then a line of JSON for each record. Numbers and bytes go in forms that JSON.parse keeps exact.
const (
	linesWriter = `
		const exact = (_, v) => typeof v == 'bigint' || v instanceof Number ? v.toString() : v instanceof Uint8Array ? [...v] : v
		function begin(output) { output.write('v1\n') }
		function write(record, output) {
			output.write('>')
			output.write(JSON.stringify(record, function (key) { return exact(key, this[key]) }) + '\n')
		}`
	linesReader = `
		const schema = attributes['avro.schema']
		function begin(input) { if (input.readLine() != 'v1') throw new Error('no header') }
		function read(input) {
			const line = input.readLine()
			return line == null ? null : JSON.parse(line.slice(1))
		}`
)

// The format has an id, then names and texts, each closed by a semicolon, and an exclamation mark.
func TestContract(t *testing.T) {
	formattest.Contract(t, formattest.Format{
		Writer: formattest.Service[ScriptedRecordSetWriter](t, body(`
			function write(record, output) {
				for (const name of Object.keys(record)) output.write(name == 'id' ? record.id + ';' : name + ';' + record[name] + ';')
				output.write('!\n')
			}`)),
		Reader: formattest.Service[ScriptedReader](t, body(`
			function read(input) {
				const line = input.readLine()
				if (line == null) return null
				const parts = line.split(';'), record = {id: BigInt(parts[0])}
				if (parts.pop() != '!') throw new Error('cut short')
				for (let i = 1; i < parts.length; i += 2) record[parts[i]] = parts[i + 1] == 'null' ? null : parts[i + 1]
				return record
			}`)),
		Data: formattest.Data{
			Flat: true, NoUnions: true, Text: rapid.StringMatching(`[a-f é"]*`),
			Types: func(avroType string) bool { return avroType == `"string"` },
		},
	})
}

func TestContractWithEveryType(t *testing.T) {
	testserver.Slow(t)
	formattest.Contract(t, formattest.Format{
		Writer: formattest.Service[ScriptedRecordSetWriter](t, body(linesWriter)),
		Reader: formattest.Service[ScriptedReader](t, body(linesReader)),
		Data: formattest.Data{NoUnions: true, Values: func(v record.Value) bool {
			f, _ := v.Float()
			return v.Kind() != record.KindFloat || f-f == 0 && f != 0 && f < 1e15 && f > -1e15 // what JSON.stringify keeps
		}},
	})
}

const pairsReader = `
	var names
	function begin(input) { names = input.readLine().split(separator.value) }
	function read(input) {
		const line = input.readLine()
		if (line == null) return null
		const parts = line.split(separator.value)
		if (parts.length != names.length) throw new Error('wrong count')
		return Object.fromEntries(names.map((name, i) => [name, parts[i]]))
	}`

func TestTextReadsAlikeHoweverItWasSaved(t *testing.T) {
	reader := formattest.Service[ScriptedReader](t, body(pairsReader), sdktest.Props{"separator": "|"})
	for _, content := range []string{"a|b\n1|é\n", "\ufeffa|b\r\n1|é", "a|b\r1|é\r", "\xff\xfea\x00|\x00b\x00\n\x001\x00|\x00\xe9\x00"} {
		if got := formattest.Show(formattest.ReadAll(t, reader, content)...); got != `{"a":"1","b":"é"}` {
			t.Errorf("%q gave %s", content, got)
		}
	}
}

func TestALineThatThrowsFailsAloneWithTheHeader(t *testing.T) {
	reader := formattest.Service[ScriptedReader](t, body(pairsReader), sdktest.Props{"separator": "|"})
	got := formattest.Read(reader, formattest.InMemory("a|b\n1\n\xe9|2\n3|4\n"))
	if len(got.Bad) != 2 || formattest.Show(got.Records...) != `{"a":"3","b":"4"}` || string(got.Bad[0].Content) != "a|b\n1\n" ||
		got.Bad[0].Error() != "script line 8: Error: wrong count" || !strings.Contains(got.Bad[1].Error(), "not UTF-8") {
		t.Errorf("got %s and %s", formattest.Show(got.Records...), got.Reasons())
	}
}

func TestAReaderCannotLoseContentInSilence(t *testing.T) {
	for source, want := range map[string]string{
		`function read(input) { return input.readLine() ? {} : null }`: "gave null before the end",
		`function read(input) { throw 'at once' }`:                     "at once",
		`function read(input) { }`:                                     "result is undefined",
	} {
		got := formattest.Read(formattest.Service[ScriptedReader](t, body(source)), formattest.InMemory("a\n\nb\n"))
		if got.Err == nil || !strings.Contains(got.Err.Error(), want) {
			t.Errorf("%s gave %v", source, got.Err)
		}
	}
}

func TestARecordThatHasNoPartOfItsOwnHasNoExcerpt(t *testing.T) {
	reader := formattest.Service[ScriptedReader](t, body(`
		var schema = {type: 'record', name: 'r', fields: [{name: 'n', type: 'int'}]}, all
		function begin(input) { all = input.readText().split(',') }
		function read() { return all.length ? {n: all.shift()} : null }`))
	got := formattest.ReadAll(t, reader, "1,2")
	if _, err := reader.Excerpt(t.Context(), formattest.InMemory("1,2"), got[0]); err == nil || formattest.Show(got...) != `{"n":1} {"n":2}` {
		t.Errorf("got %s, and %v", formattest.Show(got...), err)
	}
}

func TestAWriterHasAHeaderAFooterAndAType(t *testing.T) {
	service := formattest.Service[ScriptedRecordSetWriter](t, body(`
		var mimeType = 'text/x-own', count = 0
		function begin(output) { output.write(output.getFieldNames().join('|') + '\n') }
		function write(record, output) { count++; output.write(Object.values(record).join('|') + '\n') }
		function end(output) { output.write(count + ' rows') }`))
	var content strings.Builder
	flat := formattest.Data{Flat: true}
	w, err := service.NewWriter(t.Context(), record.Output{To: &content, Schema: func() (*record.Schema, error) { return flat.SampleSchema(), nil }})
	if err != nil || w.Write(flat.Sample(1, "a")) != nil {
		t.Fatal(err)
	}
	if attributes, err := w.Close(); err != nil || attributes[0].Value != "text/x-own" || content.String() != "id|note\n1|a\n1 rows" {
		t.Errorf("got %q, %v, %v", content.String(), attributes, err)
	}
}

func TestAScriptWithoutItsFunctionIsRefused(t *testing.T) {
	for want, service := range map[string]sdk.Component{"read": sdk.Service[ScriptedReader](), "write": sdk.Service[ScriptedRecordSetWriter]()} {
		if _, err := sdktest.Check(service, body(`var reader = 1`)); err == nil || !strings.Contains(err.Error(), "defines no function "+want) {
			t.Errorf("got %v", err)
		}
	}
}
