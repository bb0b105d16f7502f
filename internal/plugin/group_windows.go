package plugin

import (
	"os"
	"syscall"
)

// ownGroup keeps the console's Ctrl-C from the child, which Weir needs in order to drain.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) error { return leader.Kill() }
