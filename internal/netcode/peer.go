package netcode

import (
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/internal/wire"
)

// A client sends one packet a tick on each link. The allowance is twice that,
// with enough saved up for the burst that follows an outage.
const (
	packetsPerTick = 4
	packetBurst    = 256
)

// A peer is what a room knows of one client.
type peer struct {
	patience  int // silence, in ticks
	allowance int // packets it may still send

	newest wire.Seq
	// Ticks since the room heard the newest packet, a fresh one on each link.
	// They stop counting at quiet.
	sinceNewest, sinceRelay, sinceDirect int

	hasBaseline bool
	baseline    sim.Tick

	flow     flow
	transfer transfer
}

const quiet = wire.MaxWaited + 1

func newPeer(tickRate, snapshotEvery int) *peer {
	return &peer{
		patience: silence.ticks(tickRate), allowance: packetBurst,
		sinceNewest: quiet, sinceRelay: quiet, sinceDirect: quiet,
		flow: newFlow(tickRate, snapshotEvery),
	}
}

func (p *peer) admit() bool {
	if p.allowance == 0 {
		return false
	}
	p.allowance--
	return true
}

func (p *peer) tick() {
	p.allowance = min(p.allowance+packetsPerTick, packetBurst)
	p.sinceNewest = min(p.sinceNewest+1, quiet)
	p.sinceRelay = min(p.sinceRelay+1, quiet)
	p.sinceDirect = min(p.sinceDirect+1, quiet)
}

// hear notes a packet that arrived after tick now.
func (p *peer) hear(packet *wire.Input, via Links, now sim.Tick) {
	// After a long quiet the numbers may have wrapped, so any packet is news.
	ahead := packet.Seq.Sub(p.newest)
	if p.sinceNewest == quiet {
		ahead = 1
	}
	// A browser can replay seconds of queued packets after an outage. Those
	// say nothing for the link's health.
	if ahead > -p.patience {
		if via == Direct {
			p.sinceDirect = 0
		} else {
			p.sinceRelay = 0
		}
	}
	if ahead <= 0 {
		return
	}
	p.newest, p.sinceNewest = packet.Seq, 0
	p.hasBaseline, p.baseline = packet.HasBaseline, packet.Baseline
	if packet.HasBaseline {
		p.flow.acknowledge(packet.Baseline, packet.Received, now)
	}
	p.transfer.acknowledge(packet)
}

// links returns where the client's packets should go. A client that doubts
// the data channel also sends on the relay, and is answered there too.
func (p *peer) links() Links {
	if p.sinceDirect > p.patience || p.sinceRelay <= p.patience {
		return Direct | Relay
	}
	return Direct
}

func (p *peer) header(kind wire.Kind, epoch wire.Epoch, now sim.Tick) wire.Header {
	return wire.Header{
		Kind: kind, Epoch: epoch, Tick: now, Direct: p.sinceDirect <= p.patience,
		HasEcho: p.sinceNewest < quiet, Echo: p.newest, Waited: p.sinceNewest - 1,
	}
}
