//go:build unix && !linux

package plugin

import "syscall"

// dieWithWeir has nothing to add: the child ends when its input closes.
func dieWithWeir(attributes *syscall.SysProcAttr) *syscall.SysProcAttr { return attributes }
