package records

import (
	"context"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ConvertRecord reads records in one format or schema and writes them in another.
//
// A record that cannot be read or written goes to failure alone, in the format that it came in, and the others go on.
// Content that cannot be read to its end, or has no good record, goes to failure whole.
// Tombstones and origins pass through.
type ConvertRecord struct {
	// Reads the incoming records.
	Reader record.ReaderService `prop:"Record Reader" was:"record-reader"`
	// Writes the outgoing records.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer"`
	recordstep.Scope
	// Pass on a FlowFile that has no records. One that carries tombstones is always passed on.
	IncludeEmpty bool `prop:"Include Zero Record FlowFiles" was:"include-zero-record-flowfiles" default:"true"`

	// The converted records.
	Success sdk.Rel
	// A record or a FlowFile that could not be converted, unchanged, with the reason in record.error.message.
	Failure sdk.Rel
}

// Transform converts one FlowFile.
func (p *ConvertRecord) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	return p.Run(ctx, f, p.Reader, func(pass *recordstep.Pass) (sdk.Rel, error) {
		written, err := pass.Rewrite(p.Writer, nil)
		if err == nil && written == 0 && (!p.IncludeEmpty || pass.Rejected() > 0) {
			f.Drop()
			return sdk.Rel{}, nil
		}
		return p.Success, err
	})
}
