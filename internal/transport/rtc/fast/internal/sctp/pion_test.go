package sctp

import (
	"net"
	"slices"
	"testing"
	"time"

	pion "github.com/pion/sctp"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
)

// Wherever a link opens, both ends start at once. Here only ours does.
func TestClientRoleTalksToPion(t *testing.T) {
	ours, theirs := net.Pipe()
	done := make(chan error, 1)
	go func() { done <- echoOnce(theirs) }()
	defer func() {
		ours.Close()
		if err := <-done; err != nil {
			t.Error(err)
		}
	}()

	e := newEnd(1)
	e.Connect(time.Now())
	buffer := make([]byte, 2048)
	testenv.Await(t, "the echo", func() bool {
		e.Send([]byte("hello"))
		if packet := e.Next(time.Now(), buffer); packet != nil {
			_, _ = ours.Write(packet) // a failure shows as a missing echo
		}
		_ = ours.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
		if n, err := ours.Read(buffer); err == nil {
			e.Receive(time.Now(), buffer[:n])
		}
		return slices.Contains(e.messages, "hello")
	})
	if len(e.drops) > 0 {
		t.Errorf("dropped %q, want nothing", e.drops)
	}
}

func echoOnce(conn net.Conn) error {
	association, err := pion.ServerWithOptions(pion.WithNetConn(conn), pion.WithLoggerFactory(session.NoLog))
	if err != nil {
		return err
	}
	stream, err := association.AcceptStream()
	if err != nil {
		return err
	}
	buffer := make([]byte, 2048)
	n, protocol, err := stream.ReadSCTP(buffer)
	if err == nil {
		_, err = stream.WriteSCTP(buffer[:n], protocol)
	}
	return err
}
