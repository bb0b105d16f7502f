package sdk

import (
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk/record"
)

// RecordPath is a property that holds a RecordPath, as UpdateRecord takes it. It is compiled once, and is safe for
// concurrent use. One that is not set selects nothing.
type RecordPath struct{ path *recordpath.Path }

// UnmarshalText compiles a path.
func (p *RecordPath) UnmarshalText(text []byte) (err error) {
	p.path, err = recordpath.Compile(string(text))
	return err
}

// String returns the path as it was written.
func (p RecordPath) String() string {
	if p.path == nil {
		return ""
	}
	return p.path.String()
}

// Select returns the values that the path selects in r, in order. A field that it names and r lacks gives a null.
func (p RecordPath) Select(r record.Record) ([]record.Value, error) {
	if p.path == nil {
		return nil, nil
	}
	var room [4]recordpath.Field
	fields, err := p.path.Select(room[:0], r)
	if err != nil {
		return nil, err
	}
	values := make([]record.Value, len(fields))
	for i := range fields {
		values[i] = fields[i].Value
	}
	return values, nil
}

// Update returns a copy of r in which each selected field has what change makes of its value. A field that r lacks is
// added, and the schema follows. A tombstone is returned as it is, and so is r with an error.
func (p RecordPath) Update(r record.Record, change func(record.Value) (record.Value, error)) (record.Record, error) {
	if p.path == nil {
		return r, nil
	}
	return p.path.Update(r, func(f recordpath.Field) (record.Value, error) { return change(f.Value) })
}
