package kafka

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestOffsetsAreCommittedOnlyAfterTheSync(t *testing.T) {
	b := newBed(t, 1)
	b.send("a", "b")
	r := b.consumer()
	r.Run(sdktest.CrashBeforeCommit).WantNothing()
	b.wantCommitted(-1)
	r.Run().Want("success", "a", "b")
	b.wantCommitted(2)
	r.Restart().Run().WantNothing()
}

func TestTheCheckpointBeatsTheGroupsOffset(t *testing.T) {
	b := newBed(t, 1)
	b.send("a")
	r := b.consumer()
	r.Run().Want("success", "a")

	b.send("b", "c")
	r.Run(sdktest.CrashAfterCommit)
	b.wantCommitted(1)
	b.send("d")
	// The notes of the crashed run are delivered now, and must not move the group's offset back.
	r.Run().Want("success", "b", "c", "d")
	b.wantCommitted(4)
	wantText(t, r.Log(), "begins at offset 3, with 1 to read: the saved position")
}

func TestCrashesAtAnyMomentLoseAndRepeatNothing(t *testing.T) {
	b := newBed(t, 2)
	random := rand.New(rand.NewPCG(1, 2))
	r := b.consumer(props{"Max Poll Records": 7})
	const rounds, each = 8, 100
	for round := range rounds {
		b.sendTo(0, numbers(round*each, (round+1)*each)...)
		b.sendTo(1, numbers(round*each, (round+1)*each)...)
		r.Go()
		time.Sleep(time.Duration(random.IntN(120)) * time.Millisecond)
		r.Restart()
	}
	b.wantAllOnce(rounds*each, r.Run())
}

func TestAnOffsetThatSomeoneMovedIsFollowedOnce(t *testing.T) {
	for _, commit := range []bool{true, false} {
		t.Run(fmt.Sprint("commit ", commit), func(t *testing.T) {
			b := newBed(t, 1)
			b.send(numbers(0, 5)...)
			r := b.consumer(props{"Commit Offsets": commit})
			r.Run().Want("success", numbers(0, 5)...)
			b.wantCommitted(map[bool]int64{true: 5, false: -1}[commit])

			b.moveGroup(2)
			r.Run().Want("success", "2", "3", "4")
			wantText(t, r.Log(), "another member or a person has set the group's offset; the saved position was 5")
			r.Run().WantNothing()

			b.send(numbers(5, 9)...)
			b.moveGroup(8)
			r.Run().Want("success", "8")
		})
	}
}

func TestAUsedGroupIsExplained(t *testing.T) {
	b := newBed(t, 1)
	b.send("a", "b")
	b.moveGroup(1)
	r := b.consumer()
	r.Run().Want("success", "b")
	wantText(t, r.Log(), "begins at offset 1, with 1 to read: the group's offset, since the group was used before")
}

func TestLatestIsExplainedAndHeld(t *testing.T) {
	b := newBed(t, 1)
	b.send("a", "b")
	r := b.consumer(props{"Offset Reset": nil})
	r.Run().WantNothing()
	wantText(t, r.Log(), "Offset Reset is latest, so offsets 0-1 are not read")
	b.send("c")
	r.Run().Want("success", "c")
}

func TestANewPartitionIsReadFromItsStart(t *testing.T) {
	b := newBed(t, 1)
	r := b.consumer(props{"Offset Reset": "latest"})
	r.Run().WantNothing()
	grown, err := b.admin.CreatePartitions(b.ctx(), 1, b.topic)
	b.must(err)
	b.must(grown.Error())
	eventually(t, "the new partition", func() bool {
		client := b.dial()
		defer client.Close()
		return client.ProduceSync(b.ctx(), &kgo.Record{Partition: 1, Value: []byte("a")}).FirstErr() == nil
	})
	r.Run().Want("success", "a")
}

func TestOffsetResetNoneStopsUntilAPositionIsChosen(t *testing.T) {
	b := newBed(t, 1)
	b.send("a")
	r := b.consumer(props{"Offset Reset": "none"})
	_, err := r.Try()
	wantText(t, err, "has no offset", "weir state reset")
	_, err = r.Seek("start")
	b.must(err)
	r.Run().Want("success", "a")
}

