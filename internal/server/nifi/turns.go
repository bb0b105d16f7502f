package nifi

import (
	"context"
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/weirflow/weir/internal/server/api"
)

// A large conversion takes much memory from the flows, and one that waits holds its file.
const (
	mostRunning = 2
	mostWaiting = 6
)

// turns limits imports and exports, from reading the file to compiling the result.
type turns struct{ present, running *semaphore.Weighted }

func newTurns() turns {
	return turns{semaphore.NewWeighted(mostRunning + mostWaiting), semaphore.NewWeighted(mostRunning)}
}

func (t turns) take(ctx context.Context) (release func(), err error) {
	if !t.present.TryAcquire(1) {
		return nil, api.Refuse(http.StatusTooManyRequests, "%d imports and exports are under way, which is the limit; try again in a moment", mostRunning+mostWaiting)
	} else if err := t.running.Acquire(ctx, 1); err != nil {
		t.present.Release(1)
		return nil, err
	}
	return func() {
		t.running.Release(1)
		t.present.Release(1)
	}, nil
}
