package nifi

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/weirflow/weir/internal/server/api"
)

func TestSomeRunSomeWaitAndTheRestAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := newTurns()
		for range 2 { // those who give up leave their places free
			ctx, giveUp := context.WithCancel(t.Context())
			running := make(chan func(), mostRunning+mostWaiting)
			for range cap(running) {
				go func() {
					if release, err := all.take(ctx); err == nil {
						running <- release
					} else if !errors.Is(err, context.Canceled) {
						t.Error(err)
					}
				}()
			}
			synctest.Wait()
			_, err := all.take(ctx)
			if refusal, is := errors.AsType[*api.Problem](err); !is || refusal.Status != http.StatusTooManyRequests || len(running) != mostRunning {
				t.Errorf("%d run, and one more gets %v", len(running), err)
			}
			giveUp()
			synctest.Wait()
			for len(running) > 0 {
				(<-running)()
			}
		}
	})
}
