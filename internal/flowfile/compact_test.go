package flowfile_test

import (
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/sdk/record"
)

func TestACompactFlowFileIsEqualAndSharesOnlyLargeParts(t *testing.T) {
	fetch, schema := []byte("key|content"), strings.Repeat("x", 1000)
	below := flowfile.NewLayer(nil, []flowfile.Attribute{{Name: "a", Value: "old"}, {Name: "schema", Value: schema}, {Name: "empty"}})
	above := flowfile.NewLayer(&below, []flowfile.Attribute{{Name: "a", Value: unsafe.String(&fetch[0], 3)}})
	f := &flowfile.FlowFile{
		ID: 7, Root: 3, Attributes: &above, Content: flowfile.Content{Data: fetch[4:]},
		Origins: []record.Origin{{Stream: "t", Key: fetch[:3], Offset: 9}, {Key: fetch[:1]}},
	}
	compact := f.Compact()
	if !reflect.DeepEqual(compact.All(), f.All()) || !reflect.DeepEqual(compact.Origins, f.Origins) || compact.ID != 7 {
		t.Fatalf("got %+v", compact)
	}
	clear(fetch)
	a, _ := compact.Lookup("a")
	if kept, _ := compact.Lookup("schema"); a != "key" || string(compact.Content.Data) != "content" ||
		string(compact.Origins[0].Key) != "key" || string(compact.Origins[1].Key) != "k" ||
		unsafe.StringData(kept) != unsafe.StringData(schema) {
		t.Errorf("got %+v, with %v", compact, compact.All())
	}

	bare := &flowfile.FlowFile{Origins: []record.Origin{{Delete: true}}}
	if got := bare.Compact(); !reflect.DeepEqual(got, bare) {
		t.Errorf("got %+v", got)
	}
}
