package cli

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

// Pods that share their node's network cannot all have one ops port, so each may
// have a socket file, which the probe command asks.
const (
	socketScheme = "unix:"
	probeTimeout = 5 * time.Second
)

// listenOps opens what --ops-listen names.
func listenOps(address string) (net.Listener, error) {
	path, isSocket := strings.CutPrefix(address, socketScheme)
	if !isSocket {
		return listen("--ops-listen", address)
	}
	if path == "" {
		return nil, usagef("--ops-listen: name the socket, as in unix:/run/tickyard/ops")
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if conn, err := net.DialTimeout("unix", path, probeTimeout); err == nil {
			conn.Close()
		} else {
			_ = os.Remove(path) // A crash left the socket. If it cannot be removed, Listen reports that.
		}
	}
	l, err := net.Listen("unix", path)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --ops-listen", err)
	}
	return l, nil
}

type probeCommand struct {
	Path      string `arg:"" optional:"" default:"/readyz" help:"What to ask for (${default})."`
	OpsListen string `required:"" placeholder:"ADDR" help:"The service's own --ops-listen."`
}

func (c *probeCommand) Run(in *invocation) error {
	if !strings.HasPrefix(c.Path, "/") {
		return usagef("the path is %q; write /readyz, /healthz or /metrics", c.Path)
	}
	network := "tcp"
	address, isSocket := strings.CutPrefix(c.OpsListen, socketScheme)
	if isSocket {
		network = "unix"
	}
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	client := http.Client{Timeout: probeTimeout, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	response, err := client.Get("http://ops" + c.Path)
	if err != nil {
		return fmt.Errorf("no answer at %s: %w", c.OpsListen, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10))
		return fmt.Errorf("%s answered %s: %s", c.Path, response.Status, strings.TrimSpace(string(why)))
	}
	_, err = io.Copy(in.Stdout, response.Body)
	return err
}
