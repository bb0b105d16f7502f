package control

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/weirflow/weir/internal/datadir"
	"github.com/weirflow/weir/internal/engine"
)

// remote is a flow that another process holds.
type remote struct {
	folder  datadir.Folder
	process int
}

func connect(ctx context.Context, folder datadir.Folder) (*remote, error) {
	r := &remote{folder: folder}
	status, err := r.Status(ctx)
	r.process = status.Process
	return r, err
}

func (r *remote) call(ctx context.Context, asked request, visit func(Entry, io.Reader) error) (reply, error) {
	lost := func(err error) (reply, error) {
		return reply{}, cmp.Or(ctx.Err(), fmt.Errorf("lost touch with process %d, which ran the flow; try again: %w", r.process, err))
	}
	conn, err := r.folder.Dial(ctx)
	if err != nil {
		return lost(err)
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := json.NewEncoder(conn).Encode(asked); err != nil {
		return lost(err)
	}
	for in := bufio.NewReader(conn); ; {
		var next reply
		line, err := in.ReadBytes('\n')
		if err = cmp.Or(err, json.Unmarshal(line, &next)); err != nil {
			return lost(err)
		}
		if next.Entry == nil {
			return next, next.err()
		}
		var content io.Reader
		if asked.Content {
			content = &exactly{io.LimitedReader{R: in, N: next.Entry.Size}}
		}
		if err := visit(*next.Entry, content); err != nil {
			return reply{}, err
		}
		if content != nil {
			if _, err := io.Copy(io.Discard, content); err != nil {
				return lost(err)
			}
		}
	}
}

// exactly is content that must not end early.
type exactly struct{ io.LimitedReader }

func (e *exactly) Read(p []byte) (int, error) {
	n, err := e.LimitedReader.Read(p)
	if errors.Is(err, io.EOF) && e.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (r *remote) Close() error { return nil }

func (r *remote) Status(ctx context.Context) (Status, error) {
	last, err := r.call(ctx, request{Operation: opStatus}, nil)
	return last.Status, err
}

func (r *remote) SetPaused(ctx context.Context, step string, paused bool) error {
	_, err := r.call(ctx, request{Operation: opSetPaused, Step: step, Paused: paused}, nil)
	return err
}

func (r *remote) Runs(ctx context.Context) ([]engine.RunRecord, error) {
	last, err := r.call(ctx, request{Operation: opRuns}, nil)
	return last.Runs, err
}

func (r *remote) State(ctx context.Context) ([]engine.StateValue, error) {
	last, err := r.call(ctx, request{Operation: opState}, nil)
	return last.State, err
}

func (r *remote) CacheEntries(ctx context.Context, id string) ([]engine.StateValue, error) {
	last, err := r.call(ctx, request{Operation: opCache, Step: id}, nil)
	return last.State, err
}

func (r *remote) ClearState(ctx context.Context, step string) error {
	_, err := r.call(ctx, request{Operation: opClearState, Step: step}, nil)
	return err
}

func (r *remote) Seek(ctx context.Context, step, position string, commit bool) (string, error) {
	last, err := r.call(ctx, request{Operation: opSeek, Step: step, Position: position, Commit: commit}, nil)
	return last.Consequence, err
}

func (r *remote) Errors(ctx context.Context, chosen Filter, withContent bool, visit func(Entry, io.Reader) error) error {
	_, err := r.call(ctx, request{Operation: opErrors, Filter: chosen, Content: withContent}, visit)
	return err
}

func (r *remote) RetryErrors(ctx context.Context, chosen Filter) (int, error) {
	last, err := r.call(ctx, request{Operation: opRetryErrors, Filter: chosen}, nil)
	return last.Count, err
}

func (r *remote) DropErrors(ctx context.Context, chosen Filter) (int, error) {
	last, err := r.call(ctx, request{Operation: opDropErrors, Filter: chosen}, nil)
	return last.Count, err
}
