package plugin

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/redact"
	"github.com/weirflow/weir/internal/txn"
)

const (
	stopWhenIdleFor = 10 * time.Second
	firstBackoff    = 50 * time.Millisecond
	maxBackoff      = 10 * time.Second
	// healthyAfter is how long a process that did no work must have lasted for the faults before it to be forgotten.
	healthyAfter = time.Minute
	maxManifest  = 16 << 20
)

// Program is a loaded plug-in. It is safe for concurrent use.
type Program struct {
	path       string
	limits     Limits
	log        *slog.Logger
	secrets    secrets
	origin     *decl.Origin
	declared   map[string]*wire.Component
	components []*decl.Component
	digest     []byte // of its manifest

	starting  chan struct{} // held while a process starts
	processes sync.WaitGroup
	life      context.Context
	unload    context.CancelFunc

	mu        sync.Mutex
	current   *process
	status    Status
	backoff   time.Duration
	notBefore time.Time
	lastStart time.Time
	lastLife  time.Duration // of the last process, if it crashed
}

// Status is how a plug-in's process fares.
type Status struct {
	Running   bool
	PID       int // 0 unless it runs
	Restarts  int // after faults
	LastFault string
	FaultTime time.Time
}

// Load starts the program at path, reads its declarations, and stops it again. Its limits are those of the environment.
func Load(ctx context.Context, path string, log *slog.Logger) (*Program, error) {
	limits, err := limitsFromEnvironment()
	if err != nil {
		return nil, err
	}
	return limits.Load(ctx, path, log)
}

// Load is the function Load with these limits.
func (limits Limits) Load(ctx context.Context, path string, log *slog.Logger) (*Program, error) {
	p := &Program{path: path, limits: limits, starting: make(chan struct{}, 1)}
	p.log = redact.Logger(log, p.secrets.redactor)
	p.life, p.unload = context.WithCancel(context.Background())
	first, data, err := p.launch(ctx)
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	first.stop()
	<-first.gone
	var manifest wire.Manifest
	if len(data) > maxManifest {
		err = fmt.Errorf("its declarations take more than %d MB", maxManifest>>20)
	} else if err = json.Unmarshal(data, &manifest); err != nil {
		err = fmt.Errorf("read its declarations: %w", err)
	} else {
		err = manifest.Check()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.digest, p.log = digest(data), p.log.With("plugin", manifest.Name+"@"+manifest.Version)
	p.declare(&manifest)
	return p, nil
}

func digest(data []byte) []byte { return new(sha256.Sum256(data))[:] }

// Name returns the name that the plug-in gives itself.
func (p *Program) Name() string { return p.origin.Name }

// Version returns its version, as MAJOR.MINOR.PATCH and perhaps a pre-release.
func (p *Program) Version() string { return p.origin.Version }

// Components returns its declarations, the same each time.
func (p *Program) Components() []*decl.Component { return p.components }

// Status tells how its process fares.
func (p *Program) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := p.status
	if p.current != nil {
		status.Running, status.PID = true, p.current.command.pid
	}
	return status
}

// Close stops the process for good. A step that still uses it stops, with its input queued.
func (p *Program) Close() error {
	p.unload()
	p.starting <- struct{}{}
	defer func() { <-p.starting }()
	p.processes.Wait()
	return nil
}

func (p *Program) String() string { return "plug-in " + p.Name() + " " + p.Version() }

// acquire returns the running process, which stays until it is released. If patient, it waits out the pause after a fault.
func (p *Program) acquire(ctx context.Context, patient bool) (*process, error) {
	for patient {
		p.mu.Lock()
		pause := time.Until(p.notBefore)
		patient = pause > 0 && p.current == nil && p.life.Err() == nil
		p.mu.Unlock()
		if patient && !sleep(ctx, p.life.Done(), pause) && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	select {
	case p.starting <- struct{}{}:
		defer func() { <-p.starting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if p.life.Err() != nil {
		return nil, fmt.Errorf("%s has been unloaded", p)
	}
	if running := p.use(nil); running != nil {
		return running, nil
	}
	return p.restart(ctx)
}

// use counts one more user of the current process, which started becomes unless it is nil.
func (p *Program) use(started *process) *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if started != nil {
		if p.status.FaultTime.After(p.lastStart) {
			p.status.Restarts++
		}
		p.current, p.lastStart = started, time.Now()
	}
	running := p.current
	if running != nil {
		running.users++
	}
	return running
}

func (p *Program) restart(ctx context.Context) (*process, error) {
	started, manifest, err := p.launch(ctx)
	if err == nil && !bytes.Equal(digest(manifest), p.digest) {
		started.stop()
		err = errors.New("its file now declares other components than when it was loaded")
	}
	switch {
	case err == nil:
		p.use(started)
		go func() {
			<-started.gone
			p.forget(started)
		}()
		return started, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	err = fmt.Errorf("%s did not start: %w", p, err)
	p.noteFault(err, 0, false)
	return nil, &txn.LostError{Err: err}
}

func (p *Program) forget(ended *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == ended {
		p.current = nil
	}
}

func (p *Program) release(used *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if used.users--; used.users > 0 {
		return
	}
	if used.idle != nil {
		used.idle.Stop()
	}
	used.idle = time.AfterFunc(stopWhenIdleFor, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if used.users == 0 && p.current == used {
			p.current = nil
			used.stop()
		}
	})
}

func (p *Program) noteFault(err error, life time.Duration, worked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if worked || life >= healthyAfter {
		p.backoff = 0
	}
	p.backoff, p.lastLife = min(max(2*p.backoff, firstBackoff), maxBackoff), life
	p.notBefore, p.status.LastFault, p.status.FaultTime = time.Now().Add(p.backoff), err.Error(), time.Now()
}

// sleep tells whether d passed before ctx ended or stop was closed.
func sleep(ctx context.Context, stop <-chan struct{}, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
	case <-stop:
	}
	return false
}
