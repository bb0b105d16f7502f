package flowfile_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/flowfile"
)

// Layers must act as one ordered map, however deep or wide they get, and a new layer must not change an old one.
func TestLayersActAsAnOrderedMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, names := range []int{5, 40, 300} {
		var top *flowfile.Layer
		var model []flowfile.Attribute
		past := map[*flowfile.Layer][]flowfile.Attribute{}
		for range 40 {
			var own []flowfile.Attribute
			for range random.IntN(20) {
				a := flowfile.Attribute{Name: strconv.Itoa(random.IntN(names)), Value: strconv.Itoa(random.Int())}
				own = append(own, a)
				if i := slices.IndexFunc(model, func(b flowfile.Attribute) bool { return b.Name == a.Name }); i >= 0 {
					model[i] = a
				} else {
					model = append(model, a)
				}
			}
			top = new(flowfile.NewLayer(top, own))
			past[top] = slices.Clone(model)
		}
		for layer, want := range past {
			checkLayer(t, layer, want)
		}
	}
}

func checkLayer(t *testing.T, layer *flowfile.Layer, want []flowfile.Attribute) {
	t.Helper()
	if got := layer.Flatten(); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	for _, a := range want {
		if got, ok := layer.Lookup(a.Name); !ok || got != a.Value {
			t.Fatalf("%s is %q, want %q", a.Name, got, a.Value)
		}
	}
	if _, ok := layer.Lookup("missing"); ok {
		t.Fatal("found what was never set")
	}
	depth := 0
	for ; layer != nil; layer = layer.Parent() {
		depth++
	}
	if depth > 12 {
		t.Fatalf("%d layers deep", depth)
	}
}

func TestUUIDsAreValidVariedAndReversible(t *testing.T) {
	const store = flowfile.StoreID(0x0123456789abcdef)
	starts := map[byte]bool{}
	for n := range flowfile.ID(200) {
		id := flowfile.FirstID(3) + n
		text := store.UUID(id)
		starts[text[0]] = true
		if parsed, err := uuid.Parse(text); err != nil || parsed.Version() != 8 || parsed.Variant() != uuid.RFC4122 {
			t.Fatalf("%s is not a version 8 UUID: %v", text, err)
		}
		if back, ok := store.ParseUUID(strings.ToUpper(text)); !ok || back != id {
			t.Fatalf("%s reads as %d, want %d", text, back, id)
		}
		if _, ok := (store + 1).ParseUUID(text); ok {
			t.Fatalf("another store took %s as its own", text)
		}
	}
	if len(starts) != 16 {
		t.Errorf("neighbours start with only %d different digits", len(starts))
	}
	if _, ok := store.ParseUUID("nonsense"); ok {
		t.Error("nonsense was taken as a uuid")
	}
}

func TestEveryFlowFileHasCoreAttributes(t *testing.T) {
	f := flowfile.FlowFile{Store: 9, ID: 2, Root: 1, Entered: 20, LineageStart: 10, Content: flowfile.Content{Data: []byte("abc")}}
	for name, want := range map[string]string{
		"uuid": f.Store.UUID(2), "filename": f.Store.UUID(1), "path": "./",
		"fileSize": "3", "flowFileId": "2", "entryDate": "20", "lineageStartDate": "10",
	} {
		if got, _ := f.Lookup(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	f.Attributes = new(flowfile.NewLayer(nil, []flowfile.Attribute{{Name: "a", Value: "1"}, {Name: "filename", Value: "x"}}))
	want := []flowfile.Attribute{
		{Name: "uuid", Value: f.Store.UUID(2)}, {Name: "filename", Value: "x"}, {Name: "path", Value: "./"}, {Name: "a", Value: "1"},
	}
	if got := f.All(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSlicesOfContent(t *testing.T) {
	if got := (flowfile.Content{Data: []byte("abcdef")}).Slice(1, 4).Slice(1, 2); string(got.Data) != "cd" {
		t.Errorf("got %q", got.Data)
	}
	large := flowfile.Content{Extent: &flowfile.Extent{File: 1, Offset: 10, Size: 100}}
	if got := large.Slice(5, 20); *got.Extent != (flowfile.Extent{File: 1, Offset: 15, Size: 20}) || large.Size() != 100 {
		t.Errorf("got %+v", got.Extent)
	}
}
