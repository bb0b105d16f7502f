package schemas

import (
	"context"
	"errors"
	"strconv"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// The values of Schema Write Strategy that set attributes.
const (
	writeName = "schema-name"
	writeText = "full-schema-attribute"
)

// Writing is how a writer finds its schema. Each writer declares Schema Write Strategy itself.
type Writing struct {
	// Where the schema comes from: the records themselves, a registry, or Schema Text.
	Source string `prop:"Schema Access Strategy" was:"schema-access-strategy" default:"inherit-record-schema" values:"inherit-record-schema|schema-name|schema-text-property"`
	Access
	// The cache that the schema is added to.
	Cache sdk.Unsupported `prop:"Schema Cache" was:"schema-cache" why:"Weir has no schema cache service; its readers keep schemas by themselves"`
	// The service that writes a reference to the schema.
	ReferenceWriter sdk.Unsupported `prop:"Schema Reference Writer" why:"Weir writes no schema references yet; write the schema's name or text"`
	// The version of Hortonworks' form of reference.
	ProtocolVersion sdk.Unsupported `prop:"schema-protocol-version" was:"Schema Protocol Version" default:"1" why:"Weir writes no Hortonworks schema references yet"`

	writeStrategy string
}

// PrepareWriting checks the settings for a Schema Write Strategy.
func (w *Writing) PrepareWriting(strategy string, cacheSize int) error {
	w.writeStrategy = strategy
	if isReference(strategy) {
		return sdk.Invalid("Schema Write Strategy", "cannot be %s, as Weir writes no schema references yet; use %s or %s", strategy, writeName, writeText)
	}
	return w.Prepare(w.Source, cacheSize)
}

// StartWriter finds the schema, which is nil if it is inherited, and opens a format's writer with it. It adds what the
// Schema Write Strategy asks for. A writer that has a Schema method is asked for the schema of its output.
func (w *Writing) StartWriter(ctx context.Context, out record.Output,
	open func(record.Output, *record.Schema) (record.Writer, error),
) (record.Writer, error) {
	schema, err := w.find(ctx, out.Attributes)
	if err != nil {
		return nil, err
	}
	writer, err := open(out, schema)
	if err != nil || !setsAttributes(w.writeStrategy) {
		return writer, err
	}
	knowing, ok := writer.(schemaWriter)
	if !ok {
		knowing = &observing{Writer: writer, explicit: schema, fallback: out.Schema}
	}
	return announcing{knowing, w.writeStrategy}, nil
}

// schemaWriter is a writer that can tell, once it is closed, which schema its output has.
type schemaWriter interface {
	record.Writer
	Schema() (*record.Schema, error)
}

func setsAttributes(strategy string) bool { return strategy == writeName || strategy == writeText }

// announcing adds the attributes of a Schema Write Strategy to a writer's own.
type announcing struct {
	schemaWriter
	strategy string
}

func (w announcing) Close() ([]record.Attribute, error) {
	attributes, err := w.schemaWriter.Close()
	if err != nil {
		return nil, err
	}
	schema, err := w.Schema()
	switch {
	case err != nil:
		return nil, err
	case w.strategy == writeText:
		return append(attributes, record.Attribute{Name: "avro.schema", Value: avro.Text(schema)}), nil
	case schema.ID.Name == "" && len(schema.Fields) == 0: // no records, as when there are only tombstones
		return attributes, nil
	case schema.ID.Name == "":
		return nil, errors.New("the Schema Write Strategy is schema-name, but the schema of these records has no name; " +
			"use full-schema-attribute, or give the writer a schema")
	}
	attributes = append(attributes, record.Attribute{Name: "schema.name", Value: schema.ID.Name})
	if schema.ID.Version != 0 {
		attributes = append(attributes, record.Attribute{Name: "schema.version", Value: strconv.Itoa(schema.ID.Version)})
	}
	if schema.ID.Branch != "" {
		attributes = append(attributes, record.Attribute{Name: "schema.branch", Value: schema.ID.Branch})
	}
	return attributes, nil
}

// observing learns the schema of a writer that needs none from the records that pass.
type observing struct {
	record.Writer
	explicit *record.Schema
	fallback func() (*record.Schema, error) // for an output without records
	first    *record.Schema
	merger   convert.Merger
}

func (w *observing) Write(r record.Record) error {
	if w.explicit != nil {
		return w.Writer.Write(r)
	}
	if w.first != nil && r.Schema.Avro != w.first.Avro {
		return record.ErrSchemaChanged // one name or text cannot stand for both
	}
	if err := w.Writer.Write(r); err != nil {
		return err
	}
	if w.first == nil {
		w.first = r.Schema
	}
	w.merger.Add(r)
	return nil
}

func (w *observing) Schema() (*record.Schema, error) {
	switch {
	case w.explicit != nil:
		return w.explicit, nil
	case w.first == nil && w.fallback != nil:
		return w.fallback()
	case w.first != nil && w.first.Avro != "":
		return w.first, nil
	}
	return w.merger.Schema(), nil
}
