package engine_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/kit/inside"
	"github.com/weirflow/weir/sdk"
)

// stagingRig starts a source and a held sink, and returns a way to stage content as the source.
func stagingRig(r *rig) (in *topic, out *table, stage func(content string) (*inside.Staged, error)) {
	var env *sdk.Env
	in, out = r.source("in"), r.sink("out")
	in.open = func(_ context.Context, opened *sdk.Env) error { env = opened; return nil }
	r.chain("in", "out")
	r.hold("out")
	r.start()
	return in, out, func(content string) (*inside.Staged, error) {
		staged, err := inside.Stage(env)
		r.must(err)
		if _, err := io.CopyN(staged, strings.NewReader(content), int64(len(content))); err != nil {
			return staged, err
		}
		return staged, staged.Finish()
	}
}

func TestStagedContentLastsAsLongAsItsFlowFile(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out, stage := stagingRig(r)
		staged, err := stage("an upload")
		r.must(err)
		in.publish("before")
		r.pass(time.Minute)
		in.decorate = func(f *sdk.File) {
			staged.Give(f, 3, 6)
			staged.Release()
			time.Sleep(2 * time.Second) // checkpoints pass before the commit
		}
		in.publish("replaced")
		r.pass(time.Minute)
		r.powerOff()
		r.start()
		r.release("out")
		r.pass(time.Minute)
		holds(r, "delivered", out.all(), "before", "upload")
		holds(r, "files", r.filesIn("content/"))
	})
}

func TestAnUploadThatDoesNotFitFailsAloneAndLeavesNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.options.DiskReserve = 4 << 20
		in, out, stage := stagingRig(r)
		r.disk.SetCapacity(12 << 20)
		staged, err := stage(strings.Repeat("x", 16<<20))
		r.mustFail(err, "4 MB of that is its reserve")
		in.publish("a")
		r.release("out")
		holds(r, "delivered meanwhile", out.all(), "a")
		staged.Release()
		r.pass(time.Minute)
		holds(r, "files", r.filesIn("content/"))
		same(r, "it went back to a checkpoint", strings.Contains(r.logged(), "going back"), false)
	})
}
