package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

// process is one life of a plug-in.
type process struct {
	program *Program
	command *command
	client  *goplugin.Client
	link    *wire.Link
	started time.Time
	gate    gate
	worked  atomic.Bool // a transaction has come back

	lastNumber atomic.Uint64
	lastBaton  atomic.Uint64
	instances  sync.Map // *instance, by number
	services   sync.Map // those of other processes that it may use, by number

	stopping context.Context
	stop     context.CancelFunc
	gone     chan struct{}
	fault    error // once it is gone

	// The program's mutex guards these.
	users int
	idle  *time.Timer
}

// lastWords is how long a process that has closed its link, or been asked to stop, has to end by itself.
const lastWords = 2 * time.Second

// launch starts a process, and returns it with its manifest.
func (p *Program) launch(ctx context.Context) (*process, []byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.limits.Silence, fmt.Errorf("it did not answer as a plug-in within %s", p.limits.Silence))
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()
	c := &process{program: p, command: newCommand(p.path, p.log), started: time.Now(), gone: make(chan struct{})}
	c.stopping, c.stop = context.WithCancel(p.life)
	c.gate.trials = make(chan struct{}, 1)
	defer context.AfterFunc(ctx, c.command.kill)()
	c.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: wire.Handshake, VersionedPlugins: wire.Versions(nil), RunnerFunc: c.command.prepare,
		Logger: hclog.NewNullLogger(), StartTimeout: 2 * p.limits.Silence,
		AutoMTLS: runtime.GOOS == "windows", // where it listens on a port, and not in a private folder
	})
	control, stream, err := c.connect()
	if err != nil {
		c.stop()
		return nil, nil, c.abandon(ctx, err)
	}
	c.link = wire.NewLink(stream, wire.Side{
		Serve: c.serve, Notice: c.notice, Wary: true, CallLimit: p.limits.Call, CancelLimit: p.limits.Silence,
		Admit: c.admit, Explain: c.explain,
	})
	go c.link.Listen()
	go c.takePulse(control)
	p.processes.Go(c.watch)

	answer, err := c.link.Call(ctx, wire.OpDescribe, wire.NewWriter(), nil)
	if err != nil {
		c.stop()
		return nil, nil, cmp.Or(context.Cause(ctx), err)
	}
	return c, answer.Bytes(), nil
}

func (c *process) connect() (goplugin.ClientProtocol, net.Conn, error) {
	control, err := c.client.Client()
	if err != nil {
		return nil, nil, err
	}
	// The folder goes at once, so that nobody else connects, and nothing stays behind if Weir is killed.
	defer func() { _ = os.RemoveAll(c.command.socketFolder) }()
	listener, err := net.ListenUnix("unix", wire.Socket(c.command.socketFolder))
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = listener.Close() }()
	if _, err := control.Dispense(wire.LinkName); err != nil {
		return nil, nil, err
	}
	_ = listener.SetDeadline(time.Now().Add(lastWords)) // it has connected by now, unless it is faulty
	socket, err := listener.AcceptUnix()
	if err != nil {
		return nil, nil, err
	}
	return control, wire.Widen(socket), nil
}

// abandon ends a process that did not connect, and says why in the user's terms.
func (c *process) abandon(ctx context.Context, err error) error {
	cmd := c.command
	defer func() { _ = os.RemoveAll(cmd.socketFolder) }()
	if cmd.pid == 0 {
		return cmp.Or(context.Cause(ctx), err)
	}
	cmd.kill()
	<-cmd.exited
	switch protocol := cmd.output.protocol(); {
	case protocol > wire.Version:
		return fmt.Errorf("it was built for a newer Weir: it speaks plug-in protocol %d, and this Weir speaks up to %d; "+
			"upgrade Weir, or build it with this release's SDK", protocol, wire.Version)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case protocol == 0:
		return fmt.Errorf("it ended before it answered as a plug-in (%s); its main function must call plugin.Main", c.program.secrets.mask(cmd.ending()))
	}
	return fmt.Errorf("connect to it: %w", err)
}

var errFrozen = errors.New("it stopped answering")

// takePulse counts missed beats, and not time, so that a Weir which was itself suspended blames nobody.
func (c *process) takePulse(control goplugin.ClientProtocol) {
	const beats = 10
	limit := c.program.limits.Silence
	tick, answered := time.NewTicker(limit/beats), make(chan error, 1)
	defer tick.Stop()
	for missed := 0; missed <= beats; {
		select {
		case <-c.link.Broken():
			return
		case <-answered: // an error means that the link is about to break
			missed = 0
		case <-tick.C:
			if missed++; missed == 1 {
				go func() { answered <- control.Ping() }()
			}
		}
	}
	c.link.Break(fmt.Errorf("%w for %s", errFrozen, limit))
}

// watch sees to the end of the process, whichever side brings it about. go-plugin tidies up by itself then; its Kill
// would write to the closed socket, and complain of that on Weir's stderr.
func (c *process) watch() {
	cmd, p := c.command, c.program
	select {
	case <-c.link.Broken():
	case <-cmd.exited:
		sleep(c.stopping, c.link.Broken(), lastWords) // what it sent last may still be on its way
	case <-c.stopping.Done():
	}
	life, asked := time.Since(c.started), c.stopping.Err() != nil
	cause := c.link.Cause()
	_, overdue := errors.AsType[*wire.OverdueError](cause)
	killed := overdue || errors.Is(cause, errFrozen) || errors.Is(cause, wire.ErrMalformed)
	if !killed {
		cmd.hangUp()
		sleep(context.Background(), cmd.exited, lastWords)
	}
	cmd.kill()
	<-cmd.exited
	c.link.Break(net.ErrClosed)

	name := "the plug-in"
	if p.origin != nil {
		name = p.String()
	}
	switch {
	case asked:
		c.fault = errors.New(name + " was stopped")
	case errors.Is(cause, wire.ErrMalformed):
		c.fault = fmt.Errorf("%s was ended, as it sent %w", name, cause)
		if trial := c.gate.tried.Load(); trial != nil {
			trial.Guilty.Store(true) // which is not looked at if its job has ended
		}
	case killed:
		c.fault = fmt.Errorf("%s was ended, as %w", name, cause)
	default:
		c.fault = fmt.Errorf("%s crashed (%s)", name, p.secrets.mask(cmd.ending()))
	}
	if overdue {
		life = 0 // it tells nothing of how long the process lasts by itself
	}
	if !asked && p.origin != nil {
		p.noteFault(c.fault, life, c.worked.Load())
		p.log.Warn("the process ended, and starts again", "cause", c.fault)
	}
	p.forget(c)
	close(c.gone)
	c.stop()
	for _, each := range c.instances.Range {
		if in, ok := each.(*instance); ok {
			go in.unit.afterLoss()
		}
	}
}

func (c *process) explain() error {
	<-c.gone
	return &txn.LostError{Err: c.fault}
}

// lost returns why the process cannot be called any more, or nil.
func (c *process) lost() error {
	select {
	case <-c.link.Broken():
		return c.explain()
	default:
		return nil
	}
}
