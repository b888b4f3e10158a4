package child

import "syscall"

// Attributes puts a child in a process group of its own. macOS has no signal for a parent's
// death, so the children of a killed parent run on, and keep the data folder locked.
func Attributes(syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
