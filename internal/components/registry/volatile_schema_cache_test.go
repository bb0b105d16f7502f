package registry

import (
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

const cacheKey = "schema.cache.identifier"

func newSchemaCache(t *testing.T, size int) *VolatileSchemaCache {
	return formattest.Service[VolatileSchemaCache](t, props{"max-cache-size": size})
}

func TestACachedSchemaCarriesTypesThatJSONCannotShow(t *testing.T) {
	cache := newSchemaCache(t, 1)
	dated := use[records.JsonTreeReader](props{"Date Format": "dd.MM.yyyy"})
	write := converter(t, dated, use[records.JsonRecordSetWriter](props{"Schema Cache": cache}))
	read := converter(t, use[records.JsonTreeReader](props{"Schema Inference Cache": cache}), use[records.JsonRecordSetWriter](props{"Date Format": "yyyy/MM/dd"}))

	f := write.Put(`{"d":"01.03.2024","v":7} {"v":"007","x":1.50}`).Run().One("success")
	read.PutFile(f).Run().Want("success", `[{"d":"2024/03/01","v":7,"x":null},{"d":null,"v":"007","x":1.50}]`)
	inferred := `[{"d":"2024-03-01","v":7},{"v":"007","x":1.50}]`
	read.Put(f.Content).Run().Want("success", inferred)

	write.Put(`{"other":1}`).Run() // it takes the only place
	read.PutFile(f).Run().Want("success", inferred)
}

func TestAWriterWithoutTheCacheClearsTheKeyOfTheOldContent(t *testing.T) {
	r := converter(t, fromJSON, toJSON)
	wantAttributes(t, r.Put(`{"a":1}`, cacheKey, "old").Run().One("success"), cacheKey, "")
	if _, set := r.Put(`{"a":1}`).Run().One("success").Attributes[cacheKey]; set {
		t.Error("it set a key where there was none")
	}
}

func TestACachedSchemaOfDocumentsGivesThatOfTheirStartingField(t *testing.T) {
	cache := newSchemaCache(t, 5)
	f := converter(t, fromJSON, use[records.JsonRecordSetWriter](props{"Schema Cache": cache})).Put(`{"page":1,"rows":[{"a":1},{"b":2}]}`).Run().One("success")
	reader := use[records.JsonTreeReader](props{"Schema Inference Cache": cache, "Starting Field Strategy": "NESTED_FIELD", "Starting Field Name": "rows"})
	converter(t, reader, toJSON).PutFile(f).Run().Want("success", `[{"a":1,"b":null},{"a":null,"b":2}]`)
}

func TestTheCacheGetsOneSchemaForRecordsOfSeveral(t *testing.T) {
	cache := newSchemaCache(t, 5)
	service := formattest.Service[records.JsonRecordSetWriter](t, sdktest.Props{"Schema Cache": cache})
	writer, err := service.NewWriter(t.Context(), record.Output{To: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []record.Record{
		{Schema: parsed(t, ordersV1), Values: []record.Value{record.Int(1)}},
		{Schema: parsed(t, ordersV2), Values: []record.Value{record.String("x"), record.Int(2)}},
	} {
		if err := writer.Write(r); err != nil {
			t.Fatal(err)
		}
	}
	attributes, err := writer.Close()
	if s := cache.CachedSchema(attributes[len(attributes)-1].Value); err != nil || s == nil || len(s.Fields) != 2 {
		t.Errorf("cached %+v, %v", s, err)
	}
}

func parsed(t *testing.T, text string) *record.Schema {
	s, err := avro.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s.Record
}

func TestSchemasShareAKeyOnlyIfTheyAreEqual(t *testing.T) {
	all := func() []*record.Schema {
		of := func(f record.Field) *record.Schema { return &record.Schema{Fields: []record.Field{f}} }
		typed := func(t record.Type) *record.Schema { return of(record.Field{Name: "a", Type: t}) }
		integer, text := record.Type{Kind: record.KindInt}, record.Type{Kind: record.KindString}
		recursive, registered := typed(record.Type{Kind: record.KindRecord}), parsed(t, ordersV1)
		recursive.Fields[0].Type.Schema, registered.ID.Number = recursive, 7
		return []*record.Schema{
			{}, {Name: "a"}, {Namespace: "a"}, parsed(t, ordersV1), parsed(t, ordersV2), registered, recursive,
			of(record.Field{Name: "a"}), of(record.Field{Name: "b"}), of(record.Field{Name: "a", Nullable: true}),
			of(record.Field{Name: "a", Aliases: []string{"b"}}), of(record.Field{Name: "a", Default: record.Int(1)}),
			typed(integer), typed(text), typed(record.Type{Kind: record.KindString, Symbols: []string{"x"}}),
			typed(record.Type{Kind: record.KindDecimal, Precision: 3, Scale: 1}), typed(record.Type{Kind: record.KindDecimal, Precision: 4, Scale: 1}),
			typed(record.Type{Kind: record.KindArray, Element: &integer}), typed(record.Type{Kind: record.KindArray, Element: &text}),
			typed(record.Type{Kind: record.KindChoice, Choices: []record.Type{integer, {Kind: record.KindInstant}}}),
			typed(record.Type{Kind: record.KindRecord, Schema: typed(integer)}), typed(record.Type{Kind: record.KindRecord, Schema: typed(text)}),
		}
	}
	cache, originals := newSchemaCache(t, 100), all()
	for _, s := range originals {
		cache.CacheSchema(s)
	}
	for i, equal := range all() {
		if cache.CachedSchema(cache.CacheSchema(equal)) != originals[i] {
			t.Errorf("schema %d did not find its equal", i)
		}
	}
}
