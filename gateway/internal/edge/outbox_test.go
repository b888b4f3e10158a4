package edge

import (
	"fmt"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

func TestASlowClientLosesItsOldestPacketsAndNoMessage(t *testing.T) {
	drops := 0
	o := newOutbox(func(string) { drops++ })
	o.SendMessage(control.Message{Type: control.Joined})
	for i := range 100 {
		o.SendPacket(fmt.Append(nil, i, " "))
	}
	o.SendMessage(control.Message{Type: control.Ended})

	var got []byte
	for f, _ := o.next(); f.data != nil; f, _ = o.next() {
		got = append(got, f.data...)
	}
	if want := `{"type":"joined"}92 93 94 95 96 97 98 99 {"type":"ended"}`; string(got) != want || drops != 92 {
		t.Errorf("got %s after %d drops, want %s after 92", got, drops, want)
	}

	for range maxQueuedMessages + 1 {
		o.SendMessage(control.Message{Type: control.Ping})
	}
	if _, overflow := o.next(); !overflow {
		t.Errorf("the outbox took %d messages, want it to overflow after %d", maxQueuedMessages+1, maxQueuedMessages)
	}
}
