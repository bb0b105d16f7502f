package command

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// tieToWeir has the kernel kill a process group when Weir ends, however it does. A parent-death signal would reach only
// the first process. Weir holds both ends of a pipe, and each is set to send the group SIGKILL when the other closes.
func tieToWeir(group int) (untie func(), err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	untie = func() { _, _ = unix.Close(ends[0]), unix.Close(ends[1]) }
	for _, end := range ends {
		for _, setting := range [][2]int{{unix.F_SETOWN, -group}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
			// A sandbox's kernel may lack these, and the command must still run there.
			if _, err := unix.FcntlInt(uintptr(end), setting[0], setting[1]); err != nil && !errors.Is(err, unix.EINVAL) {
				untie()
				return nil, fmt.Errorf("tie the command to Weir: %w", err)
			}
		}
	}
	return untie, nil
}
