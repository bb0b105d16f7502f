package mqtt

import "sync"

// maxInboxBytes bounds the messages that wait for a poll, beyond one.
const maxInboxBytes = 16 << 20

// An inbox holds messages from the connection until a poll takes them.
type inbox struct {
	limit         int
	arrived, room chan struct{}

	mu       sync.Mutex
	messages []*message
	bytes    int
}

func newInbox(limit int) *inbox {
	return &inbox{limit: limit, arrived: make(chan struct{}, 1), room: make(chan struct{}, 1)}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// put waits for room, which holds the broker back. A connection that has ended need not wait, as little more can come.
func (in *inbox) put(from *wire, m *message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for (len(in.messages) >= in.limit || in.bytes >= maxInboxBytes) && from.fault() == nil {
		in.mu.Unlock()
		select {
		case <-in.room:
		case <-from.ended.Done():
		}
		in.mu.Lock()
	}
	in.messages, in.bytes = append(in.messages, m), in.bytes+m.size()
	signal(in.arrived)
}

func (in *inbox) take() (messages []*message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	messages, in.messages, in.bytes = in.messages, nil, 0
	signal(in.room)
	return messages
}

// receipts are the acknowledgements that wait for a checkpoint, in order.
type receipts struct {
	mu      sync.Mutex
	waiting []func()
	sent    int64
}

// add returns how many must have been sent for these to be.
func (r *receipts) add(messages []*message) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range messages {
		if m.qos > 0 {
			r.waiting = append(r.waiting, m.ack)
		}
	}
	return r.sent + int64(len(r.waiting))
}

func (r *receipts) owed() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.waiting)
}

func (r *receipts) sendThrough(count int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; r.sent < count; r.sent++ {
		r.waiting[0]()
		r.waiting[0], r.waiting = nil, r.waiting[1:]
	}
}
