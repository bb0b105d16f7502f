package plugin

import (
	"context"

	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

// A batch crosses in slices, so that the plug-in works on one while Weir sends the next and takes over the last.
const (
	sliceFiles = 1024
	sliceBytes = 256 << 10
)

// lookAhead transforms a batch in one series of calls, and hands out the results one by one.
type lookAhead struct {
	unit   *unit
	rest   []*txn.File
	stopAt []string
	done   int // in the last series

	instance *instance
	series   *wire.Series
	sent     []slice // whose answers are yet to be read
	current  slice
	answer   *wire.Reader // of current
}

type slice struct {
	original *wire.Original
	left     int // FlowFiles
}

func (u *unit) ahead(files []*txn.File, stopAt []string) (func(context.Context, *txn.File) (string, error), func()) {
	a := &lookAhead{unit: u, rest: files, stopAt: stopAt, done: len(files)}
	return a.transform, a.abandon
}

func (u *unit) transform(ctx context.Context, f *txn.File) (string, error) {
	transform, end := u.ahead([]*txn.File{f}, nil)
	defer end()
	return transform(ctx, f)
}

func (a *lookAhead) transform(ctx context.Context, f *txn.File) (string, error) {
	err := a.await(ctx)
	if a.rest = a.rest[1:]; err != nil {
		a.abandon()
		return "", err
	}
	a.done++
	relationship, err := a.current.original.ReadTransformed(f)
	if a.current.left--; a.current.left == 0 && a.current.original.More() {
		a.answer.Refuse("it has more results than there were FlowFiles")
	}
	if a.answer.Err() != nil {
		return "", a.instance.process.link.Check(a.answer)
	}
	return relationship, err
}

// await gets the answer that has the next FlowFile's result.
func (a *lookAhead) await(ctx context.Context) error {
	if a.current.left == 0 && len(a.sent) > 0 {
		if err := a.receive(); err != nil {
			return err
		}
	}
	if a.current.left > 0 && a.current.original.More() {
		return nil
	}
	a.abandon() // the plug-in stopped early, if any are left, and has skipped them
	if err := a.send(ctx); err != nil {
		return err
	}
	return a.receive()
}

func (a *lookAhead) send(ctx context.Context) (err error) {
	if a.instance, err = a.unit.current(); err != nil {
		return err
	}
	in := a.instance
	if a.series, err = in.process.link.Series(ctx, wire.OpTransform); err != nil {
		return err
	}
	// If calls keep ending early, the whole rest is not sent again and again.
	files, habits := a.rest[:min(len(a.rest), max(2*a.done, 1))], a.unit.knownHabits()
	a.done = 0
	for before := uint64(0); len(files) > 0; {
		count, baton := a.sliceLength(files), uint64(0)
		if count < len(files) {
			baton = in.process.lastBaton.Add(1)
		}
		message := in.message()
		a.sent = append(a.sent, slice{wire.Slice{Takes: before, Passes: baton, StopAt: a.stopAt}.Send(message, files[:count], habits), count})
		a.series.Send(message)
		files, before = files[count:], baton
	}
	return nil
}

func (a *lookAhead) sliceLength(files []*txn.File) (count int) {
	if len(a.unit.component.States) > 0 {
		return len(files) // a slice would be sent without the state that those before it leave
	}
	for size := 0; count < min(len(files), sliceFiles) && size < sliceBytes; count++ {
		size += len(files[count].Base().Content.Data)
	}
	return count
}

func (a *lookAhead) hear() (err error) {
	a.current, a.sent = a.sent[0], a.sent[1:]
	defer a.current.original.Close()
	a.answer, err = a.series.Answer(a.current.original.Serve)
	return err
}

func (a *lookAhead) receive() error {
	if err := a.hear(); err != nil {
		return err
	}
	if a.current.original.ReadSummary(a.answer); a.current.original.More() {
		a.instance.learn(a.current.original.Habits)
	}
	return a.instance.process.link.Check(a.answer)
}

// abandon waits for the calls whose results are not wanted, so that none is under way when the transaction ends.
func (a *lookAhead) abandon() {
	for len(a.sent) > 0 {
		_ = a.hear() // the next call finds out if the process has ended
	}
	a.current = slice{}
}
