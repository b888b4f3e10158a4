package loop

import (
	"sync"

	"github.com/tickyard/tickyard/roomd/internal/match"
)

// maxMail is how many of one stream's packets can wait for a turn. With a bound for each
// stream, a flood cannot crowd out anybody else.
const maxMail = 64

// A Sender is a stream whose packets reach a loop through its mailbox.
type Sender struct {
	stream  *match.Stream
	mailbox *mailbox
	waiting int // guarded by the mailbox
}

// NewSender returns the sender for a stream of one of the room's clients.
func (r *Room) NewSender(stream *match.Stream) *Sender {
	return &Sender{stream: stream, mailbox: &r.loop.mailbox}
}

// Send keeps a copy of a packet for the loop's next turn, and reports whether there was room.
func (s *Sender) Send(packet []byte) bool {
	m := s.mailbox
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.waiting == maxMail {
		return false
	}
	s.waiting++
	m.filling.bytes = append(m.filling.bytes, packet...)
	m.filling.letters = append(m.filling.letters, letter{s, len(m.filling.bytes)})
	return true
}

// A mailbox holds the packets that gateways have brought. The loop takes its lock once a turn.
type mailbox struct {
	mu      sync.Mutex
	filling mail

	draining mail // the loop's own
}

type mail struct {
	bytes   []byte
	letters []letter
}

type letter struct {
	from *Sender
	end  int // in bytes
}

// deliver gives each packet to its stream.
func (m *mailbox) deliver() {
	m.mu.Lock()
	m.filling, m.draining = m.draining, m.filling
	for _, l := range m.draining.letters {
		l.from.waiting = 0
	}
	m.mu.Unlock()

	start := 0
	for _, l := range m.draining.letters {
		l.from.stream.Receive(m.draining.bytes[start:l.end])
		start = l.end
	}
	clear(m.draining.letters)
	m.draining = mail{m.draining.bytes[:0], m.draining.letters[:0]}
}
