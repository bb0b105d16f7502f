package lookup

import (
	"context"
	"slices"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// SimpleCsvFileLookupService looks up one column of a CSV file, as text. Its coordinate is "key".
// The file is read again when it changes.
type SimpleCsvFileLookupService struct {
	csvFile
	// The column whose value is the result.
	ValueColumn string `prop:"Lookup Value Column,env" was:"lookup-value-column"`
}

func (s *SimpleCsvFileLookupService) Open(_ context.Context, env *sdk.Env) error {
	return s.open(env.Log(), func(header *record.Schema, _ int) (rowResult, error) {
		column, err := columnIn(header, "Lookup Value Column", s.ValueColumn)
		return func(row []record.Value) record.Value { return asText(row[column]) }, err
	})
}

// CSVRecordLookupService looks up a row of a CSV file, as a record of its other columns, which are all text. Its
// coordinate is "key". The file is read again when it changes.
type CSVRecordLookupService struct{ csvFile }

func (s *CSVRecordLookupService) Open(_ context.Context, env *sdk.Env) error {
	return s.open(env.Log(), func(header *record.Schema, key int) (rowResult, error) {
		var fields []record.Field
		for _, column := range header.Fields {
			fields = append(fields, field(column.Name, textType))
		}
		others := recordType(slices.Delete(fields, key, key+1)...)
		return func(row []record.Value) record.Value {
			values := slices.Concat(row[:key], row[key+1:])
			for i := range values {
				values[i] = asText(values[i])
			}
			return nested(others, values...)
		}, nil
	})
}

// asText gives an empty cell as empty text, so that its row still counts as found.
func asText(cell record.Value) record.Value { return record.String(cell.Text()) }
