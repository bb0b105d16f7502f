package query

import (
	"context"
	"errors"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk/record"
)

func (j *joining) schemas(ctx context.Context) (original, enrichment *record.Schema, err error) {
	if original, err = j.original.schema(ctx); err == nil {
		enrichment, err = j.enrichment.schema(ctx)
	}
	return original, enrichment, err
}

func (j *joining) wrap(ctx context.Context) error {
	names := []string{"original", "enrichment"}
	schema := func() (*record.Schema, error) {
		original, enrichment, err := j.schemas(ctx)
		return &record.Schema{Fields: []record.Field{
			{Name: names[0], Type: record.Type{Kind: record.KindRecord, Schema: original}, Nullable: true},
			{Name: names[1], Type: record.Type{Kind: record.KindRecord, Schema: enrichment}, Nullable: true},
		}}, err
	}
	return j.write(ctx, schema, func(write func(record.Record) error) error {
		return j.inStep(ctx, func(original, enrichment *record.Record) error {
			if original != nil && original.Tombstone() {
				return write(*original)
			}
			wrapper := record.Record{Values: make([]record.Value, 2)}
			if original != nil {
				wrapper.Values[0], wrapper.Origin = record.Nested(original), original.Origin
			}
			if enrichment != nil {
				wrapper.Values[1] = record.Nested(enrichment)
			}
			wrapper.Schema = j.shapes.Schema(names, wrapper.Values)
			return write(wrapper)
		})
	})
}

func (j *joining) insert(ctx context.Context) error {
	path, err := j.Path.Eval(j)
	if err != nil {
		return err
	}
	if path.Computed() {
		return errors.New("the Insertion Record Path must select records, and this computes a value")
	}
	each := func(visit func(record.Record) error) error {
		return j.inStep(ctx, func(original, enrichment *record.Record) error {
			switch {
			case original == nil:
				return nil
			case enrichment == nil:
				return visit(*original)
			}
			enriched, err := path.Update(*original, func(field recordpath.Field) (record.Value, error) {
				if target := field.Value.Record(); target != nil {
					return record.Nested(withFields(target, enrichment, j.shapes)), nil
				}
				return field.Value, nil
			})
			if err != nil {
				return err
			}
			enriched.Origin = original.Origin
			return visit(enriched)
		})
	}
	return j.write(ctx, func() (*record.Schema, error) { return j.enrichedSchema(ctx, path.String() == "/", each) }, each)
}

// enrichedSchema has to look at the results, unless the fields go to the root.
func (j *joining) enrichedSchema(ctx context.Context, atRoot bool, each func(func(record.Record) error) error) (*record.Schema, error) {
	original, enrichment, err := j.schemas(ctx)
	if err != nil {
		return nil, err
	}
	var merger convert.Merger
	if merger.AddSchema(original); atRoot {
		merger.AddSchema(enrichment)
		return merger.Schema(), nil
	}
	err = each(func(r record.Record) error {
		if !r.Tombstone() {
			merger.AddValues(r)
		}
		return nil
	})
	return merger.Schema(), err
}

// withFields returns a copy of r that has the fields of added. These replace any of the same name.
func withFields(r, added *record.Record, shapes *shape.Cache) *record.Record {
	values := append(make([]record.Value, 0, len(r.Values)+len(added.Values)), r.Values...)
	names := make([]string, len(values), cap(values))
	for i := range names {
		names[i] = r.Schema.Fields[i].Name
	}
	finder := convert.NewFinder(r.Schema)
	for i, v := range added.Values {
		name := added.Schema.Fields[i].Name
		if at := finder.Index(name); at < 0 {
			names, values = append(names, name), append(values, v)
		} else if !v.Missing() {
			values[at] = v
		}
	}
	return &record.Record{Schema: shapes.Schema(names, values), Values: values}
}
