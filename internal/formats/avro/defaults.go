package avro

import (
	"encoding/json"
	"strings"

	"github.com/twmb/avro"

	"github.com/weirflow/weir/sdk/record"
)

// uncheckedDefault is the property under which a field's default escapes the parser's check.
const uncheckedDefault = "weir.default"

// pendingDefault is a field whose default is read once every type is compiled.
type pendingDefault struct {
	source *avro.SchemaField
	node   *node
	field  *record.Field
}

// resolve has the library write the default as a datum and reads that back, so that logical types apply to it as to
// any value. A default that is no value of its field is left unset.
func (p pendingDefault) resolve() {
	value := p.source.Default
	if !p.source.HasDefault {
		value = p.source.Props[uncheckedDefault]
	}
	if value == nil {
		return
	}
	schema, err := p.source.Type.Schema(laxNames())
	if err != nil {
		return
	}
	datum, err := schema.Encode(value)
	if err != nil {
		return
	}
	d := decoder{data: datum}
	if v := d.value(p.node, 0); d.err == nil && d.invalid == nil {
		p.field.Default = v
	}
}

// setDefaultsAside renames the default of every field. Text that is not JSON is left for the parser to refuse.
func setDefaultsAside(text string) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var schema any
	if !json.Valid([]byte(text)) || decoder.Decode(&schema) != nil {
		return text
	}
	renameDefaults(schema)
	renamed, err := json.Marshal(schema)
	if err != nil {
		return text
	}
	return string(renamed)
}

func renameDefaults(part any) {
	switch part := part.(type) {
	case []any:
		for _, item := range part {
			renameDefaults(item)
		}
	case map[string]any:
		if value, has := part["default"]; has {
			part[uncheckedDefault] = value
			delete(part, "default")
		}
		for _, key := range [...]string{"type", "fields", "items", "values"} {
			renameDefaults(part[key])
		}
	}
}
