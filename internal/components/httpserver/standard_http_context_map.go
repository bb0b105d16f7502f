package httpserver

import (
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"
)

// ContextMap holds the requests that wait for an answer.
type ContextMap interface {
	// Register adds a request, or returns nil if too many wait.
	Register(address string) *Exchange
	// Claim removes a request and returns it, or nil. Only the one who gets it may answer it, and must.
	Claim(id string) *Exchange
}

// An Exchange is a request that waits for its answer.
type Exchange struct {
	id, address string
	lifetime    time.Duration
	answered    chan *answer
}

// An answer is what HandleHttpResponse has for a client.
type answer struct {
	status  int
	header  http.Header
	content io.ReadCloser
	size    int64
	saved   chan error // gets nil once it may be sent
}

func (a *answer) close() { _ = a.content.Close() } // it was only read

// StandardHttpContextMap holds the requests that HandleHttpRequest has received, until HandleHttpResponse answers them.
// They are connections, so none outlasts a restart.
type StandardHttpContextMap struct {
	// The most requests that may wait. One more gets 503.
	Capacity int `prop:"Maximum Outstanding Requests" default:"5000" min:"1"`
	// How long a request may wait. Then it gets 503, and its FlowFile goes on without it.
	Expiration time.Duration `prop:"Request Expiration" default:"1 min" min:"1 ms"`

	mu      sync.Mutex
	waiting map[string]*Exchange
}

// Register implements ContextMap.
func (m *StandardHttpContextMap) Register(address string) *Exchange {
	x := &Exchange{id: uuid.NewString(), address: address, lifetime: m.Expiration, answered: make(chan *answer, 1)}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.waiting) >= m.Capacity {
		return nil
	} else if m.waiting == nil {
		m.waiting = map[string]*Exchange{}
	}
	m.waiting[x.id] = x
	return x
}

// Claim implements ContextMap.
func (m *StandardHttpContextMap) Claim(id string) *Exchange {
	m.mu.Lock()
	defer m.mu.Unlock()
	x := m.waiting[id]
	delete(m.waiting, id)
	return x
}
