package sftp

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weirflow/weir/sdk"
)

// pool keeps a step's connections, by account. One is shared for as long as that holds nobody up: another is made only
// while all are busy with large files, so a step with one worker mostly has one.
type pool struct {
	dial func(context.Context, account) (*session, error)

	mu       sync.Mutex
	sessions map[account][]*session
	dialling map[account]*attempt
	sweeper  *time.Timer
	closed   bool
}

type attempt struct {
	done chan struct{}
	err  error
}

const (
	maxPerAccount = 8
	// maxIdle outlasts the usual minute between two listings.
	maxIdle = 90 * time.Second
	// maxAccounts that are idle are kept, when attributes name many servers.
	maxAccounts = 32
)

var errIdle = errors.New("the connection was closed, since it was not needed")

func newPool(dial func(context.Context, account) (*session, error)) *pool {
	return &pool{dial: dial, sessions: map[account][]*session{}, dialling: map[account]*attempt{}}
}

// acquire returns a session, which must be released. Only a large transfer asks for one of its own.
func (p *pool) acquire(ctx context.Context, a account, own bool) (*session, error) {
	for {
		p.mu.Lock()
		best, count := p.leastBusy(a)
		under := p.dialling[a]
		if best != nil && (!own || best.streaming.Load() == 0 || count >= maxPerAccount || under != nil) {
			best.users++
			p.mu.Unlock()
			return best, nil
		}
		if under != nil {
			p.mu.Unlock()
			if <-under.done; under.err != nil { // the Connection Timeout bounds the wait
				return nil, under.err
			}
			continue
		}
		under = &attempt{done: make(chan struct{})}
		p.dialling[a] = under
		p.mu.Unlock()
		s, err := p.add(ctx, a, under)
		if err == nil || best == nil {
			return s, err
		}
		own = false // the server may allow no more connections
	}
}

func (p *pool) leastBusy(a account) (best *session, count int) {
	for _, s := range p.sessions[a] {
		if s.ended.Err() != nil {
			continue
		}
		if count++; best == nil || s.streaming.Load() < best.streaming.Load() {
			best = s
		}
	}
	return best, count
}

func (p *pool) add(ctx context.Context, a account, under *attempt) (*session, error) {
	s, err := p.dial(ctx, a)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil && p.closed {
		s.end(errIdle)
		err = sdk.Transient(errIdle)
	}
	delete(p.dialling, a)
	under.err = err
	close(under.done)
	if err != nil {
		return nil, err
	}
	s.users++
	if p.sessions[a] = append(p.sessions[a], s); len(p.sessions) > maxAccounts {
		p.dropIdle(0)
	}
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(maxIdle/3, p.sweep)
	}
	return s, nil
}

func (p *pool) release(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users, s.released = s.users-1, time.Now()
}

func (p *pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.dropIdle(maxIdle); len(p.sessions) > 0 {
		p.sweeper.Reset(maxIdle / 3)
	} else {
		p.sweeper = nil
	}
}

func (p *pool) dropIdle(longerThan time.Duration) {
	for a, sessions := range p.sessions {
		p.sessions[a] = slices.DeleteFunc(sessions, func(s *session) bool {
			if s.users == 0 && time.Since(s.released) >= longerThan {
				s.end(errIdle)
			}
			return s.ended.Err() != nil
		})
		if len(p.sessions[a]) == 0 {
			delete(p.sessions, a)
		}
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.sweeper != nil {
		p.sweeper.Stop()
	}
	for _, sessions := range p.sessions {
		for _, s := range sessions {
			s.end(errIdle)
		}
	}
	clear(p.sessions)
}
