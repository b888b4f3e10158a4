package testenv

import (
	"io"
	"net"
	"testing"
	"time"
)

// SlowTCPProxy returns a loopback address that leads to a server, and holds
// all data back for at least a delay each way.
func SlowTCPProxy(tb testing.TB, server string, delay time.Duration) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	tb.Cleanup(func() { _ = listener.Close() })
	forward := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(slowWriter{to, delay}, from)
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server)
			if err != nil {
				_ = near.Close()
				continue
			}
			go forward(far, near)
			go forward(near, far)
		}
	}()
	return listener.Addr().String()
}

type slowWriter struct {
	to    io.Writer
	delay time.Duration
}

func (w slowWriter) Write(data []byte) (int, error) {
	time.Sleep(w.delay)
	return w.to.Write(data)
}
