package tail

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weirflow/weir/sdk"
)

// Seek takes start, end or, for a single file, an offset in bytes. Files that have been rolled count as read.
func (p *TailFile) Seek(ctx context.Context, tx *sdk.Tx, to string) (string, error) {
	to = strings.TrimSpace(to)
	start := beginningOfFile
	offset, err := strconv.ParseInt(to, 10, 64)
	switch {
	case to == "end":
		start = currentTime
	case to == "start":
	case err != nil || offset < 0:
		return "", fmt.Errorf("%.80q is not a position; give start, end, or an offset in bytes", to)
	case p.names != nil:
		return "", errors.New("an offset is for a single file; give start or end")
	}
	if err := p.Open(ctx, tx.Env()); err != nil {
		return "", err
	}
	p.enter(ctx, tx)
	paths, err := p.find()
	if err != nil {
		return "", err
	}
	var skipped, unread int64
	for _, path := range paths {
		t := p.newTrail(path)
		if err := t.begin(start, math.MaxInt64); err != nil {
			return "", err
		}
		size, err := t.place(offset)
		if err != nil {
			return "", err
		}
		skipped, unread = skipped+t.current.Offset, unread+size-t.current.Offset
	}
	return fmt.Sprintf("in %s, %d bytes will count as read, and %d will be read", p.root, skipped, unread), nil
}

// place moves to an offset unless that is 0, and returns the size of the live file.
func (t *trail) place(offset int64) (size int64, err error) {
	defer t.closeOpened()
	live, err := t.openLive()
	if live != nil {
		size = live.Size
	}
	if err != nil || offset == 0 {
		return size, err
	}
	if offset > size {
		return 0, fmt.Errorf("%s has only %d bytes; it may have been rotated", t.path, size)
	}
	t.current, err = live.seek(offset)
	t.save(currentKey+t.path, saved{Current: t.current})
	return size, err
}
