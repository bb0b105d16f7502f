package files

import (
	"context"
	"errors"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// WriteRecords writes a record for each file to f. A file that the writer cannot hold, such as one whose name is not
// UTF-8, fails by itself, as the FlowFile that alone makes for it.
func WriteRecords(ctx context.Context, f *sdk.File, writer record.WriterService, schema *record.Schema, files []Found,
	values func(Found) []record.Value, alone func(Found) *sdk.File,
) error {
	return f.WriteRecords(ctx, writer, func() (*record.Schema, error) { return schema, nil }, func(write func(record.Record) error) error {
		for _, file := range files {
			err := write(record.Record{Schema: schema, Values: values(file)})
			if _, bad := errors.AsType[*record.BadError](err); bad {
				alone(file).Fail(err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

// Schema returns that of the records of ListFile and ListSFTP.
func Schema() *record.Schema {
	text := record.Type{Kind: record.KindString}
	return &record.Schema{Name: "file", Fields: []record.Field{
		{Name: "filename", Type: text},
		{Name: "path", Type: text},
		{Name: "directory", Type: record.Type{Kind: record.KindBool}},
		{Name: "size", Type: record.Type{Kind: record.KindInt, Precision: 64}},
		{Name: "lastModified", Type: record.Type{Kind: record.KindInstant, Precision: 3}},
		{Name: "permissions", Type: text, Nullable: true},
		{Name: "owner", Type: text, Nullable: true},
		{Name: "group", Type: text, Nullable: true},
	}}
}

// Ownership is who may do what with a file. It is empty on a system without owners.
type Ownership struct{ Permissions, Owner, Group string }

// Set writes the attributes.
func (o Ownership) Set(f *sdk.File) {
	if o.Owner != "" {
		f.Set("file.owner", o.Owner)
		f.Set("file.group", o.Group)
		f.Set("file.permissions", o.Permissions)
	}
}

// Values returns a file's record in the [Schema].
func Values(file Found, folder string, o Ownership) []record.Value {
	values := []record.Value{
		record.String(file.Name()), record.String(folder), record.Bool(false),
		record.Int(file.Size), record.Instant(file.ModTime().Truncate(time.Millisecond)), {}, {}, {},
	}
	if o.Owner != "" {
		values[5], values[6], values[7] = record.String(o.Permissions), record.String(o.Owner), record.String(o.Group)
	}
	return values
}
