package netcode

// Traffic counts one end's packets. A packet sent on both links counts once.
type Traffic struct {
	Sent, SentBytes         int
	Received, ReceivedBytes int
	// Gaps is how many of the other end's packets are missing, judged by their sequence
	// numbers. It falls again when one of them arrives late.
	Gaps int
}

// A Meter counts the Traffic of one end.
type Meter struct {
	Traffic
	window uint64 // Bit n is set if the packet n before the newest has come.
}

// CountSent counts an outgoing packet.
func (m *Meter) CountSent(size int) {
	m.Sent++
	m.SentBytes += size
}

// CountReceived counts an incoming packet, unless it is a duplicate. Ahead is the
// packet's number minus the highest number received before it.
func (m *Meter) CountReceived(ahead, size int) {
	switch {
	case m.window == 0:
		m.window = ^uint64(0) // Packets before the first one do not count as gaps.
	case ahead > 0:
		m.window = m.window<<ahead | 1
		m.Gaps += ahead - 1
	case ahead <= -64 || m.window>>-ahead&1 == 1:
		return
	default:
		m.window |= 1 << -ahead
		m.Gaps--
	}
	m.Received++
	m.ReceivedBytes += size
}

// RestartNumbering keeps the totals, and takes the next packet as the first of a new sequence.
func (m *Meter) RestartNumbering() { m.window = 0 }
