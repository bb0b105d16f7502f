package plugin

import "syscall"

// dieWithWeir also ends a child that is too frozen to see its input close.
func dieWithWeir(attributes *syscall.SysProcAttr) *syscall.SysProcAttr {
	attributes.Pdeathsig = syscall.SIGKILL
	return attributes
}
