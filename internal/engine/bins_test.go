package engine_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
)

func TestABinIsReleasedByCountByAgeAndAtTheEnd(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", "a", "b", "c", "d")
		r.add("merge", processorType, merging(3, time.Minute))
		out := r.sink("out")
		r.chain("in", "merge", "out")
		r.start()
		r.pass(90 * time.Second)
		r.stop()
		in.publish("e", "f")
		r.finish()
		holds(r, "delivered", out.all(), "a+b+c", "d", "e+f")
		holds(r, "times", out.times.all(), seconds(0, 60, 90)...)
	})
}

func TestBinnedFlowFilesComeAgainAfterACrashOrAStop(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", "a", "b")
		r.add("merge", processorType, merging(4, 0))
		out := r.sink("out")
		r.chain("in", "merge", "out")
		r.start()
		r.pass(time.Second)
		same(r, "acknowledged", in.acknowledged(), 2)
		r.powerOff()
		in.publish("c")
		r.start()
		r.hold("merge")
		in.publish("d")
		r.release("merge")
		holds(r, "delivered", out.all(), "a+b+c+d")
	})
}

func TestMergesInARowAreAllFlushed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b", "c")
		r.add("second", processorType, merging(100, 0))
		r.add("first", processorType, merging(2, 0))
		out := r.sink("out")
		r.chain("in", "first", "second", "out")
		r.finish()
		holds(r, "delivered", out.all(), "a+b+c")
	})
}

func TestABinStillAgesAfterACallThatFailed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "bad").perPoll = 1
		merge := merging(100, time.Minute).batch
		r.add("merge", processorType, &script{traits: sdk.Traits{Batch: 1}, batch: func(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
			if len(files) > 0 && text(files[0]) == "bad" {
				return errors.New("refused")
			}
			return merge(ctx, tx, files)
		}})
		out := r.sink("out")
		r.chain("in", "merge", "out")
		r.start()
		r.pass(time.Minute)
		holds(r, "delivered", out.all(), "a")
		holds(r, "errors", r.failures(), "bad: refused")
	})
}

func TestAMergeWhoseResultMeetsAPassingFaultIsTriedAgain(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b")
		var calls list[int]
		r.add("merge", processorType, &script{batch: func(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
			for _, f := range files {
				f.Drop()
			}
			joined := tx.Join(files)
			if joined.Route(success); calls.add(len(files)) == 1 {
				joined.Fail(errDown)
			}
			return nil
		}})
		out := r.sink("out")
		r.chain("in", "merge", "out")
		r.finish()
		holds(r, "batches", calls.all(), 2, 2)
		same(r, "delivered and failed", []int{out.len(), len(r.failures())}, []int{1, 0})
	})
}

func TestAFlowFileHeldTwiceIsInTheLastBinOnly(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a")
		merge := merging(100, 0).batch
		r.add("merge", processorType, &script{batch: func(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
			for _, f := range files {
				f.Hold("first")
			}
			return merge(ctx, tx, files)
		}})
		out := r.sink("out")
		r.chain("in", "merge", "out")
		r.finish()
		holds(r, "delivered", out.all(), "a")
	})
}

func TestAnUpdateCannotReleaseABin(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", "a")
		merge := merging(2, 0)
		env := merge.keepEnv()
		r.add("merge", processorType, merge)
		out := r.sink("out")
		r.chain("in", "merge", "out")
		r.start()
		r.mustFail(env().Update(r.Context(), func(tx *sdk.Tx) error {
			tx.Release("bin")
			return nil
		}), "only Send and Process")
		in.publish("b")
		r.pass(0)
		holds(r, "delivered", out.all(), "a+b")
	})
}

func TestTheForksOfAHeldFlowFileGoOn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a")
		r.add("hold", processorType, &script{batch: func(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
			for _, f := range files {
				f.SetContent([]byte("before"))
				f.Fork().Route(success)
				f.Hold("bin")
				f.Fork().Route(success)
			}
			return nil
		}})
		out := r.sink("out")
		r.chain("in", "hold", "out")
		r.start()
		holds(r, "delivered", out.all(), "before", "a")
	})
}

func TestContentGoesToFilesAheadOfHeavyBins(t *testing.T) {
	withRig(t, func(r *rig) {
		const count, size = 30, 1 << 20
		in, inMemory := r.source("in"), 0
		r.transform("grow", each(func(f *sdk.File) (sdk.Rel, error) {
			f.SetContent(bytes.Repeat([]byte(text(f)), size))
			return success, nil
		}))
		r.add("merge", processorType, &script{batch: func(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
			for _, f := range files {
				inMemory += len(f.Input().Data)
				if f.Hold("bin").Count == count {
					for _, part := range tx.Release("bin") {
						part.Slice(size-1, 1)
						part.Route(success)
					}
				}
			}
			return nil
		}})
		out := r.sink("out")
		r.chain("in", "grow", "merge", "out")
		r.start()
		letters := strings.Split("abcdefghijklmnopqrstuvwxyz0123", "")
		for _, letter := range letters[:count-1] {
			in.publish(letter)
			r.pass(time.Second)
		}
		same(r, "MB that reached the bin in memory", inMemory/size, 17)

		r.powerOff()
		in.publish(letters[count-1])
		r.finish()
		holds(r, "delivered", out.all(), letters...)
		same(r, "content files left", len(r.filesIn("content")), 0)
	})
}
