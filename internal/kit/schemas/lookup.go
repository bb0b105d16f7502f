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

// Lookup finds a schema by name or by text. It is the part that Access and Writing share.
type Lookup struct {
	// The name of the schema in the registry.
	Name sdk.Expr[string] `prop:"Schema Name" was:"schema-name" default:"${schema.name}" when:"Schema Access Strategy=schema-name"`
	// The version of the schema. Without it, the latest is used.
	Version sdk.Expr[string] `prop:"Schema Version,optional" was:"schema-version" when:"Schema Access Strategy=schema-name"`
	// The branch of the schema, in a registry that has branches. It cannot be set together with a version.
	Branch sdk.Expr[string] `prop:"Schema Branch,optional" was:"schema-branch" when:"Schema Access Strategy=schema-name"`
	// The schema, in Avro's notation.
	Text sdk.Expr[string] `prop:"Schema Text" was:"schema-text" default:"${avro.schema}" when:"Schema Access Strategy=schema-text-property"`

	strategy string
	registry record.SchemaRegistry
	texts    *avro.Cache
}

func (l *Lookup) prepare(strategy string, registry record.SchemaRegistry, cacheSize int) error {
	l.strategy, l.registry, l.texts = strategy, registry, avro.NewCache(cacheSize, avro.Parse)
	switch text, constant := l.Text.Constant(); {
	case strategy == byName && l.Version.String() != "" && l.Branch.String() != "":
		return sdk.Invalid("Schema Branch", "cannot be set together with Schema Version")
	case strategy == byText && constant:
		if _, err := l.texts.Get(text); err != nil {
			return sdk.Invalid("Schema Text", "cannot be used: %v", err)
		}
	}
	return nil
}

// find returns the schema for a FlowFile, or nil if the strategy takes it from the data.
func (l *Lookup) find(ctx context.Context, attributes record.Attributes) (*record.Schema, error) {
	switch l.strategy {
	case byName:
		id, err := l.id(attributes)
		if err != nil {
			return nil, err
		}
		return l.registry.Schema(ctx, id)
	case byText:
		text, err := required(l.Text, "Schema Text", attributes)
		if err != nil {
			return nil, err
		}
		schema, err := l.texts.Get(text)
		if err != nil {
			return nil, fmt.Errorf("read the Schema Text: %w", err)
		}
		return schema.Record, nil
	}
	return nil, nil
}

func (l *Lookup) id(attributes record.Attributes) (record.SchemaID, error) {
	name, nameErr := required(l.Name, "Schema Name", attributes)
	branch, branchErr := l.Branch.Eval(attributes)
	version, err := l.Version.Eval(attributes)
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

// attribute returns "" for one that is not set. Readers and writers may be given no attributes at all.
func attribute(attributes record.Attributes, name string) (value string) {
	if attributes != nil {
		value, _ = attributes.Lookup(name)
	}
	return value
}
