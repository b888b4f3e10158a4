//go:build unix

// Command crash ends the first process of its container on the spot. Linux shields that
// process from a SIGKILL sent from within, but SIGQUIT makes Go exit with no clean-up.
package main

import "syscall"

func main() {
	if err := syscall.Kill(1, syscall.SIGQUIT); err != nil {
		panic(err)
	}
}
