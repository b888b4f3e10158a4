package roomd

import "sync"

// maxMail is how many of one stream's packets can wait for a turn. With a
// bound for each stream, a flood cannot crowd out anybody else.
const maxMail = 64

// A mailbox holds the packets that relays have brought, until the loop's next
// turn. The loop takes its lock once a turn.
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
	from *stream
	end  int // in bytes
}

// post adds a copy of a packet, and reports whether there was room.
func (m *mailbox) post(from *stream, packet []byte) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if from.posted == maxMail {
		return false
	}
	from.posted++
	m.filling.bytes = append(m.filling.bytes, packet...)
	m.filling.letters = append(m.filling.letters, letter{from, len(m.filling.bytes)})
	return true
}

// deliver gives each packet to its stream.
func (m *mailbox) deliver() {
	m.mu.Lock()
	m.filling, m.draining = m.draining, m.filling
	for _, l := range m.draining.letters {
		l.from.posted = 0
	}
	m.mu.Unlock()

	start := 0
	for _, l := range m.draining.letters {
		l.from.receive(m.draining.bytes[start:l.end])
		start = l.end
	}
	clear(m.draining.letters)
	m.draining = mail{m.draining.bytes[:0], m.draining.letters[:0]}
}
