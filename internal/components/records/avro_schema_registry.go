package records

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// AvroSchemaRegistry holds schemas in the flow itself, for readers and writers of any format to find by name.
// It has one version of each, which it gives whatever version or branch is asked for.
type AvroSchemaRegistry struct {
	schemas.NamesOnly
	// NONE also accepts names that Avro forbids, such as cust-id, and passes over a default that does not fit its field.
	Validation string `prop:"Validation Strategy" default:"VALIDATE" values:"VALIDATE|NONE"`
	// False means the same as the Validation Strategy NONE.
	ValidateNames bool `prop:"avro-reg-validated-field-names" was:"Validate Field Names" default:"true"`
	// Each property is a schema: its name, and its text in Avro's notation.
	Schemas sdk.Dynamic[string]

	byName map[string]*record.Schema
}

// Validate compiles the schemas.
func (s *AvroSchemaRegistry) Validate() error {
	parse := avro.Parse
	if s.Validation == "NONE" || !s.ValidateNames {
		parse = avro.ParseLax
	}
	s.byName = map[string]*record.Schema{}
	var problems []error
	for _, property := range s.Schemas {
		schema, err := parse(property.Value)
		if err != nil {
			problems = append(problems, sdk.Invalid(property.Name, "cannot be used: %v", err))
			continue
		}
		schema.Record.ID.Name = property.Name
		s.byName[property.Name] = schema.Record
	}
	return errors.Join(problems...)
}

// Schema returns the schema of the given name.
func (s *AvroSchemaRegistry) Schema(_ context.Context, id record.SchemaID) (*record.Schema, error) {
	if schema, ok := s.byName[id.Name]; ok {
		return schema, nil
	}
	if id.Name == "" {
		return nil, errors.New("an AvroSchemaRegistry finds schemas only by name")
	}
	if nearest, ok := suggest.Nearest(id.Name, slices.Sorted(maps.Keys(s.byName))); ok {
		return nil, fmt.Errorf("the registry has no schema %q; did you mean %q?", id.Name, nearest)
	}
	return nil, fmt.Errorf("the registry has no schema %q", id.Name)
}
