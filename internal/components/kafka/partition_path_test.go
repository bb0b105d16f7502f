package kafka

import (
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func byPath(path string) props {
	return props{
		"Partitioner Class": nifiPartitioners + "RecordPathPartitioner", "Partition": path,
		"Record Reader": jsonReader, "Record Writer": jsonWriter,
	}
}

func TestARecordPathChoosesThePartitionAsInNiFi(t *testing.T) {
	b := newBed(t, 5)
	r := b.publisher(byPath("/${field}[*]"))
	// Java's hashCode is -1268878963, 7, 1231, 1 for the long, 96354 + 3, and 0.
	r.Put(`{"a":["foobar"]} {"a":[7]} {"a":[true]} {"a":[4294967296]} {"a":["abc",3]} {"a":[null]}`, "field", "a")
	r.PutFile(sdktest.File{Attributes: map[string]string{"field": "a"}, Origins: []record.Origin{{Key: []byte("7"), Delete: true}}})
	failed := r.Put(`{"a":[1]}`, "field", "[").Run().One("failure")

	wantList(t, partitions(b.read()),
		`0:{"a":[null]}`, `1:{"a":[true]}`, `1:{"a":[4294967296]}`, `2:{"a":[7]}`, `2:{"a":["abc",3]}`, `3:{"a":["foobar"]}`)
	wantText(t, failed.Reason, "not a RecordPath")
	if skipped := r.Counter(sdk.CountTombstonesSkipped); skipped != 1 {
		t.Errorf("%d tombstones were skipped, want 1", skipped)
	}
}

func TestAPartitionThatIsNoRecordPathIsRefused(t *testing.T) {
	_, err := sdktest.Check(sdk.Sink[PublishKafka](), offline.publishing(byPath("id")))
	wantText(t, err, `"Partition" is not a RecordPath`)
}
