package virtual

import (
	"errors"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// An echo is a pod's handler that sends back each packet.
type echo struct {
	link   rtc.Link
	closed error
}

func (e *echo) Opened()                {}
func (e *echo) Received(packet []byte) { e.link.Send(packet) }
func (e *echo) Closed(cause error)     { e.closed = cause }

func TestADataChannelLosesWhatCrossesACutAndEndsWhenItsPeerIsSilent(t *testing.T) {
	w := newWorld(t)
	pod, client := w.NewProcess("pod"), w.NewProcess("client")
	var network WebRTC
	endpoint := network.NewEndpoint(pod)
	pod.Go(func() {
		for pod.Sleep(t.Context(), 10*time.Millisecond) {
			endpoint.Poll(pod.Now())
		}
	})
	var echoed string
	peer := network.NewPeer(client, func(packet []byte) { echoed += string(packet) })
	var handler echo
	answer, link, err := endpoint.Answer(t.Context(), peer.Offer(), &handler)
	if err != nil {
		t.Fatal(err)
	}
	handler.link = link
	peer.Accept(answer)
	if !w.RunUntil(time.Second, peer.Open) {
		t.Fatal("the channel did not open within 1s")
	}

	for _, packet := range []string{"a", "lost", "b"} {
		w.Path(client, pod).Cut = packet == "lost"
		peer.Send([]byte(packet))
		w.Run(time.Second)
	}
	if echoed != "ab" {
		t.Errorf("the client got %q, want %q", echoed, "ab")
	}
	w.Run(rtc.ConsentTimeout)
	if !errors.Is(handler.closed, rtc.ErrSilent) || !peer.Closed() {
		t.Errorf("the pod's end closed with %v and the peer's is closed: %t, want both closed by silence", handler.closed, peer.Closed())
	}
}
