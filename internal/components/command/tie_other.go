//go:build unix && !linux

package command

// tieToWeir does nothing, since these systems cannot end a process with another.
func tieToWeir(int) (untie func(), err error) { return func() {}, nil }
