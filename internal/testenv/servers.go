package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
)

// Ports are handed out in turn from below the range that kernels choose from,
// so that nothing takes one between the choice and its use. Each test binary
// starts at a place of its own.
const firstPort, ports = 10_000, 20_000

var portsGiven atomic.Int32

// FreeAddress returns a loopback address whose port is free for TCP and UDP.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	// A program that starts while a port is being tried inherits that socket, and keeps the port
	// for a moment. On other systems package net takes this lock itself, and twice could deadlock.
	if runtime.GOOS == "linux" {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	for range 100 {
		address := fmt.Sprint("127.0.0.1:", firstPort+(os.Getpid()*211+int(portsGiven.Add(1)))%ports)
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			continue
		}
		tcp.Close()
		if udp, err := net.ListenPacket("udp", address); err == nil {
			udp.Close()
			return address
		}
	}
	tb.Fatal("found no free port")
	return ""
}

// RealRedis runs redis-server until the test ends, and returns its URL.
func RealRedis(tb testing.TB, flags ...string) string {
	tb.Helper()
	return "redis://" + runServer(tb, "redis-server", slices.Concat(flags, []string{"--bind", "127.0.0.1", "--save", "", "--port"})...)
}

// RealNATS runs nats-server until the test ends, and returns its URL.
func RealNATS(tb testing.TB) string {
	tb.Helper()
	return "nats://" + runServer(tb, "nats-server", "--addr", "127.0.0.1", "--port")
}

// runServer starts a program whose last argument is to be a port.
func runServer(tb testing.TB, name string, args ...string) (address string) {
	tb.Helper()
	path, address := Program(tb, name, "/usr/sbin/"+name), FreeAddress(tb)
	_, port, _ := net.SplitHostPort(address)
	cmd := exec.Command(path, append(args, port)...)
	cmd.Dir = tb.TempDir()
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	awaitListener(tb, name, address)
	return address
}

func awaitListener(tb testing.TB, name, address string) {
	tb.Helper()
	Await(tb, name+" to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}
