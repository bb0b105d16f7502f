package elasticsearch

import (
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// lines makes documents of marks such as a1, whose letter is the id.
func lines(marks string) (text string) {
	for mark := range strings.FieldsSeq(marks) {
		text += `{"id":"` + mark[:1] + `","v":"` + mark + `"}` + "\n"
	}
	return text
}

var byID = sdktest.Props{"Input Content Format": "NDJSON", "Identifier Field": "id"}

func TestWhatIsSentAgainOvertakesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		op, marks     string
		replies, want []string
	}{
		"only what was turned away": {"index", "a1 b1 c1", []string{"items 201 429 503"}, []string{"a1 b1 c1", "b1 c1"}},
		"not what was replaced":     {"index", "a1 a2 b1", []string{"items 429 201 201"}, []string{"a1 a2 b1"}},
		"both, in order":            {"index", "a1 a2", []string{"items 429 429"}, []string{"a1 a2", "a1 a2"}},
		"an update waits its turn":  {"upsert", "a1 a2 b1 a3", []string{"items 429 201"}, []string{"a1 b1", "a1", "a2", "a3"}},
		"a busy node gets halves":   {"index", "a1 a2", []string{"429 {}", "429 {}"}, []string{"a1 a2", "a1", "a1", "a2"}},
		"too large":                 {"index", "a1 b1 c1 d1", []string{"413 "}, []string{"a1 b1 c1 d1", "a1 b1", "c1 d1"}},
		"a gateway's fault":         {"index", "a1 b1", []string{"502 <html>"}, []string{"a1 b1", "a1 b1"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, c.replies...)
			s.start(putJSON, byID, sdktest.Props{"Index Operation": c.op}).Put(lines(c.marks)).Run().Want("successful", lines(c.marks)).Want("errors")
			wantEqual(t, s.marks(), c.want...)
		})
	}
}

func TestAFlowFileThatComesAgainUndoesNoLaterOne(t *testing.T) {
	s := newScript(t, "items 201 429 201")
	r := sdktest.Start(t, putJSON, client(s.URL, sdktest.Props{"Retry Timeout": 0}), sdktest.Props{"Index": "i"}, byID)
	r.Put(lines("a1 b1")).Put(lines("a2")).Run().Want("original", lines("a1 b1"), lines("a2"))
	wantEqual(t, strings.Fields(strings.Join(s.marks(), " ")), "a1", "b1", "a2", "a1", "b1", "a2")

	s = newScript(t, "items 429 201")
	r = sdktest.Start(t, putJSON, client(s.URL, sdktest.Props{"Retry Timeout": 0}), sdktest.Props{"Index": "i"})
	r.Put(lines("a1")).Put(lines("b1")).Run()
	wantEqual(t, s.marks(), "a1 b1", "a1") // without an id, b1 would be stored twice
}

func TestAFaultOfTheSettingsFailsNoData(t *testing.T) {
	for reply, want := range map[string]string{
		`401 {"error":{"type":"security_exception","reason":"unable to authenticate"}}`:            "unable to authenticate",
		`400 {"error":{"type":"illegal_argument_exception","reason":"unknown parameter [_type]"}}`: "[_type]",
		`301 moved`:           "status 301",
		`200 <html>hi</html>`: "not a search engine's",
		`items 201`:           "tells of 1",
		`items 403 403`:       `write to the index "i"`,
	} {
		result, err := newScript(t, reply).start(putJSON, sdktest.GiveUp(time.Minute)).Put("{}").Put("{}").Try()
		result.WantNothing()
		wantIn(t, err, want)
	}
}

func TestAttributesStayText(t *testing.T) {
	const hostile = "x\"}}\n{\"delete\":{\"_id\":\"1"
	s := newScript(t)
	r := s.start(putJSON, sdktest.Props{
		"Index": "${v}", "Identifier Attribute": "v", "BULK:routing": "${v}", "pipeline": "${v}", "HEADER:X-Note": "${note}",
		"Index Operation": "update", "Script": `{"id":"s","params":{"p":"${v}"}}`,
	})
	result := r.Put("{}", "v", hostile).Put("{}", "v", "a", "note", "a\r\nAuthorization: b").Put("{}", "v", "a&refresh=true").Run()
	wantIn(t, result.One("failure").Attributes[putError], "line break")
	const quoted = `"x\"}}\n{\"delete\":{\"_id\":\"1"`
	wantEqual(t, s.seen()[:1], `POST /_bulk?pipeline=x%22%7D%7D%0A%7B%22delete%22%3A%7B%22_id%22%3A%221 {"update":{"_index":`+quoted+`,"_id":`+quoted+`,"routing":`+quoted+"}}\n"+
		`{"script":{"id":"s","params":{"p":`+quoted+`}}}`)
	wantIn(t, s.seen()[1], "?pipeline=a%26refresh%3Dtrue ")
}

