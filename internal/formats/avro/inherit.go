package avro

import (
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// Inherit returns the schema of an output, or else that of its first record, which is zero if there is none.
func Inherit(out record.Output, first record.Record) (*record.Schema, error) {
	if out.Schema != nil {
		if schema, err := out.Schema(); schema != nil || err != nil {
			return schema, err
		}
	}
	var merger convert.Merger
	merger.Add(first)
	return merger.Schema(), nil
}

// Holds tells whether an inherited schema keeps all of r. The Avro form of an inferred schema has more room than
// that schema in some places, and other names in others, so either will do.
func Holds(inherited, avroForm *record.Schema, r *record.Record) bool {
	if r.Schema.Avro != "" && inherited.Avro != "" {
		return r.Schema.Avro == inherited.Avro
	}
	return convert.RecordFits(r, inherited) || convert.RecordFits(r, avroForm)
}
