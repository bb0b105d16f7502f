package mongodb

import (
	"fmt"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// watched is a bed whose server keeps a list of the commands that it gets.
func watched(t *testing.T) *bed {
	b := newBed(t)
	b.command(`{profile: 2}`)
	return b
}

func (b *bed) wantInserts(want int64) {
	b.t.Helper()
	got, err := b.db.Collection("system.profile").CountDocuments(b.t.Context(), bson.D{{Key: "op", Value: "insert"}})
	if b.must(err); got != want {
		b.t.Errorf("%d insert commands, want %d", got, want)
	}
}

func TestSmallFlowFilesShareARequest(t *testing.T) {
	b := watched(t)
	r := b.start(putRecords, jsonReader(), sdktest.Props{"Batch Size": 10, "Mongo Collection Name": "${to:replaceNull('c')}"})
	var stored []string
	for i := range 20 {
		stored = append(stored, fmt.Sprintf(`{"_id":%d}`, i))
		r.Put(stored[i])
	}
	const mixed = `{"_id":0,"v":1} {"_id":20}`
	r.Put(mixed).Put("{broken").Put(`{"_id":21}`, "to", "other")
	r.Run().Want("success", append(stored[:20:20], mixed, `{"_id":21}`)...).Want("failure", `{"_id":0,"v":1}`, "{broken")
	b.want(append(stored, `{"_id":20}`)...)
	b.wantInserts(4)
}

func TestAFlowFileThatFailsWholeTakesNoNeighbourWithIt(t *testing.T) {
	b := newBed(t)
	const refused, unreadable = `{"_id":2} {"_id":1,"v":1} {"_id":3}`, `{"_id":4} {broken`
	r := b.start(putRecords, jsonReader(), sdktest.Props{"Ordered": "True", "Failure Scope": "flowfile"})
	r.Put(`{"_id":1}`).Put(refused).Put(unreadable).Put(`{"_id":5}`).Run().Want("success", `{"_id":1}`, `{"_id":5}`).Want("failure", refused, unreadable)
	b.want(`{"_id":1}`, `{"_id":2}`, `{"_id":5}`)
}

func TestASharedRequestIsRepeatedWithoutRepeatingItsFailures(t *testing.T) {
	b := newBed(t)
	b.failNext(`{times: 1}`, `failCommands: ["update"], writeConcernError: {code: 64, errmsg: "timed out"}`)
	r := b.start(putRecords, jsonReader(), sdktest.Props{"Update Key Fields": "k", "Batch Size": 3})
	r.Put(`{"k":1,"v":1} {"keyless":1}`).Put(`{"k":1,"v":2}`).Put(`{"k":2} {"k":3} {"k":1,"v":3} {"k":1,"v":4}`).Put(`{"k":1,"w":5}`)
	if got := len(r.Run().Want("failure", `{"keyless":1}`).Files("success")); got != 4 {
		t.Errorf("%d succeeded", got)
	}
	b.want(`{"k":1,"v":4,"w":5}`, `{"k":2}`, `{"k":3}`)
}

func TestUpdatesWithoutCountsShareARequest(t *testing.T) {
	b := newBed(t)
	b.insert(`{_id: 8}`, `{_id: 9}`)
	b.command(`{collMod: "c", validator: {v: {$ne: 0}}}`)
	b.failNext(`{skip: 2}`, `failCommands: ["update"], errorCode: 13`) // one up to the refusal, and one after it
	r := b.start(putMongo, sdktest.Props{"Mode": "update", "Update Query Key": "_id", "Upsert": true, "Report Update Counts": false})
	r.PutFile(sdktest.File{Origins: []record.Origin{tombstone("9")}}).Put(`{_id: 1, v: 1}`).Put(`{_id: 1, v: 2}`).Put(`{_id: 1, v: 0}`)
	r.Put(`{_id: 2, v: 3}`).Put(`{_id: 2, v: 4}`).Run().Want("failure", `{_id: 1, v: 0}`)
	b.want(`{"_id":8}`, `{"_id":1,"v":2}`, `{"_id":2,"v":4}`)
}
