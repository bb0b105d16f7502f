package recordstep

import (
	"context"

	"github.com/weirflow/weir/sdk/record"
)

// keeping lets a writer keep the records that it is given, so that the next step need not parse them again.
type keeping struct {
	record.WriterService
	// onlyUnchanged leaves out the records that a step made, if it may use their memory again.
	onlyUnchanged bool
}

func (k keeping) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	writer, err := k.WriterService.NewWriter(ctx, out)
	if keeper, ok := writer.(interface{ Keep(onlyUnchanged bool) }); ok && err == nil {
		keeper.Keep(k.onlyUnchanged)
	}
	return writer, err
}
