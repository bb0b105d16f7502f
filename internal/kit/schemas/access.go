// Package schemas holds the groups of properties that record readers and writers embed: how a schema is found, how
// it is passed on, and how times are spelled.
package schemas

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// The values of Schema Access Strategy that every reader and writer has.
const (
	byName = "schema-name"
	byText = "schema-text-property"
)

// CacheSize is how many schemas a service keeps, unless it has a property for that.
const CacheSize = 1000

// Access finds a schema by name or by text. Each service declares Schema Access Strategy itself, since the
// other strategies and the default differ.
type Access struct {
	// The registry that holds the schema.
	Registry record.SchemaRegistry `prop:"Schema Registry" was:"schema-registry" when:"Schema Access Strategy=schema-name"`
	// The name of the schema in the registry.
	Name sdk.Expr[string] `prop:"Schema Name" was:"schema-name" default:"${schema.name}" when:"Schema Access Strategy=schema-name"`
	// The version of the schema. Without it, the latest is used.
	Version sdk.Expr[string] `prop:"Schema Version,optional" was:"schema-version" when:"Schema Access Strategy=schema-name"`
	// The branch of the schema, in a registry that has branches. It cannot be set together with a version.
	Branch sdk.Expr[string] `prop:"Schema Branch,optional" was:"schema-branch" when:"Schema Access Strategy=schema-name"`
	// The schema, in Avro's notation.
	Text sdk.Expr[string] `prop:"Schema Text" was:"schema-text" default:"${avro.schema}" when:"Schema Access Strategy=schema-text-property"`
	// The service that reads a reference to a schema from the content or the attributes.
	ReferenceReader sdk.Unsupported `prop:"Schema Reference Reader" was:"schema-reference-reader" why:"Weir reads no schema references yet; find the schema by name or by text"`

	strategy string
	texts    *avro.Cache
}

// Prepare checks the settings for a strategy, and keeps up to cacheSize schemas that were given as text.
func (a *Access) Prepare(strategy string, cacheSize int) error {
	a.strategy, a.texts = strategy, avro.NewCache(cacheSize, avro.Parse)
	switch text, constant := a.Text.Constant(); {
	case isReference(strategy):
		return sdk.Invalid("Schema Access Strategy", "cannot be %s, as Weir reads no schema references yet; use %s or %s", strategy, byName, byText)
	case strategy == byName && a.Version.String() != "" && a.Branch.String() != "":
		return sdk.Invalid("Schema Branch", "cannot be set together with Schema Version")
	case strategy == byText && constant:
		if _, err := a.texts.Get(text); err != nil {
			return sdk.Invalid("Schema Text", "cannot be used: %v", err)
		}
	}
	return nil
}

// isReference tells whether a strategy finds or writes a schema by its id in a remote registry.
func isReference(strategy string) bool {
	return strings.HasPrefix(strategy, "schema-reference-") || strings.HasPrefix(strategy, "hwx-") || strategy == "confluent-encoded"
}

// ForReading returns the schema of in, or nil if the strategy takes it from the data, and in without any reference to
// a schema that it starts with.
func (a *Access) ForReading(ctx context.Context, in record.Input) (*record.Schema, record.Input, error) {
	schema, err := a.find(ctx, in.Attributes)
	return schema, in, err
}

// ExcerptWith returns what excerpt makes of the input that ForReading gave, behind the reference that in starts with.
func (a *Access) ExcerptWith(_ context.Context, in record.Input, excerpt func(record.Input) ([]byte, error)) ([]byte, error) {
	return excerpt(in)
}

// find returns the schema for a FlowFile, or nil if the strategy takes it from the data.
func (a *Access) find(ctx context.Context, attributes record.Attributes) (*record.Schema, error) {
	switch a.strategy {
	case byName:
		id, err := a.id(attributes)
		if err != nil {
			return nil, err
		}
		return a.Registry.Schema(ctx, id)
	case byText:
		text, err := required(a.Text, "Schema Text", attributes)
		if err != nil {
			return nil, err
		}
		schema, err := a.texts.Get(text)
		if err != nil {
			return nil, fmt.Errorf("read the Schema Text: %w", err)
		}
		return schema.Record, nil
	}
	return nil, nil
}

func (a *Access) id(attributes record.Attributes) (record.SchemaID, error) {
	name, nameErr := required(a.Name, "Schema Name", attributes)
	branch, branchErr := a.Branch.Eval(attributes)
	version, err := a.Version.Eval(attributes)
	id := record.SchemaID{Name: name, Branch: branch}
	if version = strings.TrimSpace(version); version != "" {
		if id.Version, err = strconv.Atoi(version); err != nil {
			err = fmt.Errorf("the Schema Version %q is not a whole number", version)
		}
	}
	return id, errors.Join(nameErr, branchErr, err)
}

func required(property sdk.Expr[string], name string, attributes record.Attributes) (string, error) {
	text, err := property.Eval(attributes)
	if err == nil && strings.TrimSpace(text) == "" {
		err = fmt.Errorf("there is no schema, since the %s %s is empty for this FlowFile", name, property)
	}
	return text, err
}
