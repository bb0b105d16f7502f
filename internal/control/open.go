package control

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weirflow/weir/internal/datadir"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/store"
)

// patience is how long to wait for a holder that does not answer: a brief command, or a run that is just starting.
const patience = 15 * time.Second

// Hold takes a data folder, and makes it if it is missing. It fails if another process runs a flow there.
func Hold(ctx context.Context, folder datadir.Folder, options engine.Options) (*Local, error) {
	local, holder, err := attach(ctx, folder, options)
	if holder != nil {
		_ = holder.Close()
		return nil, fmt.Errorf("process %d is running a flow in %s; stop it first, or choose another folder with --data", holder.process, folder)
	}
	return local, err
}

// Reach returns the flow in a folder: through the process that runs it or, if none does, by holding the folder.
func Reach(ctx context.Context, folder datadir.Folder) (Flow, error) {
	local, holder, err := attach(ctx, folder, engine.Options{})
	switch {
	case err != nil:
		return nil, err
	case holder != nil:
		return holder, nil
	}
	return local, nil
}

func attach(ctx context.Context, folder datadir.Folder, options engine.Options) (*Local, *remote, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf(
		"another weir command holds %s, and has neither finished nor answered in %s", folder, patience))
	defer cancel()
	for {
		unlock, err := folder.TryLock()
		if err != nil {
			return nil, nil, fmt.Errorf("cannot use %s as a data folder: %w", folder, err)
		}
		if unlock != nil {
			options.OpenStore = func() (store.Store, error) { return store.Open(string(folder), store.Options{}) }
			opened, err := engine.Open(options)
			if err != nil {
				return nil, nil, errors.Join(err, unlock())
			}
			return &Local{Engine: opened, folder: folder, unlock: unlock}, nil, nil
		}
		if holder, err := connect(ctx, folder); err == nil {
			return nil, holder, nil
		}
		select {
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
