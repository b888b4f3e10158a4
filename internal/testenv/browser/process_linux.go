package browser

import (
	"os/exec"
	"syscall"
)

// killableWithChildren has cmd start in a process group of its own, and
// returns the function that kills that group.
func killableWithChildren(cmd *exec.Cmd) (kill func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
