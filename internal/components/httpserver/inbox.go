package httpserver

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/weirflow/weir/sdk"
)

// patience is how long the engine may leave a source unpolled before that counts as holding it back. Shorter waits
// are usual in a busy flow, and are no reason to turn a client away.
const patience = time.Second

// An inbox passes parcels from requests to Poll. The engine does not poll under back pressure, in a pause or on a full
// disk, so the inbox refuses all while no poll comes.
type inbox struct {
	places  chan struct{} // one for each that waits
	arrived chan struct{}

	mu       sync.Mutex
	waiting  []*parcel
	unpolled *time.Timer
	lastPoll time.Time // when it ended; zero during one
	refusal  error
	closed   bool
}

func newInbox(capacity int) *inbox {
	in := &inbox{places: make(chan struct{}, capacity), arrived: make(chan struct{}, 1), lastPoll: time.Now()}
	in.unpolled = time.AfterFunc(patience, in.loseHope)
	return in
}

// refuses spares a client the sending of a body that would not be taken.
func (in *inbox) refuses() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.refusal
}

// put returns once the parcel waits for a poll, or has been refused. Its outcome tells which.
func (in *inbox) put(p *parcel) {
	in.places <- struct{}{}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.waiting = append(in.waiting, p); in.refusal != nil {
		settle(in.takeAll(), in.refusal)
	} else if len(in.waiting) == 1 {
		notify(in.arrived)
	}
}

func (in *inbox) takeAll() []*parcel {
	all := in.waiting
	in.waiting = nil
	for range all {
		<-in.places
	}
	return all
}

// poll waits for parcels, and returns those that have entered tx. The caller owes them their outcome.
func (in *inbox) poll(ctx context.Context, tx *sdk.Tx, to sdk.Rel) (parcels []*parcel) {
	in.setPolling(true)
	defer in.setPolling(false)
	for len(parcels) == 0 {
		select {
		case <-in.arrived:
		case <-ctx.Done():
			return nil
		}
		runtime.Gosched() // Go runs a woken goroutine next, which would make a transaction of each request
		in.mu.Lock()
		parcels = in.takeAll()
		in.mu.Unlock()
	}
	for _, p := range parcels {
		p.enter(tx, to)
	}
	tx.WakeAfter(0) // clients cannot wait for the next time of a schedule
	return parcels
}

func (in *inbox) setPolling(polling bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if polling {
		in.lastPoll, in.refusal = time.Time{}, nil
	} else {
		in.lastPoll = time.Now()
		in.unpolled.Reset(patience)
	}
}

func (in *inbox) loseHope() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.closed && !in.lastPoll.IsZero() && time.Since(in.lastPoll) >= patience {
		in.refusal = heldBack()
		settle(in.takeAll(), in.refusal)
	}
}

// close follows the last poll.
func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.unpolled.Stop()
	in.closed, in.refusal = true, stopping()
	settle(in.takeAll(), in.refusal)
}

func settle(parcels []*parcel, outcome error) {
	for _, p := range parcels {
		p.outcome <- outcome
	}
}

func notify(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
