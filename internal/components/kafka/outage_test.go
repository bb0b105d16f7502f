package kafka

import (
	"errors"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// outage is an in-process broker that can go down. The real one is shared, and its clients go round a proxy.
type outage struct {
	*bed
	net.Listener
	cluster *kfake.Cluster

	mu   sync.Mutex
	down bool
	open []net.Conn
}

func newOutage(t *testing.T, options ...kfake.Opt) *outage {
	t.Helper()
	t.Parallel()
	o := &outage{}
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.ListenFn(func(network, address string) (_ net.Listener, err error) {
		o.Listener, err = net.Listen(network, address)
		return o, err
	}))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	o.cluster, o.bed = cluster, bedAt(t, cluster.ListenAddrs()[0], 1)
	t.Cleanup(func() { o.setDown(false) })
	return o
}

func (o *outage) Accept() (net.Conn, error) {
	conn, err := o.Listener.Accept()
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil && o.down {
		_ = conn.Close()
	} else if err == nil {
		o.open = append(o.open, conn)
	}
	return conn, err
}

func (o *outage) setDown(down bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.down = down; down {
		for _, conn := range o.open {
			_ = conn.Close()
		}
	}
}

// on answers the next request of a kind in the broker's place.
func (o *outage) on(kind kmsg.Key, answer func(kmsg.Request) (kmsg.Response, error)) {
	o.cluster.ControlKey(kind.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response, err := answer(request)
		return response, err, true
	})
}

func TestAConsumerWaitsOutAnOutage(t *testing.T) {
	o := newOutage(t)
	o.send("a")
	r := o.consumer(props{"Communications Timeout": "500 millis"})
	live := r.Go()
	live.Await(atLeast(1))

	o.setDown(true)
	awaitLog(t, r, "will try again")
	o.setDown(false)
	o.send("b")
	live.Await(atLeast(1)).Want("success", "b")
	eventually(t, "the commit", func() bool { return o.committed(0) == 2 })
}

func TestARunGivesUpOnAClusterThatIsDown(t *testing.T) {
	o := newOutage(t)
	o.send("a")
	o.setDown(true)
	consumer := sdktest.Start(t, sdk.Source[ConsumeKafka](), o.consuming(), sdktest.GiveUp(1))
	publisher := sdktest.Start(t, sdk.Sink[PublishKafka](), o.publishing(), sdktest.GiveUp(1)).Put("b")
	for _, r := range []*sdktest.Runner{consumer, publisher} {
		result, err := r.Try()
		result.WantNothing()
		wantText(t, err, "gave up", "reach Kafka at "+o.brokers)
	}

	o.setDown(false)
	publisher.Configure(o.publishing(unhurried), patient).Run().Want("success", "b")
	o.awaitStable(3)
	consumer.Configure(o.consuming(), patient).Run().Want("success", "a", "b")
}

func TestAFailedCommitIsRepeated(t *testing.T) {
	o := newOutage(t)
	o.send("a")
	o.on(kmsg.OffsetCommit, func(request kmsg.Request) (kmsg.Response, error) {
		asked := request.(*kmsg.OffsetCommitRequest)
		response := asked.ResponseKind().(*kmsg.OffsetCommitResponse)
		response.Topics = []kmsg.OffsetCommitResponseTopic{{
			Topic: asked.Topics[0].Topic, TopicID: asked.Topics[0].TopicID,
			Partitions: []kmsg.OffsetCommitResponseTopicPartition{{ErrorCode: kerr.RebalanceInProgress.Code}},
		}}
		return response, nil
	})
	r := o.consumer()
	r.Go().Await(atLeast(1))
	eventually(t, "the commit", func() bool { return o.committed(0) == 1 })
	wantText(t, r.Log(), "commit the offsets of group")
}

// lastOfEach drops all but the last copy of each value, as a table keyed by it would.
func lastOfEach(all []string) (last []string) {
	for i, value := range all {
		if !slices.Contains(all[i+1:], value) {
			last = append(last, value)
		}
	}
	return last
}

func TestAPublisherWaitsOutAnOutageInOrder(t *testing.T) {
	bothWays(t, func(t *testing.T, transactions props) {
		o := newOutage(t)
		r := o.publisher(transactions, props{"Acknowledgment Wait Time": "300 millis", "buffer.memory": 200})
		requests := 0
		o.cluster.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
			if requests++; requests == 3 {
				o.setDown(true)
			}
			return nil, nil, false
		})
		for _, value := range numbers(0, 20) {
			r.Put(value)
		}
		live := r.Go()
		awaitLog(t, r, "will try again")
		o.setDown(false)
		live.Await(atLeast(20)).Want("success", numbers(0, 20)...).Want("failure")

		got := values(o.read())
		if transactions["Use Transactions"] == false {
			got = lastOfEach(got)
		}
		wantList(t, got, numbers(0, 20)...)
	})
}

func TestABrokerThatNeverAnswersIsNotWaitedForForEver(t *testing.T) {
	bothWays(t, func(t *testing.T, transactions props) {
		o := newOutage(t)
		o.on(kmsg.Produce, func(kmsg.Request) (kmsg.Response, error) { return nil, nil })
		r := o.publisher(transactions, props{"Acknowledgment Wait Time": "500 millis"})
		r.Put("a").Put("b").Run().Want("success", "a", "b")
		wantText(t, r.Log(), "Acknowledgment Wait Time of 500ms")
		wantList(t, lastOfEach(values(o.read())), "a", "b")
	})
}

func TestACutCommitOfATransactionIsSentAgain(t *testing.T) {
	o := newOutage(t)
	o.on(kmsg.EndTxn, func(kmsg.Request) (kmsg.Response, error) { return nil, errors.New("hang up") })
	o.publisher().Put("a").Run().Want("success", "a")
	wantList(t, values(o.read()), "a")
}

func TestOnlyAMissingTopicThatTheSettingsNameIsWaitedFor(t *testing.T) {
	o := newOutage(t) // which creates no topics
	quick := props{"Max Metadata Wait Time": "1 sec"}
	r := o.publisher(quick, props{"Topic Name": "${topic}"}).Put("a", "topic", "late").Put("b", "topic", o.topic).Put("c", "topic", "late")
	wantText(t, r.Run().Want("success", "b").Want("failure", "a", "c").Files("failure")[0].Reason, `topic "late" does not exist`)

	r = o.publisher(quick, props{"Topic Name": "late"}).Put("a")
	live := r.Go()
	awaitLog(t, r, "does not exist")
	o.must(o.cluster.CreateTopic("late", 1, nil))
	live.Await(atLeast(1)).Want("success", "a").Want("failure")
}

func TestReadingGoesOnAfterAChangeOfLeader(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	b := bedAt(t, cluster.ListenAddrs()[0], 1)
	live, publisher := b.consumer().Go(), b.publisher(props{"Use Transactions": false})
	publishing := publisher.Go()
	for n, value := range numbers(0, 3) {
		b.must(cluster.MoveTopicPartition(b.topic, 0, int32(n)))
		publisher.Put(value)
		live.Await(atLeast(1)).Want("success", value)
	}
	_, err = publishing.Stop()
	b.must(err)
}
