package gateway

import (
	"fmt"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

func TestASlowClientLosesItsOldestPacketsAndNoMessage(t *testing.T) {
	drops := 0
	o := outbox{wake: make(chan struct{}, 1), drop: func(string) { drops++ }}
	o.message(control.Message{Type: control.Joined})
	for i := range 100 {
		o.packet(fmt.Append(nil, i, " "))
	}
	o.message(control.Message{Type: control.Ended})

	var got []byte
	for f, _ := o.next(); f.data != nil; f, _ = o.next() {
		got = append(got, f.data...)
	}
	if want := `{"type":"joined"}92 93 94 95 96 97 98 99 {"type":"ended"}`; string(got) != want || drops != 92 {
		t.Errorf("got %s after %d drops", got, drops)
	}

	for range maxQueuedMessages + 1 {
		o.message(control.Message{Type: control.Ping})
	}
	if _, overflow := o.next(); !overflow {
		t.Error("messages pile up without end")
	}
}
