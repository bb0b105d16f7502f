package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin/runner"
)

// command runs the program for go-plugin, whose own runner would give it Weir's terminal, and take the first line that it
// prints for the handshake.
type command struct {
	*exec.Cmd
	kill         context.CancelFunc
	output       *output
	stdin        io.Closer
	socketFolder string
	pid          int
	exited       chan struct{}
}

func newCommand(path string, log *slog.Logger) *command {
	ctx, kill := context.WithCancel(context.Background())
	c := &command{Cmd: exec.CommandContext(ctx, path), kill: kill, output: newOutput(log), exited: make(chan struct{})}
	c.Cmd.Stdout, c.Cmd.Stderr = &c.output.stdout, &c.output.stderr
	c.SysProcAttr, c.Cancel = ownGroup(), func() error { return killGroup(c.Process) }
	c.WaitDelay = 250 * time.Millisecond // a child of its own may hold its output open
	return c
}

func (c *command) prepare(_ hclog.Logger, wanted *exec.Cmd, socketFolder string) (_ runner.Runner, err error) {
	c.Env, c.socketFolder = wanted.Env, socketFolder
	c.stdin, err = c.StdinPipe()
	return c, err
}

func (c *command) Start(context.Context) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // Linux kills the child when the thread that started it ends
		defer runtime.UnlockOSThread()
		err := c.Cmd.Start()
		if started <- err; err != nil {
			return
		}
		_ = c.Cmd.Wait()         // ending tells how
		_ = killGroup(c.Process) // for what it left running, if anything
		c.output.close()
		close(c.exited)
	}()
	err := <-started
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("it cannot be run on this machine: %w", withPath.Err)
	} else if err == nil {
		c.pid = c.Process.Pid
	}
	return err
}

// hangUp asks the process to end.
func (c *command) hangUp() { _ = c.stdin.Close() }

// ending tells how the process ended, with its own words if it had any.
func (c *command) ending() string {
	how := c.ProcessState.String()
	if words := cmp.Or(c.output.fatal, c.output.last); words != "" {
		return how + "; " + words
	}
	return how
}

func (c *command) Wait(context.Context) error {
	<-c.exited
	return nil
}

func (c *command) Kill(context.Context) error {
	c.kill()
	return nil
}

func (c *command) Stdout() io.ReadCloser         { return c.output.handshakeReader }
func (*command) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (*command) Diagnose(context.Context) string { return "" }
func (c *command) Name() string                  { return c.Path }
func (c *command) ID() string                    { return strconv.Itoa(c.pid) }

func (*command) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*command) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
