package command

import (
	"bytes"
	"context"
	"io"
	"time"
)

const (
	// maxHeldLine is the longest unfinished line that waits for its end. A longer one is streamed, and its batch waits for it.
	maxHeldLine = 1 << 20
	// quietLook is how often a program that prints nothing has its standard error looked at.
	quietLook = 5 * time.Second
)

// A background is a run that outlasts a poll. While nothing gathers its lines, the program blocks on its output.
type background struct {
	ctx    context.Context
	cancel context.CancelFunc
	lines  chan []byte // closed after status and err are set
	held   []byte

	status  int
	err     error
	printed bool
}

func startBackground(ctx context.Context, call invocation) *background {
	b := &background{lines: make(chan []byte)}
	b.ctx, b.cancel = context.WithCancel(context.WithoutCancel(ctx))
	call.output = b
	go func() {
		defer close(b.lines)
		defer b.cancel()
		b.status, b.err = call.run(b.ctx)
		if len(b.held) > 0 {
			b.pass(append(b.held, '\n'))
		}
	}()
	return b
}

func (b *background) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if end == 0 && len(b.held) >= maxHeldLine {
		end = len(p)
	}
	if end > 0 {
		b.pass(append(b.held, p[:end]...))
		b.held = b.held[:0]
	}
	b.held = append(b.held, p[end:]...)
	return len(p), b.ctx.Err()
}

func (b *background) pass(lines []byte) {
	select {
	case b.lines <- bytes.ReplaceAll(lines, []byte("\r\n"), []byte("\n")): // a copy in any case
	case <-b.ctx.Done():
	}
}

// gather writes the lines that come within a period from the first, and tells whether the run is over.
func (b *background) gather(ctx context.Context, to io.Writer, period time.Duration) (over bool, err error) {
	deadline := time.NewTimer(quietLook)
	defer deadline.Stop()
	for begun, whole := false, true; ; {
		due := deadline.C
		if !whole {
			due = nil
		}
		select {
		case lines, more := <-b.lines:
			if !more {
				return true, nil
			}
			if !begun {
				begun, b.printed = true, true
				deadline.Reset(period)
			}
			if _, err := to.Write(lines); err != nil {
				return false, err
			}
			whole = bytes.HasSuffix(lines, []byte("\n"))
		case <-due:
			return false, nil
		case <-ctx.Done():
			return false, nil
		}
	}
}

func (b *background) stop() {
	b.cancel()
	for range b.lines { // until the run is over
	}
}
