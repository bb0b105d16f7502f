package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/sdk"
)

// patience is how long a poll waits for messages that should be there before it asks why they are not.
const patience = 500 * time.Millisecond

// backlog is fetched messages of one partition. They stay here until a transaction has taken them, so a poll that
// fails loses nothing.
type backlog struct {
	lease    *lease
	messages []*kgo.Record
}

func (m *member) poll(ctx context.Context, tx *sdk.Tx) error {
	if err := m.await(ctx); err != nil {
		return err
	}
	taken, err := m.handOn(ctx, tx)
	if err != nil {
		return err
	}
	m.change(func() { m.save(tx, m.advance(taken)) })
	return nil
}

// await returns when there is something to hand on or to save, when the poll must make way, or at the end of input.
func (m *member) await(ctx context.Context) error {
	var waitedOnFault time.Time
	for {
		m.mu.Lock()
		m.pending = slices.DeleteFunc(m.pending, func(b backlog) bool { return !m.reading(b.lease) || len(b.messages) == 0 })
		halt, fault, lag := m.faults[haltFault], cmp.Or(m.faults[:]...), m.lag()
		ready := len(m.pending) > 0 || m.passable() || lag == 0 && m.env.UntilIdle()
		yield := m.updates > 0 || ctx.Err() != nil
		// One broker may be down while others deliver, so a fault is reported only when nothing comes.
		overdue := !waitedOnFault.IsZero() && time.Since(waitedOnFault) >= patience
		wait, cancel := context.WithCancel(ctx)
		client := m.client
		m.interrupt = cancel
		m.mu.Unlock()

		var err error
		switch {
		case halt != nil:
			err = halt
		case ready:
		case fault != nil && ctx.Err() == nil && (overdue || yield):
			err = fault
		case !yield:
			if fault != nil && waitedOnFault.IsZero() {
				waitedOnFault = time.Now()
			}
			err = m.fetch(wait, client, fault != nil, lag > 0 || m.env.UntilIdle())
			if cancel(); err == nil {
				continue
			}
		}
		cancel()
		return err
	}
}

// fetch waits for the client's next messages, and adds them to what is pending.
func (m *member) fetch(ctx context.Context, client *kgo.Client, faulty, expected bool) error {
	if faulty || expected {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	fetches := client.PollFetches(ctx)
	if fetches.IsClientClosed() {
		<-ctx.Done() // the next client interrupts this
		return nil
	}
	if ctx.Err() != nil && errors.Is(fetches.Err0(), ctx.Err()) && fetches.NumRecords() == 0 {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) && !faulty {
			m.nudge()
		}
		return nil
	}
	var err error
	m.change(func() {
		for _, fetch := range fetches {
			for _, topic := range fetch.Topics {
				for _, fetched := range topic.Partitions {
					err = cmp.Or(err, m.accept(topic, fetched))
				}
			}
		}
	})
	return err
}

// accept takes in what was fetched from one partition. The caller holds the lock.
func (m *member) accept(topic kgo.FetchTopic, fetched kgo.FetchPartition) error {
	p := partition{topic.Topic, fetched.Partition}
	l := m.leases[p]
	if l != nil && len(fetched.Records) > 0 {
		if id := topicID(topic.TopicID); id != l.topicID && id != (topicID{}) {
			m.connectAgain()
			return nil
		}
		end := fetched.LastStableOffset
		if m.conn.uncommitted {
			end = fetched.HighWatermark
		}
		l.end = max(l.end, end)
		m.pending = append(m.pending, backlog{l, fetched.Records})
	}

	err := fetched.Err
	_, session := errors.AsType[*kgo.ErrGroupSession](err)
	cut, _ := errors.AsType[*kgo.ErrDataLoss](err)
	_, tooLarge := errors.AsType[*kgo.ErrDecompressTooLarge](err)
	switch {
	case err == nil:
	case errors.Is(err, kerr.FencedInstanceID):
		m.faults[haltFault] = m.fenced()
	case session:
		if !m.joined {
			m.faults[groupFault] = m.conn.fault(fmt.Sprintf("take part in group %q", m.Group), err)
		}
	case isAny(err, kerr.OffsetOutOfRange, kerr.UnknownTopicID):
		m.connectAgain()
	case cut != nil:
		m.truncated(l, cut)
	case tooLarge:
		m.faults[haltFault] = sdk.Halt(fmt.Errorf("partition %s: %w; move past it with `weir state reset`", p, err))
	default:
		if m.awaited[p] { // its group offset could not be read, and the client does not ask twice
			m.connectAgain()
		}
		return m.conn.fault("read partition "+p.String(), err)
	}
	return nil
}