// Hazard K6.
func TestAnExpiredPositionNeverJumpsToTheEnd(t *testing.T) {
	b := newBed(t, 1)
	b.send(numbers(0, 50)...)
	latest := props{"Offset Reset": "latest"}
	r := b.consumer(latest)
	r.Run().WantNothing()
	b.send(numbers(50, 120)...)
	b.expireBefore(80)

	for range 2 {
		result, err := r.Try()
		result.WantNothing()
		wantText(t, err, "offsets 50-79 were deleted before they were read", b.topic+"/0=80")
		b.wantCommitted(50)
	}
	r.Configure(b.consuming(latest, props{"Data Loss Strategy": "Continue"})).Run().Want("success", numbers(80, 120)...)
	wantText(t, r.Log(), "begins at offset 80, with 40 to read: offsets 50-79 were deleted")
}

func TestAReplacedTopicIsNoticed(t *testing.T) {
	b := newBed(t, 1)
	b.send("a", "b")
	r := b.consumer()
	r.Run().Want("success", "a", "b")
	b.replaceTopic()
	b.send("x", "y", "z") // so the saved offset looks sound

	result, err := r.Try()
	result.WantNothing()
	wantText(t, err, "the topic was deleted and made again after it was read up to offset 2")
	said, err := r.Seek(b.topic + "/0=0")
	b.must(err)
	wantText(t, said, "with 3 to read and 0 skipped")
	r.Run().Want("success", "x", "y", "z")
}

func TestATopicReplacedDuringARunIsNoticed(t *testing.T) {
	testserver.Slow(t)
	b := newBed(t, 1)
	b.send("a", "b")
	r := b.consumer(props{"Data Loss Strategy": "Continue"})
	live := r.Go()
	live.Await(atLeast(2))
	b.replaceTopic()
	b.send("x", "y", "z")
	live.Await(atLeast(3)).Want("success", "x", "y", "z")
	wantText(t, r.Log(), "the topic was deleted and made again")
}

func TestSeek(t *testing.T) {
	b := newBed(t, 2)
	began := time.Now().Add(-10 * time.Hour).Truncate(time.Second)
	for n, value := range numbers(0, 4) {
		b.produce(&kgo.Record{Value: []byte(value), Timestamp: began.Add(time.Duration(n) * time.Hour)})
	}
	r := b.consumer()
	r.Run()
	for _, c := range []struct {
		to, says string
		from     int
	}{
		{"start", "/0 will begin at offset 0, so offsets 0-3 are read again", 0},
		{" 0 = 3, 1=end ", "/1 will begin at offset 0, as before", 3},
		{began.Add(time.Minute).In(time.FixedZone("", 8*3600)).Format(time.RFC3339), "offsets 1-3 are read again", 1},
		{"-8h30m", "offsets 2-3 are read again", 2},
		{"2999-01-01Z", "/0 will begin at offset 4, as before", 4},
	} {
		said, err := r.Seek(c.to)
		b.must(err)
		wantText(t, said, c.says)
		r.Restart().Run().Want("success", numbers(c.from, 4)...)
		b.wantCommitted(4)
	}

	b.send("4", "5")
	for to, says := range map[string]string{
		"3": "each of the 2 partitions has its own offsets", "0=7": "offsets 0 to 6, not at 7", "2=0": `"2" is not a partition`,
		"0=1,0=2": "named twice", "2024-03-01 08:00": "no time zone", "soon": "is not a position", "0=-1": "is not a position",
	} {
		_, err := r.Seek(to)
		wantText(t, err, says)
	}
	said, err := r.Seek("end")
	b.must(err)
	wantText(t, said, "offsets 4-5 are skipped")
	r.Run().WantNothing()
}

func TestARestartTakesOverTheSameStaticMember(t *testing.T) {
	b := newBed(t, 1)
	member := func() string {
		groups, err := b.admin.DescribeGroups(b.ctx(), b.topic)
		b.must(err)
		members := groups[b.topic].Members
		if len(members) != 1 || members[0].InstanceID == nil {
			t.Fatalf("want one static member, got %+v", members)
		}
		return *members[0].InstanceID
	}
	// Were the old member waited for, the test would run out of time.
	r := b.consumer(props{"session.timeout.ms": 300_000, "max.poll.interval.ms": 300_000})
	b.send("a")
	r.Go().Await(atLeast(1))
	before := member()

	b.send("b")
	r.Restart().Go().Await(func(got *sdktest.Result) bool { return strings.Join(contents(got), "") == "b" })
	if after := member(); after != before {
		t.Errorf("the member was %s and is now %s", before, after)
	}
}
