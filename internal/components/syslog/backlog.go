package syslog

import "sync"

// maxBacklogBytes bounds the backlog where messages are large.
const maxBacklogBytes = 16 << 20

type message struct {
	data    []byte
	sender  string
	damaged bool // it is too long, or lacks its end
}

// A backlog holds messages between the sockets and the flow.
type backlog struct {
	capacity int
	arrived  chan struct{}

	mu       sync.Mutex
	room     sync.Cond
	messages []message
	bytes    int
	dropped  int64
	closed   bool
}

func newBacklog(capacity int) *backlog {
	b := &backlog{capacity: capacity, arrived: make(chan struct{}, 1)}
	b.room.L = &b.mu
	return b
}

func (b *backlog) full() bool { return len(b.messages) >= b.capacity || b.bytes >= maxBacklogBytes }

// put waits for room, which holds a TCP sender back.
func (b *backlog) put(m message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.full() && !b.closed {
		b.room.Wait()
	}
	b.add(m)
}

// offer counts a message that finds no room. To wait would only have the kernel drop others, uncounted.
func (b *backlog) offer(m message) (taken bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.full() {
		b.dropped++
		return false
	}
	b.add(m)
	return true
}

func (b *backlog) add(m message) {
	if !b.closed {
		b.messages, b.bytes = append(b.messages, m), b.bytes+len(m.data)
		b.signal()
	}
}

func (b *backlog) signal() {
	select {
	case b.arrived <- struct{}{}:
	default:
	}
}

// take returns up to most messages, and how many were dropped since the last call.
func (b *backlog) take(most int) (taken []message, dropped int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if taken, b.messages = b.messages, nil; len(taken) > most {
		taken, b.messages = taken[:most], taken[most:]
		b.signal()
	}
	for _, m := range taken {
		b.bytes -= len(m.data)
	}
	dropped, b.dropped = b.dropped, 0
	b.room.Broadcast()
	return taken, dropped
}

// abandon releases those who wait, when nothing will be taken any more.
func (b *backlog) abandon() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.room.Broadcast()
}
