package kafka

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// pair is two members of one group, of which the first holds both partitions, with offsets 0-99 of each unwritten.
type pair struct {
	*bed
	a, b     *sdktest.Runner
	liveA    *sdktest.Live
	releaseA func()
}

func newPair(t *testing.T, settings props) *pair {
	t.Helper()
	p := &pair{bed: newBed(t, 2)}
	settings = merge(settings, props{"heartbeat.interval.ms": 100})
	p.a, p.b = p.consumer(settings), p.consumer(settings)
	p.sendBoth(0, 100)
	p.releaseA = p.a.Block()
	p.liveA = p.a.Go()
	eventually(t, "the first member to read", func() bool { return p.committed(0) == 100 && p.committed(1) == 100 })
	return p
}

func (p *pair) sendBoth(from, to int) {
	p.sendTo(0, numbers(from, to)...)
	p.sendTo(1, numbers(from, to)...)
}

// Hazard K2.
func TestAPartitionDrainsBeforeItsNextOwnerBegins(t *testing.T) {
	for _, assignor := range []string{"CooperativeStickyAssignor", "RangeAssignor"} {
		t.Run(assignor, func(t *testing.T) {
			p := newPair(t, props{"partition.assignment.strategy": assignor})
			liveB := p.b.Go()
			awaitLog(t, p.a, "handing")
			time.Sleep(500 * time.Millisecond) // time for a member that does not wait to show it
			if strings.Contains(p.b.Log(), "begins at") {
				t.Fatalf("the next owner began while messages were unwritten:\n%s", p.b.Log())
			}

			p.releaseA()
			awaitLog(t, p.b, "begins at offset 100")
			p.sendBoth(100, 300)
			p.wantAllOnce(300, p.liveA.Await(atLeast(400)), liveB.Await(atLeast(200)))
			wantText(t, p.a.Log(), "back to the group")
			if strings.Contains(p.a.Log(), "may differ") {
				t.Errorf("an orderly hand-over warned:\n%s", p.a.Log())
			}
		})
	}
}

// Hazard K2.
func TestAHandOverThatCannotDrainWarnsAndLosesNothing(t *testing.T) {
	p := newPair(t, props{"max.poll.interval.ms": 3000})
	liveB := p.b.Go()
	awaitLog(t, p.a, "their order against those of the next owner may differ")
	awaitLog(t, p.b, "begins at offset 100")
	p.sendBoth(100, 300)
	fromB := liveB.Await(atLeast(200))

	p.releaseA()
	p.wantAllOnce(300, p.liveA.Await(atLeast(400)), fromB)
}

func TestAHandOverForgetsThePosition(t *testing.T) {
	p := newPair(t, props{"session.timeout.ms": 30_000})
	p.releaseA()
	p.b.Run().WantNothing() // it takes a partition, finds its end, and leaves
	eventually(t, "the partition to come back", func() bool { return strings.Count(p.a.Log(), "begins at") == 3 })
	wantText(t, p.a.Log(), "begins at offset 100, with 0 to read: the group's offset")
}

// Hazard K2.
func TestAMemberThatWasThrownOutSaysSo(t *testing.T) {
	b := newBed(t, 1)
	b.send(numbers(0, 100)...)
	r := b.consumer(props{"heartbeat.interval.ms": 100, "group.instance.id": "a"})
	live := r.Go()
	live.Await(atLeast(100))
	b.expel("a")
	awaitLog(t, r, "without a hand-over")
	b.send(numbers(100, 200)...)
	live.Await(atLeast(100)).Want("success", numbers(100, 200)...)
	eventually(t, "the commit", func() bool { return b.committed(0) == 200 })
}

// Hazard K2.
func TestAnOldNoteNeverMovesTheNextOwnersOffset(t *testing.T) {
	b := newBed(t, 1)
	a := b.consumer(props{"group.instance.id": "a"})
	b.send(numbers(0, 100)...)
	a.Run()
	b.send(numbers(100, 200)...)
	a.Run(sdktest.CrashAfterCommit) // its note for offset 200 is saved and not delivered
	b.expel("a")

	b.send(numbers(200, 300)...)
	b.consumer().Run().Want("success", numbers(100, 300)...)
	a.Run().Want("success", numbers(100, 200)...)
	b.wantCommitted(300)
}

