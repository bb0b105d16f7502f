package mongodb

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestTheFormsOfAResult(t *testing.T) {
	b := newBed(t)
	b.insert(`{_id: ObjectId("` + anID + `"), at: ISODate("2024-03-01T12:00:00.123Z"), d: NumberDecimal("1.10"), l: [9007199254740993, 2.0], s: "é<"}`)
	for want, props := range map[string]sdktest.Props{
		`{"_id": {"$oid": "` + anID + `"}, "at": {"$date": "2024-03-01T12:00:00.123Z"}, "d": {"$numberDecimal": "1.10"}, "l": [9007199254740993, 2.0], "s": "é<"}`: {},
		`{"_id":"` + anID + `","at":"2024-03-01T12:00:00Z","d":1.10,"l":[9007199254740993,2.0],"s":"é<"}`:                                                          {"JSON Type": "Standard", "Pretty Print Results JSON": false},
		"{\n  \"at\" : \"00.123\"\n}": {"JSON Type": "Standard", "Projection": "{at: 1, _id: 0}", "Date Format": "ss.SSS"},
		"[{\n  \"s\": \"\xe9<\"\n}]":  {"Results Per FlowFile": 5, "Projection": "{s: 1, _id: 0}", "Character Set": "ISO-8859-1"},
		"":                            {"Query": "{s: 'none'}", "Send Empty Result": true},
	} {
		got := b.start(getMongo, props).Run().Want("success", want).One("success").Attributes
		if got["mongo.database.name"] != b.db.Name() || got["mongo.collection.name"] != "c" || got["mime.type"] != "application/json" {
			t.Errorf("the attributes are %v", got)
		}
	}
}

func numbered(count int) (texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprintf(`{"_id": %d}`, i))
	}
	return texts
}

func TestALargeResultComesWholeInEachRun(t *testing.T) {
	b := newBed(t)
	all := numbered(2*filesPerPoll + 1)
	b.insert(all...)
	r := b.start(getMongo, sdktest.Props{"Batch Size": 300}, sdktest.Limit(100))
	r.Run().Want("success", all...)
	r.Run().Want("success", all...)

	r = b.start(getMongo, sdktest.Props{"Sort": "{_id: -1}", "Limit": 3, "Results Per FlowFile": 2, "JSON Type": "Standard", "Pretty Print Results JSON": false})
	r.Run().Want("success", `[{"_id":2000}, {"_id":1999}]`, `[{"_id":1998}]`)
}

func TestALostCursorStartsTheQueryAgain(t *testing.T) {
	b := newBed(t)
	b.insert(numbered(5)...)
	b.failNext(`{times: 1}`, `failCommands: ["getMore"], errorCode: 43`)
	r := b.start(getMongo, sdktest.Props{"Batch Size": 2})
	r.Run().Want("success", numbered(5)...)
	wantIn(t, r.Log(), "after 2 documents")
}

func TestAnInputGivesTheQuery(t *testing.T) {
	b := newBed(t)
	b.insert(numbered(3)...)
	r := b.start(getMongo, sdktest.Props{"Query Output Attribute": "query"})
	result := r.Put(`{_id: {$gt: 0}}`, "kept", "yes").Put(`{_id: {$nonsense: 0}}`).Put(``).Run()
	result.Want("success", `{"_id": 1}`, `{"_id": 2}`).Want("original", `{_id: {$gt: 0}}`).Want("failure", `{_id: {$nonsense: 0}}`, ``)
	if got := result.Files("success")[1].Attributes; got["kept"] != "yes" || got["query"] != `{"_id": {"$gt": 0}}` {
		t.Errorf("the attributes are %v", got)
	}
}

func TestAnAttributeAddsNothingToAQuery(t *testing.T) {
	b := newBed(t)
	b.insert(`{_id: 1, name: 'a"b'}`, `{_id: 2, name: "$name"}`)
	for i, c := range []struct{ query, value, want string }{
		{`{"name": "${v}"}`, `a"b`, "1"},
		{`{"name": "${v:escapeJson()}"}`, `a"b`, "1"},
		{`{name: '${v}'}`, `$name`, "2"},
		{`{"name": "${v}"}`, `", "name": {"$ne": ""}, "$comment": "`, ""},
		{`{name: /^${v}/}`, `.`, ""},
		{`{name: /^${v}/}`, `$n`, "2"},
		{`{_id: ${v}}`, `2`, "2"},
		{`{_id: {$in: [${v}]}}`, `1, 2`, "12"},
		{`{$expr: {$eq: ["$name", {$literal: "${v}"}]}}`, `$name`, "2"},
		{`{_id: ${v}}`, `0, $comment: 1`, "not one value"},
		{`{"${v}": "true"}`, `$where`, "cannot make the operator"},
		{`{$where: "this.name == '${v}'"}`, `' || '1`, "script"},
		{`{$expr: {$eq: ["$name", "${v}"]}}`, `$name`, "take for a field"},
		{`${v}`, ``, "is empty"},
	} {
		result := b.start(getMongo, sdktest.Props{"Query": c.query, "Projection": "{_id: 1}"}).Put("", "v", c.value).Run()
		if _, err := strconv.Atoi("0" + c.want); err != nil {
			wantIn(t, result.Want("success").One("failure").Reason, c.want)
			continue
		}
		var want []string
		for _, id := range c.want {
			want = append(want, `{"_id": `+string(id)+`}`)
		}
		if result.Want("success", want...).Want("failure"); t.Failed() {
			t.Fatalf("case %d", i)
		}
	}
}
