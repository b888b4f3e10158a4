// Package child holds the attributes of serve's child processes, which differ between systems.
package child

import "syscall"

// Attributes puts a child in a process group of its own, so that a terminal's Ctrl-C reaches only
// its parent, which then stops its children in order. If the parent dies, the child gets a signal.
func Attributes(whenOrphaned syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: whenOrphaned}
}