func TestTheLinesOfJSON(t *testing.T) {
	const at, pretty = `{"index":{"_index":"i"}}` + "\n", "\ufeff{\r\n \"a\": null, \"b\": {\"c\": \"\"}, \"d\": [null, {\"e\": []}],\r\n \"n\": [9007199254740993, 1.10, 1E400, -0.0]}"
	for _, c := range []struct {
		props         sdktest.Props
		content, want string
	}{
		{nil, pretty, at + `{"d":[null,{}],"n":[9007199254740993,1.10,1E400,-0.0]}`},
		{sdktest.Props{"Character Set": "ISO-8859-1"}, "{\"a\":\"\xe9\"}", at + `{"a":"é"}`},
		{sdktest.Props{"Input Content Format": "NDJSON"}, "\ufeff{\"a\":null}\r\n\r\n{}\r{}", at + "{\"a\":null}\n" + at + "{}\n" + at + "{}"},
		{sdktest.Props{"Input Content Format": "JSON Array", "Suppress Nulls": "always-suppress"}, `[{"a":null}] [] [{"b":1}]`, at + "{}\n" + at + `{"b":1}`},
		{sdktest.Props{"Index Operation": "delete", "Identifier Attribute": "id"}, "", `{"delete":{"_index":"i","_id":"7"}}`},
		{
			sdktest.Props{"Index Operation": "Upsert", "Identifier Attribute": "id", "Script": `{"id":"s"}`, "Scripted Upsert": true, "Dynamic Templates": `{"a":"t"}`},
			`{"a":1}`, `{"update":{"_index":"i","_id":"7","dynamic_templates":{"a":"t"}}}` + "\n" + `{"script":{"id":"s"},"scripted_upsert":true,"upsert":{"a":1}}`,
		},
		{
			sdktest.Props{
				"Input Content Format": "NDJSON", "Field Path Mode": "Nested Field Path", "Identifier Field": `m/a\/b`, "Retain Identifier Field": false,
				"Index Field": "m/to", "Retain Index Field": false, "Timestamp Field": "t",
			},
			`{"m":{"a/b":12,"to":"j"},"t":5}`, `{"index":{"_index":"j","_id":"12"}}` + "\n" + `{"t":5,"@timestamp":5}`,
		},
	} {
		s := newScript(t)
		s.start(putJSON, c.props, sdktest.Props{"Output Bulk Request": true}).Put(c.content, "id", "7").Run().Want("bulk_request", c.want+"\n")
		wantEqual(t, s.seen(), "POST /_bulk "+c.want)
	}
}

func TestBrokenJSON(t *testing.T) {
	s := newScript(t)
	s.start(putJSON).Put(`{"a":`).Put(`[{}]`).Put(`{} {}`).Put(``).Run().Want("failure", `{"a":`, `[{}]`, `{} {}`, ``)
	r := s.start(putJSON, sdktest.Props{"Input Content Format": "JSON Array", "Max Batch Size": "1 B"})
	r.Put(`[{}, {}`).Put(`{}`).Run().Want("failure", `[{}, {}`, `{}`)
	wantEqual(t, s.seen())

	r.Put("[{},\n 5, {\"a\": 1}]").Run().Want("errors", "[5]").Want("successful", "[{},\n{\"a\":1}]")
}

func TestRefusedLinesKeepTheirReasonsAndOrigins(t *testing.T) {
	s := newScript(t, "items 201 400 201 201")
	r := s.start(putJSON, byID, sdktest.Props{"Output Error Responses": true, "Log Error Responses": true})
	origins := []record.Origin{{Offset: 1}, {Offset: 2}, tombstone("z"), {Offset: 4}, {Offset: 5}}
	result := r.PutFile(sdktest.File{Content: lines("a1 b1") + "oops\n" + lines("c1"), Origins: origins}).Run()
	refused, stored := result.Want("errors", lines("b1")+"oops").One("errors"), result.Want("successful", strings.TrimSpace(lines("a1 c1"))).One("successful")
	if len(refused.Origins) != 2 || refused.Origins[1].Offset != 4 || len(stored.Origins) != 3 || !stored.Origins[1].Delete {
		t.Errorf("the origins are %v and %v", refused.Origins, stored.Origins)
	}
	wantIn(t, refused.Attributes[bulkError], `[{"status":400,"error":{"type":"error_400","reason":"no"}},{"status":400,"error":{"type":"unusable_document"`)
	wantIn(t, result.One("error_responses").Content, `"type": "error_400"`)
	wantIn(t, r.Log(), "error_400")
	wantIn(t, s.seen(), `{"delete":{"_index":"i","_id":"z"}}`)
}

