package httpserver

import (
	"sync"
	"time"

	"github.com/google/uuid"
)

const maxHolds = 200

// holds keeps parcels out of the flow until their senders confirm them, as NiFi's PostHTTP does.
type holds struct {
	mu     sync.Mutex
	byID   map[string]hold
	closed bool
}

type hold struct {
	parcel *parcel
	expiry *time.Timer
}

// add takes the parcel over, unless it fails.
func (h *holds) add(p *parcel, lifetime time.Duration, expired func()) (id string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed:
		return "", stopping()
	case len(h.byID) == maxHolds:
		return "", unavailable("too many requests wait to be confirmed", nil)
	case h.byID == nil:
		h.byID = map[string]hold{}
	}
	id = uuid.NewString()
	h.byID[id] = hold{p, time.AfterFunc(lifetime, func() {
		if h.take(id) != nil {
			p.discard()
			expired()
		}
	})}
	return id, nil
}

// take returns nil if nothing is held under the id.
func (h *holds) take(id string) *parcel {
	h.mu.Lock()
	defer h.mu.Unlock()
	held, found := h.byID[id]
	if found {
		held.expiry.Stop()
		delete(h.byID, id)
	}
	return held.parcel
}

func (h *holds) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, held := range h.byID {
		held.expiry.Stop()
		held.parcel.discard()
	}
	h.byID, h.closed = nil, true
}
