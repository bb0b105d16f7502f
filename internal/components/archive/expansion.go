package archive

import (
	"context"
	"fmt"
	"io"

	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

const (
	usualRatio = 200
	usualFloor = 256 << 20
)

// Expansion holds the limit that keeps a small FlowFile from filling the disk.
type Expansion struct {
	// The most that one FlowFile may decompress to. Without it, that is 200 times its size, and at least 256 MB.
	MaxSize *sdk.Size `prop:"Maximum Decompressed Size,optional" min:"1 B"`
}

// allowance is what one FlowFile may still decompress to.
type allowance struct {
	ctx         context.Context
	limit, left int64
}

func (e *Expansion) allow(ctx context.Context, f *sdk.File) *allowance {
	limit := max(usualFloor, usualRatio*f.Size())
	if e.MaxSize != nil {
		limit = int64(*e.MaxSize)
	}
	return &allowance{ctx, limit, limit}
}

// admits refuses a size that is known beforehand.
func (a *allowance) admits(size uint64) error {
	if size > uint64(a.left) {
		return fmt.Errorf("the content decompresses to more than %s; if that is right, set a higher Maximum Decompressed Size", sdk.Size(a.limit))
	}
	return nil
}

func (a *allowance) spend(size int64) error {
	if err := a.admits(uint64(size)); err != nil {
		return err
	}
	a.left -= size
	return a.ctx.Err()
}

func (a *allowance) copy(to io.Writer, from io.Reader) error {
	_, err := streams.Copy(spender{a, to}, from)
	return err
}

type spender struct {
	*allowance
	to io.Writer
}

func (s spender) Write(p []byte) (int, error) {
	if err := s.spend(int64(len(p))); err != nil {
		return 0, err
	}
	return s.to.Write(p)
}
