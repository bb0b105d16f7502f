package mongodb

import (
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

const anID = "5f1d7f3e8b3e4a2b1c0d9e8f"

func tombstone(key string) record.Origin {
	return record.Origin{Stream: "t", Key: []byte(key), Delete: true}
}

func TestInsertsFailAlone(t *testing.T) {
	b := newBed(t)
	b.insert(`{_id: 2, v: "old"}`, `{_id: 3, v: "same"}`)
	r := b.start(putMongo, sdktest.Props{"Mongo Collection Name": "${to:replaceNull('c')}"})
	r.Put("\ufeff{_id: 1, n: 12345678901234567.89}\r\n").Put(`{_id: 2}`).Put(`{v: "same", _id: 3}`).Put(`{_id: [4]}`).Put(`{_id: 5}`, "to", "a$b")
	r.Put(`{_id: 6}`, "to", "other").Put(`{_id: 7}`)
	failed := r.Run().Want("failure", `{_id: 2}`, `{_id: [4]}`, `{_id: 5}`).Files("failure")
	wantIn(t, failed[0].Reason, "E11000")
	wantIn(t, failed[2].Reason, "cannot name a collection")
	b.want(`{"_id":2,"v":"old"}`, `{"_id":3,"v":"same"}`, `{"_id":1,"n":{"$numberDecimal":"12345678901234567.89"}}`, `{"_id":7}`)

	b.start(putMongo, sdktest.Props{"Repeated Inserts": "fail"}).Put(`{_id: 7}`).Run().Want("failure", `{_id: 7}`)
}

func TestTheLimitOf16MB(t *testing.T) {
	b := newBed(t)
	ofSize := func(fields string, overhead, size int) string {
		return `{` + fields + `s: "` + strings.Repeat("x", size-overhead) + `"}`
	}
	r := b.start(putMongo).Put(ofSize("_id: 1, ", 22, maxDocument)).Put(ofSize("_id: 2, ", 22, maxDocument+1))
	result := r.Put(ofSize("", 13, maxDocument)).Put(`{_id: 3}`).Run() // the _id that it gets makes it too large
	if failed := result.Files("failure"); len(failed) != 2 || len(result.Files("success")) != 2 {
		t.Fatalf("%d failed", len(failed))
	}
	wantIn(t, result.Files("failure")[0].Reason, "16 MB")
	wantIn(t, result.Files("failure")[1].Reason, "large")
}

func TestUpdatesByKey(t *testing.T) {
	b := newBed(t)
	b.insert(`{_id: ObjectId("`+anID+`"), v: 0}`, `{_id: 1, v: 0}`, `{_id: 9}`)
	r := b.start(putMongo, sdktest.Props{"Mode": "update", "Update Query Key": "_id", "Upsert": true})
	r.Put(`{_id: "` + anID + `", v: 1}`).Put(`{_id: "new", v: 2}`).Put(`{v: 3}`).Put(`{$set: {v: 4}, _id: 1}`)
	result := r.PutFile(sdktest.File{Origins: []record.Origin{tombstone("9")}}).Run().Want("failure", `{v: 3}`, `{$set: {v: 4}, _id: 1}`)
	b.want(`{"_id":{"$oid":"`+anID+`"},"v":1}`, `{"_id":1,"v":0}`, `{"_id":"new","v":2}`)
	changed, added := result.Files("success")[0].Attributes, result.Files("success")[1].Attributes
	if changed["mongo.put.update.match.count"]+changed["mongo.put.update.modify.count"] != "11" ||
		added["mongo.put.update.match.count"] != "0" || added["mongo.put.upsert.id"] != "new" {
		t.Errorf("the attributes are %v and %v", changed, added)
	}
}

func TestDataAddsNoOperatorToAnUpdate(t *testing.T) {
	b := newBed(t)
	b.insert(`{_id: 1, k: {a: "x"}}`, `{_id: 2, k: {a: "x"}}`, `{_id: 3, k: {a: "it's \"y\""}}`)
	operators := sdktest.Props{"Mode": "update", "Update Mode": "operators", "Update Method": "flowfile-attribute"}
	r := b.start(putMongo, operators, sdktest.Props{"Update Query Key": "k.a"})
	r.Put(`{"k.a": {$ne: null}, $set: {hit: 1}}`, updateModeAttribute, "many").Put(`{"k.a": /./, $set: {hit: 1}}`, updateModeAttribute, "many")
	r.Put(`{"k.a": "x", $inc: {n: 1}}`, updateModeAttribute, "MANY").Put(`{"k.a": "x", $inc: {n: 1}}`, updateModeAttribute, "one")
	wantIn(t, r.Put(`{"k.a": "x", $inc: {n: 1}}`).Run().One("failure").Reason, "one or many")

	r = b.start(putMongo, operators, sdktest.Props{"Update Query": `{'k.a': '${a}'}`})
	r.Put(`{$set: {hit: 1}}`, "a", `', 'k.a': {$ne: ''}, x: '`, updateModeAttribute, "many")
	r.Put(`{$set: {n: 9}}`, "a", `it's "y"`, updateModeAttribute, "many").Run().Want("failure")
	b.want(`{"_id":1,"k":{"a":"x"},"n":2}`, `{"_id":2,"k":{"a":"x"},"n":1}`, `{"_id":3,"k":{"a":"it's \"y\""},"n":9}`)
}

func TestRecordsFailAloneWithTheirOrigins(t *testing.T) {
	const content = `{"_id":1} {"_id":1,"v":2} {"_id":3,"n":0.12345678901234567890123456789012345678} {"_id":4} {"_id":5}`
	origins := []record.Origin{{Offset: 1}, {Offset: 2}, {Offset: 3}, {Offset: 4}, {Offset: 5}}
	for _, ordered := range []string{"True", "False"} {
		b := newBed(t)
		r := b.start(putRecords, jsonReader(), sdktest.Props{"Ordered": ordered, "Batch Size": 3})
		failed := r.PutFile(sdktest.File{Content: content, Origins: origins}).Run().Want("success", content).Files("failure")
		if len(failed) != 2 || failed[0].Origins[0].Offset != 3 || failed[1].Origins[0].Offset != 2 {
			t.Fatalf("failed: %v", failed)
		}
		wantIn(t, failed[0].Reason, "34 digits")
		wantIn(t, failed[1].Reason, "E11000")
		b.want(`{"_id":1}`, `{"_id":4}`, `{"_id":5}`)
	}
}

func TestAsInNiFiOnlyAnOrderedWriteStopsAtItsFirstRefusal(t *testing.T) {
	const content = `{"_id":1} {"_id":1,"v":2} {"_id":3}`
	for ordered, want := range map[string][]string{"True": {`{"_id":1}`}, "False": {`{"_id":1}`, `{"_id":3}`}} {
		b := newBed(t)
		b.start(putRecords, jsonReader(), sdktest.Props{"Ordered": ordered, "Failure Scope": "flowfile"}).Put(content).Run().Want("failure", content)
		b.want(want...)
	}
}

func TestUpsertsAndTombstonesKeepTheirOrder(t *testing.T) {
	b := newBed(t)
	r := b.start(putRecords, jsonReader(), sdktest.Props{"Update Key Fields": "k.id"})
	result := r.PutFile(sdktest.File{
		Content: `{"k":{"id":1},"v":"a","old":1} {"k":{"id":1},"v":"c"} {"k":{"id":2}} {"v":"keyless"} {"k":{"id":"x"}} {"k":{"id":1},"w":1}`,
		Origins: []record.Origin{{}, tombstone("1"), {}, {}, tombstone(`{"k":{"id":2}}`), {}, {}, tombstone(`"x"`), tombstone(`{"k":{"id":{"$ne":0}}}`), tombstone("\x00\x01"), {}},
	}).Run()
	wantIn(t, result.Files("failure"), `"k.id" has no value`)
	wantIn(t, result.Files("failure"), "binary")
	b.want(`{"k":{"id":1},"v":"c","w":1}`)

	r = b.start(putRecords, jsonReader())
	if r.PutFile(sdktest.File{Origins: []record.Origin{tombstone("1")}}).Run().Want("failure"); r.Counter(sdk.CountTombstonesSkipped) != 1 {
		t.Error("a tombstone without key fields was not counted")
	}
}

func TestRecordsKeepTheirTypes(t *testing.T) {
	b := newBed(t)
	schema := sdktest.Props{"Schema Access Strategy": "schema-text-property", "Schema Text": `{"type":"record","name":"r","fields":[
		{"name":"_id","type":["null","string"]}, {"name":"i","type":"int"}, {"name":"l","type":{"type":"array","items":"long"}}, {"name":"f","type":"float"},
		{"name":"d","type":{"type":"bytes","logicalType":"decimal","precision":19,"scale":2}},
		{"name":"day","type":{"type":"int","logicalType":"date"}}, {"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}}]}`}
	const content = `{"i":1,"l":[2],"f":0.1,"d":12345678901234567.80,"day":"1969-12-31","at":"2024-03-01T08:00:00.001999+08:00"}`
	wantIn(t, b.start(putRecords, jsonReader(schema)).Put(content).Run().One("failure").Reason, "Finer Times")
	b.start(putRecords, jsonReader(schema), sdktest.Props{"Finer Times": "truncate"}).Put(content).Run().Want("failure")
	wantIn(t, b.stored(true), `[{"i":{"$numberInt":"1"},"l":[{"$numberLong":"2"}],"f":{"$numberDouble":"0.1"},"d":{"$numberDecimal":"12345678901234567.80"},`+
		`"day":{"$date":{"$numberLong":"-86400000"}},"at":{"$date":{"$numberLong":"1709251200001"}}}]`)
}

func TestValidationIsBypassedOnlyIfAsked(t *testing.T) {
	b := newBed(t)
	b.command(`{create: "c", validator: {v: {$gt: 0}}}`)
	wantIn(t, b.start(putRecords, jsonReader()).Put(`{"v":1} {"v":0}`).Run().One("failure").Reason, "failed validation")
	b.start(putRecords, jsonReader(), sdktest.Props{"Bypass Validation": "True"}).Put(`{"v":-1}`).Run().Want("failure")
	b.want(`{"v":1}`, `{"v":-1}`)
}

func TestAWriteThatMayHaveHappenedIsRepeatedAndNotFailed(t *testing.T) {
	for _, fault := range []string{
		`writeConcernError: {code: 64, errmsg: "waiting for replication timed out"}`, `errorCode: 10107`, `closeConnection: true`,
	} {
		b := newBed(t)
		b.failNext(`{times: 1}`, `failCommands: ["insert"], `+fault)
		r := b.start(putMongo, sdktest.Props{"Write Concern": "MAJORITY"})
		r.Put(`{_id: 1}`).Put(`{_id: 2}`).Run().Want("success", `{_id: 1}`, `{_id: 2}`)
		wantIn(t, r.Log(), "write to mongodb://")
		b.want(`{"_id":1}`, `{"_id":2}`)
	}
}

func TestAFaultOfTheSettingsFailsNoData(t *testing.T) {
	for want, prepare := range map[string]func(*bed) sdktest.Props{
		"write concern was not met": func(b *bed) sdktest.Props {
			b.failNext(`"alwaysOn"`, `failCommands: ["insert"], writeConcernError: {code: 100, errmsg: "Not enough data-bearing nodes"}`)
			return nil
		},
		"Unauthorized": func(b *bed) sdktest.Props {
			b.failNext(`"alwaysOn"`, `failCommands: ["insert"], errorCode: 13`)
			return nil
		},
		"not replicated": func(*bed) sdktest.Props { return sdktest.Props{"Write Concern": "W2"} },
		"is a view": func(b *bed) sdktest.Props {
			b.command(`{create: "c", viewOn: "other"}`)
			return nil
		},
	} {
		t.Run(want, func(t *testing.T) {
			b := newBed(t)
			r := b.start(putMongo, prepare(b), sdktest.GiveUp(time.Minute))
			result, err := r.Put(`{v: 1}`).Try()
			result.WantNothing()
			wantIn(t, err, want)
		})
	}
}

func TestAnAttributeThatNamesAnUnfitCollectionFailsOnlyItsFlowFile(t *testing.T) {
	b := newBed(t)
	b.command(`{create: "view", viewOn: "c"}`)
	to := sdktest.Props{"Mongo Collection Name": "${to}"}
	for _, r := range []*sdktest.Runner{
		b.start(putMongo, to), b.start(putRecords, jsonReader(), to),
		b.start(putMongo, to, sdktest.Props{"Mode": "update", "Update Query Key": "_id", "Upsert": true}),
	} {
		r.Put(`{"_id":1}`, "to", "view").Put(`{"_id":2}`, "to", "system.x").Put(`{"_id":3}`, "to", "c")
		wantIn(t, r.Run().Want("failure", `{"_id":1}`, `{"_id":2}`).Files("failure")[0].Reason, "is a view")
	}
	b.want(`{"_id":3}`)
}
