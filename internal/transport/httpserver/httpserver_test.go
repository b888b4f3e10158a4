package httpserver

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// A pipeListener accepts the connections that are put in it.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func TestBehindAProxyAnIdleConnectionOutlastsGooglesLoadBalancer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener := make(pipeListener)
		go func() {
			_ = ServeBehindProxy(t.Context(), listener, http.NotFoundHandler(), slog.New(slog.DiscardHandler))
		}()
		proxy, server := net.Pipe()
		listener <- server
		if _, err := io.WriteString(proxy, "GET / HTTP/1.1\r\nHost: game\r\n\r\n"); err != nil {
			t.Fatal(err)
		}
		began := time.Now()
		_, _ = io.Copy(io.Discard, proxy)
		expect.Between(t, "the time until the server closed it", time.Since(began), 601*time.Second, 11*time.Minute)
	})
}
