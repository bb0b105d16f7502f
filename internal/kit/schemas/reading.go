package schemas

import (
	"context"

	"github.com/weirflow/weir/sdk/record"
)

// StartReader finds the schema, which is nil if it comes from the data, and opens a format's reader on what follows any
// reference to it. It suits a format in which content without records has no bytes.
func (a *Access) StartReader(ctx context.Context, in record.Input,
	open func(context.Context, record.Input, *record.Schema) (record.Reader, error),
) (record.Reader, error) {
	schema, rest, err := a.ForReading(ctx, in)
	if err != nil && sizeOf(in) > 0 { // content that carries only tombstones may name no schema
		return nil, err
	}
	reader, err := open(ctx, rest, schema)
	if err != nil {
		return nil, err
	}
	return KeepReference(in, rest, reader)
}
