//go:build !linux && !darwin

package cli

func (c *serveCommand) Run(*invocation) error {
	return usagef("serve runs only on Linux and macOS; use dev on this system, or run each service by itself")
}
