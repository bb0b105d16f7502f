//go:build unix

package plugin

import (
	"os"
	"syscall"
)

// ownGroup keeps the terminal's Ctrl-C from the child, which Weir needs in order to drain.
func ownGroup() *syscall.SysProcAttr { return dieWithWeir(&syscall.SysProcAttr{Setpgid: true}) }

func killGroup(leader *os.Process) error {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // it may be empty, or the leader may have left it
	return leader.Kill()
}
