package records

import (
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestASchemaTravelsByNameOrByText(t *testing.T) {
	byName := props{"schema-access-strategy": "schema-name", "schema-registry": use[AvroSchemaRegistry](props{"orders": schemaOf(`"int"`)})}
	byText, named := props{"Schema Access Strategy": "schema-text-property"}, props{"Schema Write Strategy": "schema-name"}

	f := converter(t, use[JsonTreeReader](byName), use[AvroRecordSetWriter](named)).Put(`{"v":"3"}`, "schema.name", "orders").Run().One("success")
	wantText(t, f.Content+f.Attributes["schema.name"], "\x06orders")
	wantText(t, converter(t, use[AvroReader](byName), use[JsonRecordSetWriter](named)).PutFile(f).Run().One("success").Attributes["schema.name"], "orders")

	full := props{"Schema Write Strategy": "full-schema-attribute"}
	f = converter(t, use[AvroReader](byName), use[AvroRecordSetWriter](full)).PutFile(f).Run().One("success")
	wantText(t, f.Attributes["avro.schema"], schemaOf(`"int"`))
	converter(t, use[AvroReader](byText), use[JsonRecordSetWriter]()).PutFile(f).Run().Want("success", `[{"v":3}]`)

	f = converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter](full)).Put(`{"a-b":1} {"c":0.5}`).Run().One("success")
	converter(t, use[JsonTreeReader](byText), use[JsonRecordSetWriter]()).PutFile(f).Run().Want("success", `[{"a_b":1,"c":null},{"a_b":null,"c":0.5}]`)
}

func TestASchemaThatIsNotFoundFailsTheFlowFile(t *testing.T) {
	byName := props{"Schema Access Strategy": "schema-name", "Schema Registry": use[AvroSchemaRegistry](props{"orders": schemaOf(`"int"`)})}
	r := converter(t, use[JsonTreeReader](byName), use[JsonRecordSetWriter]())
	wantWords(t, r.Put("{}", "schema.name", "order").Run().One("failure").Reason, `did you mean "orders"?`)
	wantWords(t, r.Put("{}").Run().One("failure").Reason, "Schema Name ${schema.name} is empty")
	r = converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter](props{"Schema Write Strategy": "schema-name"}))
	wantWords(t, r.Put(`{"a":1}`).Run().One("failure").Reason, "has no name")
}

func TestSettingsAreCheckedBeforeTheStart(t *testing.T) {
	const loose = `{"type":"record","name":"my-orders","fields":[{"name":"cust-id","type":"int","default":"none"}]}`
	registry, local := sdk.Service[AvroSchemaRegistry](), use[AvroSchemaRegistry]()
	for _, c := range []struct {
		component sdk.Component
		settings  props
		problem   string
	}{
		{registry, props{"a": loose}, "not a valid Avro schema"},
		{registry, props{"a": loose, "Validation Strategy": "NONE"}, ""},
		{registry, props{"a": loose, "Validate Field Names": false}, ""},
		{registry, props{"a": `{"type":"record","name":"订单","namespace":"a.b","fields":[{"name":"größe","type":"int"}]}`}, ""},
		{registry, props{"a": `{"type":"record","name":"r","fields":[{"name":"cust-id","type":"int"}]}`}, "only letters, digits and _"},
		{registry, props{"a": `"string"`}, `must be of type "record"`},
		{sdk.Service[AvroReader](), withSchema(schemaOf(`"integer"`)), "integer"},
		{sdk.Service[AvroReader](), props{"Schema Access Strategy": "confluent-encoded"}, `"Schema Registry" is required`},
		{sdk.Service[AvroReader](), props{"Schema Access Strategy": "confluent-encoded", "Schema Registry": local}, "only by name"},
		{sdk.Service[AvroReader](), props{"Schema Access Strategy": "schema-reference-reader", "Schema Registry": local}, `"Schema Reference Reader" is required`},
		{sdk.Service[AvroReader](), props{"Schema Access Strategy": "schema-name"}, "Schema Registry"},
		{sdk.Service[AvroReader](), props{"cache-size": 0, "Fast Reader Enabled": false}, ""},
		{sdk.Service[AvroRecordSetWriter](), props{"Schema Write Strategy": "no-schema", "Compression Format": "SNAPPY"}, "must be NONE"},
		{sdk.Service[AvroRecordSetWriter](), props{"Schema Write Strategy": "hwx-schema-ref-attributes", "schema-protocol-version": 4}, "above the most allowed, 3"},
		{sdk.Service[AvroRecordSetWriter](), props{"Schema Write Strategy": "schema-reference-writer"}, `"Schema Reference Writer" is required`},
		{sdk.Service[AvroRecordSetWriter](), props{"Schema Write Strategy": "confluent-encoded", "Schema Access Strategy": "schema-text-property"}, "has no id"},
		{sdk.Service[AvroRecordSetWriter](), props{"Schema Write Strategy": "confluent-encoded", "Schema Access Strategy": "schema-name", "Schema Registry": local}, "has no ids"},
		{sdk.Service[JsonRecordSetWriter](), props{"Schema Write Strategy": "confluent-encoded", "Compression Format": "gzip"}, "must be none"},
		{sdk.Service[JsonRecordSetWriter](), props{"Schema Write Strategy": "hwx-schema-ref-attributes", "Compression Format": "gzip"}, ""},
		{sdk.Service[JsonRecordSetWriter](), props{"Pretty Print JSON": true, "output-grouping": "output-oneline"}, "must be false"},
		{sdk.Service[JsonTreeReader](), props{"Date Format": "yyyy-bb"}, "Date Format"},
		{sdk.Service[JsonTreeReader](), props{"Starting Field Strategy": "NESTED_FIELD"}, "Starting Field Name"},
	} {
		got := ""
		if _, err := sdktest.Check(c.component, c.settings); err != nil {
			got = err.Error()
		}
		wantWords(t, got, c.problem)
	}
}
