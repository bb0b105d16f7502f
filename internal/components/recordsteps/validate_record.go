package recordsteps

import (
	"cmp"
	"context"
	"strings"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ValidateRecord sends the records that fit a schema one way, and the others another.
//
// A record is invalid if it lacks a required field, or has a value that its type cannot hold without loss. Valid records
// take the schema's types and defaults, and keep any extra fields. Invalid ones stay as they came. Tombstones count as valid, and
// keep their places. A record that cannot be parsed goes to failure alone.
type ValidateRecord struct {
	// Reads the incoming records.
	Reader record.ReaderService `prop:"Record Reader" was:"record-reader"`
	// Writes the valid records.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer"`
	// Writes the invalid records. Set it if the Record Writer has a schema of its own, which they would not fit.
	InvalidWriter record.WriterService `prop:"Record Writer for Invalid Records,optional" was:"invalid-record-writer"`
	recordstep.Scope
	// Which schema records must fit: the reader's, one from a registry, or Schema Text.
	Strategy string `prop:"Schema Access Strategy" was:"schema-access-strategy" default:"reader-schema" values:"reader-schema|schema-name|schema-name-property|schema-text-property"`
	// The registry that holds the schema.
	Registry record.SchemaRegistry `prop:"Schema Registry" was:"schema-registry" when:"Schema Access Strategy=schema-name|schema-name-property"`
	// The schema's name there.
	Name sdk.Expr[string] `prop:"Schema Name" was:"schema-name" default:"${schema.name}" when:"Schema Access Strategy=schema-name|schema-name-property"`
	// Its branch, in a registry that has branches.
	Branch sdk.Expr[string] `prop:"Schema Branch,optional" was:"schema-branch" when:"Schema Access Strategy=schema-name|schema-name-property"`
	// Its version, if not the latest.
	Version sdk.Expr[string] `prop:"Schema Version,optional" was:"schema-version" when:"Schema Access Strategy=schema-name|schema-name-property"`
	// The schema, in Avro's notation.
	Text sdk.Expr[string] `prop:"Schema Text" was:"schema-text" default:"${avro.schema}" when:"Schema Access Strategy=schema-text-property"`
	// Let a valid record have fields that the schema lacks. They are kept.
	AllowExtra bool `prop:"Allow Extra Fields" was:"allow-extra-fields" default:"true"`
	// Take a value of another type as invalid, such as "7" for an int. Otherwise it is valid if it converts.
	Strict bool `prop:"Strict Type Checking" was:"strict-type-checking" default:"true"`
	// First convert values to the types of the reader's schema, where they can be. Formats that have only text always do.
	Force bool `prop:"Force Types From Reader Schema" was:"coerce-types|Force Types From Reader's Schema" default:"false"`
	// The attribute that says why the records of a FlowFile are invalid.
	DetailsName sdk.Expr[string] `prop:"Validation Details Attribute Name,optional" was:"validation-details-attribute-name"`
	// The most characters in that attribute.
	DetailsLength sdk.Expr[int] `prop:"Maximum Validation Details Length" was:"maximum-validation-details-length" default:"1024" min:"1"`

	// The valid records, and the tombstones.
	Valid sdk.Rel
	// The invalid records.
	Invalid sdk.Rel
	// A record or a FlowFile that could not be parsed or written, with the reason in record.error.message.
	Failure sdk.Rel

	find  schemas.Finder
	texts *avro.Cache
}

// Validate checks the settings of the schema.
func (p *ValidateRecord) Validate() (err error) {
	p.texts = avro.NewCache(schemas.CacheSize, avro.ParseLax)
	strategy := p.Strategy
	if strategy == "schema-name-property" { // NiFi 1.x
		strategy = "schema-name"
	}
	p.find, err = schemas.NewFinder(schemas.Lookup{Name: p.Name, Version: p.Version, Branch: p.Branch, Text: p.Text}, strategy, p.Registry)
	return err
}

// Transform validates one FlowFile.
func (p *ValidateRecord) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	source := &asWritten{ReaderService: p.Reader}
	return p.Run(ctx, f, source, func(pass *recordstep.Pass) (sdk.Rel, error) {
		name, nameErr := p.DetailsName.Eval(f)
		length, lengthErr := p.DetailsLength.Eval(f)
		if err := cmp.Or(nameErr, lengthErr); err != nil {
			return p.Failure, err
		}
		v := &validation{ValidateRecord: p, pass: pass, source: source, detailsName: strings.TrimSpace(name), detailsLength: length}
		v.findSchema = func() (*record.Schema, error) { return p.find(ctx, f) }
		if err := v.run(); err != nil {
			return p.Failure, err
		}
		f.Drop()
		return sdk.Rel{}, nil
	})
}
