package authority

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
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

	heard  bool // a valid packet of this epoch has come
	newest wire.Seq
	// Ticks since the room heard the newest packet, a fresh one on each link.
	// They stop counting at quiet.
	sinceNewest, sinceRelay, sinceDirect int
	// The same for a packet of an earlier epoch.
	sinceEarlierEpoch int

	hasBaseline, hadBaseline bool
	baseline                 sim.Tick // the last that it had

	flow     flow
	transfer transfer
	desync   inquiry

	serial  uint8 // of the next packet
	meter   netcode.Meter
	rtts    []netcode.Time // at most maxSamples
	sampled netcode.Links  // the link that they were measured on
}

const quiet = wire.MaxWaited + 1

func newPeer(tickRate, snapshotEvery int) *peer {
	return &peer{
		patience: netcode.Silence.Ticks(tickRate), allowance: packetBurst,
		sinceNewest: quiet, sinceRelay: quiet, sinceDirect: quiet, sinceEarlierEpoch: quiet,
		flow: newFlow(tickRate, snapshotEvery), rtts: make([]netcode.Time, 0, maxSamples),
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
	p.sinceEarlierEpoch = min(p.sinceEarlierEpoch+1, quiet)
}

// listening reports whether the client has sent anything lately, as a live one always
// does. Packets of an earlier epoch count: the client of a restored room learns the new
// epoch only from the room's packets, so the room must not wait to hear it in that epoch.
func (p *peer) listening() bool { return min(p.sinceNewest, p.sinceEarlierEpoch) <= p.patience }

// hear notes a packet of some size that arrived after tick now.
func (p *peer) hear(packet *wire.Input, size int, via netcode.Links, now sim.Tick) {
	// After a long quiet the numbers may have wrapped, so any packet is news.
	ahead := packet.Seq.Sub(p.newest)
	if p.sinceNewest == quiet {
		ahead = 1
	}
	// A browser can replay seconds of queued packets after an outage. Those
	// say nothing for the link's health.
	if ahead > -p.patience {
		if via == netcode.Direct {
			p.sinceDirect = 0
		} else {
			p.sinceRelay = 0
		}
	}
	if p.meter.CountReceived(ahead, size); ahead <= 0 {
		return
	}
	p.heard, p.newest, p.sinceNewest = true, packet.Seq, 0
	if link := p.inUse(); link != p.sampled {
		p.sampled, p.rtts = link, p.rtts[:0]
	}
	if p.hasBaseline = packet.HasBaseline; p.hasBaseline {
		if packet.Baseline != p.baseline && via == p.inUse() {
			p.sample(packet, now)
		}
		p.hadBaseline, p.baseline = true, packet.Baseline
		p.flow.acknowledge(packet.Baseline, packet.Received, now)
	}
	p.transfer.acknowledge(packet)
}

// sample measures the round trip of the snapshot that a packet is the first to
// acknowledge. The packet came some time in the last tick.
func (p *peer) sample(packet *wire.Input, now sim.Tick) {
	if len(p.rtts) < maxSamples && packet.Held < wire.MaxHeld && p.flow.find(packet.Baseline) >= 0 {
		there := (netcode.Subticks(now.Sub(packet.Baseline))*netcode.OneTick + netcode.OneTick/2).Time(p.flow.rate)
		p.rtts = append(p.rtts, max(0, there-netcode.Time(packet.Held)*netcode.Millisecond))
	}
}

func (p *peer) inUse() netcode.Links {
	if p.links() == netcode.Direct {
		return netcode.Direct
	}
	return netcode.Relay
}

// links returns where the client's packets should go. A client that doubts
// the data channel also sends on the relay, and is answered there too.
func (p *peer) links() netcode.Links {
	if p.sinceDirect > p.patience || p.sinceRelay <= p.patience {
		return netcode.Direct | netcode.Relay
	}
	return netcode.Direct
}

func (p *peer) header(kind wire.Kind, epoch wire.Epoch, now sim.Tick) wire.Header {
	return wire.Header{
		Kind: kind, Epoch: epoch, Tick: now, Serial: p.serial, Direct: p.sinceDirect <= p.patience,
		HasEcho: p.sinceNewest < quiet, Echo: p.newest, Waited: p.sinceNewest - 1,
	}
}
