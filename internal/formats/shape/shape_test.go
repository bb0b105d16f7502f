package shape

import (
	"fmt"
	"testing"

	"github.com/weirflow/weir/sdk/record"
)

func TestRecordsOfOneShapeShareASchema(t *testing.T) {
	cache, names := NewCache(), []string{"a", "b"}
	first := cache.Schema(names, []record.Value{record.Int(1), record.String("x")})
	if cache.Schema(names, []record.Value{record.Int(2), {}}) != first {
		t.Error("a null made a new schema")
	}
	if other := cache.Schema(names, []record.Value{record.Bool(true), {}}); other == first || other.Fields[1].Type.Kind != record.KindString {
		t.Errorf("another kind gave %v", other)
	}
	if cache.Schema([]string{"a", "a"}, make([]record.Value, 2)) != nil {
		t.Error("a name that occurs twice got a schema")
	}
}

func TestEndlessShapesDoNotFillTheCache(t *testing.T) {
	const shapes = 50_000
	cache := NewCache()
	for n := range shapes {
		cache.Schema([]string{fmt.Sprint(n)}, make([]record.Value, 1))
	}
	if len(cache.byNames) > shapes/2 || cache.bytes > maxBytes {
		t.Errorf("it keeps %d shapes in %d bytes", len(cache.byNames), cache.bytes)
	}
}
