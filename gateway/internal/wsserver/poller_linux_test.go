package wsserver

import (
	"testing"

	"github.com/gobwas/ws"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestAPollerTakesOverASocketThatIsUnderTLS(t *testing.T) {
	conn := connect(t, setup{polled: true, encrypted: true}).server
	conn.mu.Lock()
	defer conn.mu.Unlock()
	_, polled := conn.pump.(*polledPump)
	expect.Equal(t, "whether it is polled", polled, true)
}

func TestAFloodOfTinyTLSRecordsEndsTheConnection(t *testing.T) {
	l := connect(t, setup{polled: true, encrypted: true, writeTimeout: testenv.Patience})
	frame := masked(ws.NewBinaryFrame(make([]byte, 60<<10)))
	for i := range len(frame) - 1 {
		if _, err := l.client.Write(frame[i : i+1]); err != nil { // Each write is one record.
			break
		}
	}
	l.awaitEnd()
	expect.Equal(t, "the drops", l.dropped(), "flood")
}
