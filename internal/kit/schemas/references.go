package schemas

import (
	"errors"
	"fmt"

	"github.com/weirflow/weir/sdk/record"
)

// The values of Schema Access Strategy and Schema Write Strategy that use references. The last three are NiFi 1's.
const (
	readByService         = "schema-reference-reader"
	writeByService        = "schema-reference-writer"
	confluentContent      = "confluent-encoded"
	hortonworksContent    = "hwx-content-encoded-schema"
	hortonworksAttributes = "hwx-schema-ref-attributes"
)

const useNumbering = "use a ConfluentSchemaRegistry or a HortonworksSchemaRegistry"

// NamesOnly is embedded by a registry that has no numbers for its schemas, so that `weir check` can refuse references
// to it.
type NamesOnly struct{}

func (NamesOnly) namesOnly() {}

// numeric is embedded by the forms of reference that hold numbers and no name.
type numeric struct{}

func (numeric) needsNumbers() {}

func lacksNumbers(registry record.SchemaRegistry, references any) bool {
	_, lacks := registry.(interface{ namesOnly() })
	_, needs := references.(interface{ needsNumbers() })
	return lacks && needs
}

var errUnregistered = errors.New("the schema of these records has no id in a registry, so no reference to it can be written; " +
	"give the writer the Schema Access Strategy schema-name and a registry that numbers its schemas")

// unframed explains content that does not start with a reference in the given form.
func unframed(form, startsWith string, head []byte) error {
	switch {
	case len(head) == 0:
		return fmt.Errorf("the content is empty, so it has no schema reference in %s format", form)
	case head[0] == '{' || head[0] == '[':
		return fmt.Errorf("the content has no schema reference in %s format: it starts like plain JSON", form)
	case string(head[:min(4, len(head))]) == "Obj\x01":
		return fmt.Errorf("the content has no schema reference in %s format: it is an Avro container file, "+
			"which the Schema Access Strategy embedded-avro-schema reads", form)
	}
	return fmt.Errorf("the content has no schema reference in %s format: its first byte is %d, not %s", form, head[0], startsWith)
}

func cutShort(form string, size int, head []byte) error {
	return fmt.Errorf("the content ends after %d of the %d bytes of a schema reference in %s format", len(head), size, form)
}

// positive refuses numbers that no registry gives out. In a SchemaID, 0 would also mean "not said".
func positive(numbers ...int64) error {
	for _, n := range numbers {
		if n <= 0 {
			return fmt.Errorf("the schema reference holds the number %d, which no schema has", n)
		}
	}
	return nil
}
