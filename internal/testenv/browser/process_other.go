//go:build !linux

package browser

import "os/exec"

// killableWithChildren returns the function that kills cmd. Its children exit
// when they lose their parent.
func killableWithChildren(cmd *exec.Cmd) (kill func()) {
	return func() { _ = cmd.Process.Kill() }
}