// watched logs its end and its lag, which a test cannot otherwise see.
type watched struct {
	ConsumeKafka
	watching sync.WaitGroup
	closed   atomic.Bool
}

func (w *watched) Open(ctx context.Context, env *sdk.Env) error {
	if err := w.ConsumeKafka.Open(ctx, env); err != nil {
		return err
	}
	w.watching.Go(func() {
		for last := int64(-1); !w.closed.Load(); time.Sleep(10 * time.Millisecond) {
			w.member.mu.Lock()
			lag := w.member.lag()
			w.member.mu.Unlock()
			if lag != last {
				env.Log().Info(fmt.Sprintf("the lag is %d.", lag))
			}
			last = lag
		}
	})
	return nil
}

func (w *watched) Close(ctx context.Context) error {
	w.closed.Store(true)
	w.watching.Wait()
	w.member.log.Info("closing")
	return w.ConsumeKafka.Close(ctx)
}

func TestASecondProcessWithTheSameIDStopsTheFirst(t *testing.T) {
	b := newBed(t, 1)
	same := b.consuming(props{"heartbeat.interval.ms": 100, "group.instance.id": "a"})
	first := sdktest.Start(t, sdk.Source[watched](), same)
	live := first.Go()
	awaitLog(t, first, "begins at")
	b.consumer(same).Go()
	awaitLog(t, first, "closing")
	_, err := live.Stop()
	wantText(t, err, "another process has taken this member's place")
}

func TestLagGrowsUnderBackPressure(t *testing.T) {
	testserver.Slow(t)
	b := newBed(t, 1)
	b.send(numbers(0, 50)...)
	r := sdktest.Start(t, sdk.Source[watched](), b.consuming(props{"Max Poll Records": 10}), sdktest.Limit(1))
	release := r.Block()
	r.Go()
	awaitLog(t, r, "the lag is 40.")
	b.send(numbers(50, 55)...)
	awaitLog(t, r, "the lag is 45.")
	release()
	awaitLog(t, r, "the lag is 0.")
}

// Hazard K3.
func TestBackPressureOutlastsTheGroupsTimeouts(t *testing.T) {
	testserver.Slow(t)
	b := newBed(t, 1)
	const count, timeout = 1000, 3 * time.Second
	var sent []string
	for _, n := range numbers(0, count) {
		sent = append(sent, n+strings.Repeat(".", 40<<10))
	}
	uncompressed := b.dial(kgo.ProducerBatchCompression(kgo.NoCompression()))
	for _, value := range sent {
		uncompressed.Produce(b.ctx(), kgo.StringRecord(value), nil)
	}
	b.must(uncompressed.Flush(b.ctx()))

	r := sdktest.Start(t, sdk.Source[ConsumeKafka](), sdktest.Limit(10), b.consuming(props{
		"session.timeout.ms": timeout.Milliseconds(), "max.poll.interval.ms": timeout.Milliseconds(), "heartbeat.interval.ms": 100,
	}))
	release := r.Block()
	live := r.Go()
	eventually(t, "the first messages", func() bool { return r.Counter(sdk.CountRecords) > 0 })
	time.Sleep(2 * timeout)
	if n := r.Counter(sdk.CountRecords); n > count/10 {
		t.Errorf("read %d messages into a queue of 10", n)
	}
	release()
	if got := contents(live.Await(atLeast(count))); !slices.Equal(got, sent) {
		t.Errorf("got %d messages, want each of the %d once and in order", len(got), count)
	}
	if log := r.Log(); strings.Count(log, "begins at") != 1 || strings.Contains(log, "WARN") {
		t.Errorf("the member did not stay in its group:\n%s", log)
	}
}