// truncated deals with a new leader that lacks messages which were already read. Others may stand at their offsets
// now, and the client has gone back to where the two logs part. The caller holds the lock.
func (m *member) truncated(l *lease, cut *kgo.ErrDataLoss) {
	if l == nil {
		return
	}
	what := fmt.Sprintf("the broker has lost offsets %d-%d, which were already read", cut.ResetTo, cut.ConsumedTo-1)
	if m.OnLoss != continueOnLoss {
		m.faults[haltFault] = haltOnLoss(l.partition, what, cut.ResetTo)
		return
	}
	m.log.Warn(fmt.Sprintf("partition %s goes on from offset %d: %s", l, cut.ResetTo, what))
	l.at.Offset, l.at.Epoch, l.committed, l.hidden = cut.ResetTo, cut.ResetToEpoch, -1, span{}
	l.id++ // notes of the offsets that are gone must not be committed
}

func (m *member) connectAgain() {
	m.reconnect = true
	m.nudge()
}

func (m *member) reading(l *lease) bool { return m.leases[l.partition] == l && !l.leaving }

func (l *lease) passable() bool { return l.hidden.from <= l.at.Offset && l.at.Offset < l.hidden.to }

func (m *member) passable() bool {
	for _, l := range m.leases {
		if l.passable() && !l.leaving {
			return true
		}
	}
	return false
}

// handOn makes FlowFiles of pending messages, within the limits, and returns how many it took of each backlog.
func (m *member) handOn(ctx context.Context, tx *sdk.Tx) (taken []int, err error) {
	began := time.Now()
	room, bytes := m.conn.maxPoll, cmp.Or(int64(m.MaxSize), math.MaxInt64)
	for _, b := range m.pending {
		n := min(room, len(b.messages))
		if m.MaxSize > 0 {
			n, bytes = fit(b.messages[:n], bytes, len(taken) == 0)
		}
		if err := m.packer.pack(ctx, tx, b.messages[:n]); err != nil {
			return nil, err
		}
		taken, room = append(taken, n), room-n
		if n < len(b.messages) || room == 0 || time.Since(began) >= m.maxTime {
			break
		}
	}
	return taken, nil
}

// fit returns how many of the messages fit in bytes, and what is left of that.
func fit(messages []*kgo.Record, bytes int64, atLeastOne bool) (int, int64) {
	for i, message := range messages {
		bytes -= int64(len(message.Key) + len(message.Value))
		if bytes < 0 && (i > 0 || !atLeastOne) {
			return i, bytes
		}
	}
	return len(messages), bytes
}

// advance moves the positions past what was taken, and returns the leases that moved. The caller holds the lock.
// One that was lost meanwhile moves too, since its FlowFiles are in the transaction.
func (m *member) advance(taken []int) (moved []*lease) {
	for i, n := range taken {
		if b := &m.pending[i]; n > 0 {
			last := b.messages[n-1]
			b.lease.at.Offset, b.lease.at.Epoch = last.Offset+1, last.LeaderEpoch
			b.messages, moved = b.messages[n:], append(moved, b.lease)
		}
	}
	m.pending = slices.DeleteFunc(m.pending, func(b backlog) bool { return len(b.messages) == 0 })
	for _, l := range m.leases {
		if l.passable() && !l.leaving {
			l.at.Offset, l.at.Epoch, moved = l.hidden.to, -1, append(moved, l)
		}
	}
	return moved
}
