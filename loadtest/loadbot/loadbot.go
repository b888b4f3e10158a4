// Package loadbot makes the Go client cheap enough to run by the thousand, and gives it a bad
// network. It does so by replacing the driver of each match.
package loadbot

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/prefetch"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
	"github.com/tickyard/tickyard/internal/transport/impair"
)

// randomInputsPerSecond is about how often a game's own bot changes its input.
const randomInputsPerSecond = 6

// Config says how one bot differs from an ordinary client.
type Config struct {
	// Pacer ticks the bot's matches. It is required.
	Pacer *Pacer
	// Light uses the WebRTC client of package fast in place of pion, unless the gateway offers TURN.
	Light bool
	// Skim sends random inputs and acknowledges snapshots, without running the game.
	Skim    bool
	Network impair.Conditions
}

// Dial connects a bot.
func Dial(ctx context.Context, url string, client gatewayclient.Config, config Config) (*gatewayclient.Client, error) {
	needsPion := new(atomic.Bool)
	needsPion.Store(!config.Light)
	client.NewDriver = func(m *gatewayclient.Match) gatewayclient.Driver {
		return &driver{
			StandardDriver: gatewayclient.StandardDriver{Match: m},
			config:         config, needsPion: needsPion, relay: impair.New(config.Network, true, 0),
		}
	}
	return gatewayclient.Dial(ctx, url, client)
}

// A driver runs one match of a bot on its pacer.
type driver struct {
	gatewayclient.StandardDriver
	config    Config
	needsPion *atomic.Bool    // All the matches of a bot share it.
	relay     *impair.Network // It is nil on a good network.
	predictor atomic.Pointer[prediction.Predictor]

	mu    sync.Mutex
	peers []pacedPeer // The slice is replaced and never changed, so a tick can use it without mu.
}

func (d *driver) Start() {
	task := Task{Period: d.Match.TickInterval(), Tick: d.tick, Footprint: d.footprint}
	if d.relay != nil {
		task.Between = d.pump
	}
	d.config.Pacer.Add(task)
}

func (d *driver) NewPredictor(c prediction.Config) *prediction.Predictor {
	c.Skim = d.config.Skim
	predictor := prediction.New(c)
	d.predictor.Store(predictor)
	return predictor
}

func (d *driver) ToRelay(packet []byte) {
	if d.relay == nil {
		d.StandardDriver.ToRelay(packet)
	} else {
		d.relay.Outgoing(time.Now(), packet)
	}
}

func (d *driver) FromRelay(packet []byte) {
	if d.relay == nil {
		d.StandardDriver.FromRelay(packet)
	} else {
		d.relay.Incoming(time.Now(), packet)
	}
}

func (d *driver) NewPeer(c gatewayclient.PeerConfig) (gatewayclient.Peer, error) {
	switch {
	case !d.needsPion.Load():
		return newLightPeer(d, c)
	case d.relay != nil:
		return newImpairedPeer(d, c)
	}
	return d.StandardDriver.NewPeer(c)
}

func (d *driver) addPeer(p pacedPeer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.peers = append(slices.Clone(d.peers), p)
}

func (d *driver) removePeer(p pacedPeer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.peers = slices.DeleteFunc(slices.Clone(d.peers), func(other pacedPeer) bool { return other == p })
}

func (d *driver) currentPeers() []pacedPeer {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.peers
}

func (d *driver) tick(now, due time.Time) (more bool) {
	for _, p := range d.currentPeers() {
		p.Poll(now)
	}
	if d.config.Skim && rand.IntN(d.Match.Game().TickRate) < randomInputsPerSecond {
		d.setRandomInput()
	}
	return d.Match.Update(due)
}

func (d *driver) setRandomInput() {
	plan := d.Match.Game().Input
	input := plan.New()
	for i := range input {
		if rand.IntN(2) == 0 {
			input[i] = byte(rand.Uint32())
		}
	}
	plan.Clamp(input)
	_ = d.Match.SetInput(input) // It fails only for a spectator.
}

// pump passes on the packets whose delay is over.
func (d *driver) pump(now time.Time) {
	for _, p := range d.currentPeers() {
		p.Pump(now)
	}
	d.relay.Flush(now, d.StandardDriver.ToRelay, d.StandardDriver.FromRelay)
}

func (d *driver) footprint(f *prefetch.Footprint) {
	peers := d.currentPeers()
	f.Add(prefetch.Of(d), prefetch.Of(d.Match), prefetch.Slice(peers))
	for _, p := range peers {
		if light, ok := p.(*lightPeer); ok {
			light.Survey(f)
		}
	}
	if predictor := d.predictor.Load(); predictor != nil {
		predictor.Survey(f)
	}
}
