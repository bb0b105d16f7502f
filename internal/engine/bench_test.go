package engine_test

import (
	"context"
	"testing"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/sdk"
)

// BenchmarkEightLightHops moves 300-byte FlowFiles through eight steps that each set an attribute, with checkpoints
// and provenance on a real disk. With -cpu 1 the time is the engine's CPU. The source and sink count as no hop.
func BenchmarkEightLightHops(b *testing.B) {
	const hops, payload, perPoll = 8, 300, 500
	r, sent, delivered := &rig{TB: b}, 0, 0
	r.add("in", sourceType, &script{poll: func(_ context.Context, tx *sdk.Tx, state *sdk.State[int]) error {
		fetch := make([]byte, payload*min(perPoll, b.N-sent))
		for ; len(fetch) > 0; fetch, sent = fetch[payload:], sent+1 {
			tx.Receive("topic", fetch[:payload]).Route(success)
		}
		state.Set(tx, "next", sent)
		return nil
	}})
	r.add("out", sinkType, &script{batch: func(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
		delivered += len(files)
		return nil
	}})
	r.hops("in", hops, "out")
	var err error
	folder := b.TempDir()
	r.Engine, err = engine.Open(engine.Options{OpenStore: func() (store.Store, error) { return store.Open(folder, store.Options{}) }})
	r.must(err)

	b.ReportAllocs()
	b.ResetTimer()
	r.finish()
	b.StopTimer()
	r.must(r.Close())
	same(r, "delivered", delivered, b.N)
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/hops, "ns/hop")
}
