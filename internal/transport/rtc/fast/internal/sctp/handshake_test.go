package sctp

import (
	"fmt"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// cookieEchoed returns a client whose COOKIE ECHO has yet to reach the server.
func cookieEchoed() (client, server *end, cookieEcho []byte) {
	client = newEnd(1)
	server = newEnd(2)
	client.Connect(epoch)
	server.Receive(epoch, client.Next(epoch, nil))
	client.Receive(epoch, server.Next(epoch, nil))
	return client, server, client.Next(epoch, nil)
}

func expectMessagesBothWays(t *testing.T, a, b *end) {
	t.Helper()
	never := func() bool { return false }
	exchange(epoch, a, b, never)
	a.Send([]byte("a"))
	b.Send([]byte("b"))
	exchange(epoch, a, b, never)
	expect.Equal(t, "the messages", fmt.Sprint(a.messages, b.messages), "[b] [a]")
}

func TestAnInitAfterOurCookieEchoIsAnsweredAndChangesNothing(t *testing.T) {
	client, server, cookieEcho := cookieEchoed()
	stale := newEnd(3)
	stale.Connect(epoch)
	client.Receive(epoch, stale.Next(epoch, nil))
	expect.Equal(t, "the peer's tag", client.peerTag, 2)

	stale.Receive(epoch, client.Next(epoch, nil))
	expect.Equal(t, "the tag in the INIT ACK", stale.peerTag, 1)

	server.Receive(epoch, cookieEcho)
	expectMessagesBothWays(t, client, server)

	client.Receive(epoch, stale.Next(epoch, nil))
	expect.Equal(t, "the peer's tag after a stale COOKIE ECHO", client.peerTag, 2)
}

// A peer that keeps no state for an INIT may start its own handshake just after it answers ours.
// It then has a new tag and TSN, and ignores our COOKIE ECHO.
func TestAPeerMayAnswerWithOneTagAndThenConnectWithAnother(t *testing.T) {
	client, _, _ := cookieEchoed()
	peer := &end{}
	peer.Association = New(Config{LocalPort: 5000, RemotePort: 5000, Tag: 3, TSN: 1 << 30}, peer)
	peer.Connect(epoch)
	expectMessagesBothWays(t, client, peer)
}
