package jolt

import (
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

func TestARecordOutlivesTheWorkOnLaterOnes(t *testing.T) {
	spec, err := Compile("remove", `{"x": "", "in": {"x": ""}, "list": {"*": {"x": ""}}}`)
	if err != nil {
		t.Fatal(err)
	}
	var made []record.Record
	readers, shapes := json.NewReaders(json.ReadOptions{MaxRecordBytes: 1000, MaxStringBytes: 1000}), shape.NewCache()
	reader := readers.Open(record.Input{Data: []byte(`{"x":0,"a":1,"in":{"x":0,"b":2},"list":[{"x":0,"c":3}]} {"x":0,"d":4,"in":{"e":5}}`)}, nil)
	for r, err := reader.Next(); err == nil; r, err = reader.Next() {
		if made, err = spec.ApplyToRecord(made, r, shapes); err != nil {
			t.Fatal(err)
		}
	}
	var got []byte
	for i := range made {
		got, _ = new(convert.JSONStyle).AppendRecord(got, &made[i])
	}
	if want := `{"a":1,"in":{"b":2},"list":[{"c":3}]}{"d":4,"in":{"e":5}}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}
