package sctp

import (
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestAnInitAfterOurCookieEchoChangesNothing(t *testing.T) {
	client, server := newEnd(1), newEnd(2)
	client.Connect(epoch)
	server.Receive(epoch, client.Next(epoch, nil))
	client.Receive(epoch, server.Next(epoch, nil))
	cookieEcho := client.Next(epoch, nil)

	stale := newEnd(3)
	stale.Connect(epoch)
	client.Receive(epoch, stale.Next(epoch, nil))
	expect.Equal(t, "the peer's tag", client.peerTag, 2)

	server.Receive(epoch, cookieEcho)
	never := func() bool { return false }
	exchange(epoch, client, server, never)
	client.Send([]byte("hello"))
	exchange(epoch, client, server, never)
	expect.Equal(t, "messages that the server got", len(server.messages), 1)
}
