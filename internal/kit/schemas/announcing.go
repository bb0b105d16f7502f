package schemas

import (
	"errors"
	"slices"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// schemaWriter is a writer that can tell, once it is closed, which schema its output has.
type schemaWriter interface {
	record.Writer
	Schema() (*record.Schema, error)
}

// announcing adds the attributes of a Schema Write Strategy and a Schema Cache to a writer's own.
type announcing struct {
	schemaWriter
	settings *Writing
}

func (w announcing) Close() ([]record.Attribute, error) {
	attributes, err := w.schemaWriter.Close()
	if err != nil {
		return nil, err
	}
	schema, err := w.Schema()
	if err != nil {
		return nil, err
	}
	attributes = slices.Clip(attributes) // a writer may give every output the same list
	if cache := w.settings.Cache; cache != nil {
		attributes = append(attributes, record.Attribute{Name: attrCacheKey, Value: cache.CacheSchema(schema)})
	}
	switch w.settings.writeStrategy {
	case writeText:
		return append(attributes, record.Attribute{Name: "avro.schema", Value: avro.Text(schema)}), nil
	case writeName:
		return appendName(attributes, schema)
	}
	return attributes, nil
}

func appendName(attributes []record.Attribute, schema *record.Schema) ([]record.Attribute, error) {
	switch {
	case schema.ID.Name == "" && len(schema.Fields) == 0: // no records, as when there are only tombstones
		return attributes, nil
	case schema.ID.Name == "":
		return nil, errors.New("the Schema Write Strategy is schema-name, but the schema of these records has no name; " +
			"use full-schema-attribute, or give the writer a schema")
	}
	attributes = append(attributes, record.Attribute{Name: "schema.name", Value: schema.ID.Name})
	if schema.ID.Version != 0 {
		attributes = append(attributes, numberAttribute(attrVersion, int64(schema.ID.Version)))
	}
	if schema.ID.Branch != "" {
		attributes = append(attributes, record.Attribute{Name: attrBranch, Value: schema.ID.Branch})
	}
	return attributes, nil
}

// observing learns the schema of a writer that needs none from the records that pass.
type observing struct {
	record.Writer
	explicit *record.Schema
	ofStep   func() (*record.Schema, error) // may cost the step a second pass
	// oneSchema refuses a record of another declared schema, since one name or text cannot stand for both.
	oneSchema bool
	// exactTypes asks the step for the declared types of records that it has made, which their values do not show.
	exactTypes bool

	first  *record.Schema
	stated *record.Schema
	mixed  bool
	merger convert.Merger
}

func (w *observing) Write(r record.Record) error {
	if w.explicit != nil {
		return w.Writer.Write(r)
	}
	other := w.first != nil && r.Schema.Avro != w.first.Avro
	if other && w.oneSchema && r.Schema.Avro != "" && w.first.Avro != "" {
		return record.ErrSchemaChanged
	}
	if err := w.Writer.Write(r); err != nil {
		return err
	}
	if w.first == nil {
		w.first = r.Schema
		if err := w.askStep(r); err != nil {
			return err
		}
	}
	w.mixed = w.mixed || other
	w.merger.Add(r)
	return nil
}

// askStep keeps the step's schema if it has a name, since one without is only a guess. A record that still has its
// text was made by no step.
func (w *observing) askStep(first record.Record) error {
	if !w.exactTypes || w.ofStep == nil || first.Schema.Avro != "" || first.Schema.Name != "" || first.JSON != nil {
		return nil
	}
	schema, err := w.ofStep()
	if err == nil && schema != nil && schema.Name != "" {
		w.stated = schema
	}
	return err
}

func (w *observing) Schema() (*record.Schema, error) {
	switch {
	case w.explicit != nil:
		return w.explicit, nil
	case w.stated != nil:
		return w.stated, nil
	case w.first == nil && w.ofStep != nil:
		return w.ofStep()
	case w.first != nil && w.first.Avro != "" && !w.mixed:
		return w.first, nil
	}
	return w.merger.Schema(), nil
}
