//go:build unix

package command

import (
	"errors"
	"os/exec"
	"syscall"
)

// A group is a program and all that it starts, but for what makes a session or group of its own.
type group struct {
	id     int
	untied func()
}

func startGroup(command *exec.Cmd) (*group, error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a session has no terminal to ask for a password on
	if err := command.Start(); err != nil {
		return nil, err
	}
	g := &group{id: command.Process.Pid}
	var err error
	if g.untied, err = tieToWeir(g.id); err != nil {
		g.signal(syscall.SIGKILL)
		return nil, errors.Join(err, command.Wait())
	}
	return g, nil
}

func (g *group) interrupt() { g.signal(syscall.SIGTERM) }

// kill must be called once.
func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	g.untied()
}

func (g *group) signal(s syscall.Signal) { _ = syscall.Kill(-g.id, s) } // it may have ended
