package kafka

import (
	"context"
	"slices"
	"strings"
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

// wantAllOnce checks that, taken in the order given, the results hold each partition's offsets once and in order.
func (p *pair) wantAllOnce(count int, results ...*sdktest.Result) {
	p.t.Helper()
	got := map[string][]string{}
	for _, result := range results {
		for _, f := range result.Files("success") {
			got[f.Attributes["kafka.partition"]] = append(got[f.Attributes["kafka.partition"]], f.Content)
		}
	}
	wantList(p.t, got["0"], numbers(0, count)...)
	wantList(p.t, got["1"], numbers(0, count)...)
	eventually(p.t, "the last commits", func() bool { return p.committed(0) == int64(count) && p.committed(1) == int64(count) })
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

// watched logs its end, which a test cannot otherwise wait for.
type watched struct{ ConsumeKafka }

func (w *watched) Close(ctx context.Context) error {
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
	eventually(t, "the first messages", func() bool { return r.Counter(sdk.Records) > 0 })
	time.Sleep(2 * timeout)
	if n := r.Counter(sdk.Records); n > count/10 {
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
