package pack_test

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/pack"
	"github.com/weirflow/weir/sdk/record"
)

func examples() []*flowfile.FlowFile {
	topic := new(flowfile.NewLayer(nil, []flowfile.Attribute{{Name: "topic", Value: "orders"}}))
	offset := func(value string) *flowfile.Layer {
		return new(flowfile.NewLayer(topic, []flowfile.Attribute{{Name: "offset", Value: value}, {Name: "empty"}}))
	}
	data := flowfile.Content{Data: []byte("content")}
	return []*flowfile.FlowFile{
		{Store: 9, ID: 5, Root: 4, Entered: 100, LineageStart: 90, Attributes: offset("1"), Content: data},
		nil,
		{Store: 9, ID: 6, Attributes: offset("2"), Content: data, Origins: []record.Origin{
			{Stream: "orders", Partition: 2, Offset: 40, Key: []byte{}}, {Stream: "orders", Partition: 2, Offset: 41, Delete: true},
		}},
		{
			ID: 1, PenaltyEnd: 7, Content: flowfile.Content{Extent: &flowfile.Extent{File: 3, Offset: 2, Size: 1}},
			Failure: &flowfile.Failure{Step: "sink", Relationship: "failure", Reason: "why", Time: time.Unix(8, 9)},
		},
	}
}

func write(files []*flowfile.FlowFile) []byte {
	var w pack.Writer
	for _, f := range files {
		w.File(f)
	}
	return w.Buf
}

func read(data []byte) (files []*flowfile.FlowFile, err error) {
	r := pack.NewReader(data)
	for r.More() {
		files = append(files, r.File())
	}
	return files, r.End()
}

func TestFlowFilesComeBackAndShareWhatTheyShared(t *testing.T) {
	got, err := read(write(examples()))
	if err != nil || !reflect.DeepEqual(got, examples()) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if got[0].Attributes.Parent() != got[2].Attributes.Parent() || &got[0].Content.Data[0] != &got[2].Content.Data[0] {
		t.Fatal("a shared layer or content was copied")
	}
}

func TestCutFlowFileIsMalformed(t *testing.T) {
	for _, f := range examples() {
		data := write([]*flowfile.FlowFile{f})
		for size := 1; size < len(data); size++ {
			if _, err := read(data[:size]); err == nil {
				t.Fatalf("%d of %d bytes were read as whole", size, len(data))
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(write(examples()))
	f.Add(bytes.Repeat([]byte{0xff}, 20))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, err := read(data)
		if err != nil {
			return
		}
		packed := write(files)
		again, err := read(packed)
		if err != nil || len(again) != len(files) || !bytes.Equal(write(again), packed) {
			t.Fatalf("what was read does not survive being written: %v", err)
		}
	})
}