func TestWhereARefusedDocumentGoes(t *testing.T) {
	run := func(c sdk.Component, props ...sdktest.Setting) *sdktest.Result {
		return newScript(t, "items 400").start(c, props...).Put("{}").Run()
	}
	run(putJSON, sdktest.Props{"Refused Documents": "failure"}).Want("failure", "{}").Want("errors").Want("successful")
	run(putJSON, sdktest.Props{"Output Error Documents": false}).Want("original", "{}").Want("errors").Want("successful")
	run(putRecords, jsonReader()).Want("original", "{}").Want("errors", "{}")
	run(putRecords, jsonReader(), sdktest.Props{"Refused Documents": "failure", "Failure Scope": "flowfile"}).Want("original").Want("failure", "{}")
}

func TestTheLinesOfRecords(t *testing.T) {
	s := newScript(t)
	r := s.start(putRecords, jsonReader(sdktest.Props{"Date Format": "yyyy-MM-dd"}), sdktest.Props{
		"ID Record Path": "/k/id", "Index Operation Record Path": "/op", "Index Record Path": "/to", "Script Record Path": "/script",
		"Timestamp Record Path": "/day", "Retain Record Timestamp": true, "Timestamp Value": "15", "Date Format": "yyyyMMdd", "BULK:routing": "/r",
	})
	result := r.PutFile(sdktest.File{
		Content: `{"k":{"id":1,"x":2},"to":"j","day":"2024-03-01","r":"p"} {"k":{"id":"b"},"op":"update","script":"{\"id\":\"s\"}"} {"op":"merge"} {"n":1.10}`,
		Origins: []record.Origin{{}, {}, {}, {}, tombstone(`{"k":{"id":3},"to":"j","r":"p"}`), tombstone("4"), tombstone(`{"k":{"id":3},"to":"j"}`)},
	}).Run()
	wantEqual(t, s.seen(), "POST /_bulk "+`{"index":{"_index":"j","_id":"1","routing":"p"}}
{"k":{"x":2},"day":20240301,"@timestamp":20240301}
{"update":{"_index":"i","_id":"b"}}
{"script":{"id":"s"}}
{"index":{"_index":"i"}}
{"n":1.10,"@timestamp":15}
{"delete":{"_index":"j","_id":"3","routing":"p"}}`)
	for _, reason := range []string{`"merge" is none of`, "their own index", "their own routing"} {
		wantIn(t, result.Files("failure"), reason)
	}
}

func TestAWriterGroupsTheResults(t *testing.T) {
	s := newScript(t, "items 201 400 409 400", "items 201")
	writer := sdktest.Service(sdk.Service[records.JsonRecordSetWriter]())
	r := s.start(putRecords, jsonReader(), sdktest.Props{"Result Record Writer": writer, "Group Results by Bulk Error Type": true, "Batch Size": 4})
	result := r.Put(`{"n":1} {"n":2} {"n":3} {"n":4} {"n":5}`).Run()
	result.Want("successful", `[{"n":1}]`, `[{"n":5}]`).Want("errors", `[{"n":2},{"n":4}]`, `[{"n":3}]`)
	wantIn(t, result.Files("errors")[1].Attributes[bulkError], "error_409")
	if got := result.One("original").Attributes; got[errorCount] != "3" || got[successCount] != "2" {
		t.Errorf("the attributes are %v", got)
	}
}

func TestSmallFlowFilesOfRecordsShareARequest(t *testing.T) {
	s := newScript(t, "items 201 400 201")
	r := s.start(putRecords, jsonReader(), sdktest.Props{"Batch Size": 3, "pipeline": "${pipeline}"})
	r.Put(lines("a1")).Put(lines("b1 c1")).Put(lines("d1")).Put(lines("e1 f1 g1 h1")).Put(lines("i1")).Put(lines("j1"), "pipeline", "p")
	result := r.Run()
	wantEqual(t, s.marks(), "a1 b1 c1", "d1", "e1 f1 g1", "h1 i1", "j1")
	wantIn(t, s.seen()[4], "pipeline=p")
	wantIn(t, result.One("errors").Content, "b1")
	var counts []string
	for _, f := range result.Files("original") {
		counts = append(counts, f.Attributes[successCount]+"/"+f.Attributes[errorCount])
	}
	wantEqual(t, counts, "1/0", "1/1", "1/0", "4/0", "1/0", "1/0")
}
