package sdktest

import (
	"context"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/engine"
)

// Live is a run that goes on while the test acts. [Runner.Put] feeds it, and [Runner.Restart] crashes it.
type Live struct {
	runner *Runner
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// Go starts a run that does not end when idle.
func (r *Runner) Go() *Live {
	r.t.Helper()
	r.stage()
	ctx, cancel := context.WithCancel(context.Background())
	l, e, giveUp := &Live{runner: r, cancel: cancel, done: make(chan struct{})}, r.engine, r.setup.giveUp
	r.live = l
	go func() {
		defer close(l.done)
		l.err = e.Run(ctx, engine.RunOptions{GiveUp: giveUp, NoRecovery: true})
	}()
	return l
}

// Await waits until done accepts what has come out since the last Result, and returns that. It ends the test if the
// run ends first, or after a minute.
func (l *Live) Await(done func(*Result) bool) *Result {
	r := l.runner
	r.t.Helper()
	all, limit := &Result{t: r.t}, time.After(time.Minute)
	for {
		if all.files = append(all.files, r.result().files...); done(all) {
			return all
		}
		select {
		case <-l.done:
			r.t.Fatalf("the run ended (%v) after %d FlowFiles", l.err, len(all.files))
		case <-limit:
			r.t.Fatalf("still waiting after %d FlowFiles", len(all.files))
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Block holds what the processor sends in the queues after it, as a sink that is down would, until release is called.
func (r *Runner) Block() (release func()) {
	r.t.Helper()
	each := func(change func(*engine.Engine, context.Context, string) error) {
		for _, step := range r.plan.Steps {
			if strings.HasPrefix(step.ID, output) {
				r.must(change(r.engine, context.Background(), step.ID))
			}
		}
	}
	each((*engine.Engine).Pause)
	return func() { each((*engine.Engine).Resume) }
}

// Stop ends the run cleanly. It returns what came out since the last Result, and the error that ended it sooner.
func (l *Live) Stop() (*Result, error) {
	l.runner.t.Helper()
	err := l.end()
	return l.runner.result(), err
}

func (l *Live) end() error {
	l.cancel()
	<-l.done
	l.runner.live = nil
	return l.err
}
