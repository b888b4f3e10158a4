package client

import (
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fakegateway"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
)

// A scriptedCluster plays the gateway, the room and the data channels of a transcript.
type scriptedCluster struct {
	t       *testing.T
	record  func(kind string, value any)
	regions *fakegateway.Regions

	mu      sync.Mutex
	refusal *control.Problem
	pinging bool
	open    []*fakegateway.Conn // These are the WebSockets that neither side has closed, oldest first.
	// These are the last WebSockets to have been welcomed and joined.
	welcomed, joined *fakegateway.Conn
	room             *fakegateway.Room
	peers            []*fakePeer
	snapshotLinks    []any
	relayUsed        bool
}

func newScriptedCluster(t *testing.T, record func(string, any)) *scriptedCluster {
	c := &scriptedCluster{t: t, record: record}
	c.regions = fakegateway.Start(t, fakegateway.Config{Serve: c.serve, SignIn: c.signIn})
	return c
}

func (c *scriptedCluster) signIn(name string) *control.Problem {
	c.record("client signs-in", control.SignIn{Name: name})
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.refusal
}

func (c *scriptedCluster) serve(conn *fakegateway.Conn) {
	c.mu.Lock()
	c.open = append(c.open, conn)
	c.mu.Unlock()
	c.record("client dials", fields{"region": conn.Region})
	conn.Serve(c.receiveText, func(packet []byte) { c.receivePacket(netcode.Relay, &c.relayUsed, packet) })
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.open, conn); i >= 0 {
		c.open = slices.Delete(c.open, i, i+1)
		c.record("client hangs-up", fields{"region": conn.Region})
	}
}

// newest returns the newest WebSocket that is open. The caller holds the mutex.
func (c *scriptedCluster) newest() *fakegateway.Conn {
	if len(c.open) == 0 {
		c.t.Fatal("no WebSocket is open")
	}
	return c.open[len(c.open)-1]
}

func (c *scriptedCluster) receiveText(text []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.pinging || fromJSON[control.Message](text).Type != control.Pong {
		c.record("client sends", json.RawMessage(text))
	}
}

func (c *scriptedCluster) receivePacket(via netcode.Links, used *bool, packet []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*used = true
	if c.room != nil {
		c.room.Receive(via, packet)
	}
}

// takeLinksUsed returns the links that game packets have come on since the last call.
func (c *scriptedCluster) takeLinksUsed() []any {
	c.mu.Lock()
	defer c.mu.Unlock()
	links := []any{}
	if c.relayUsed {
		links = append(links, "relay")
	}
	c.relayUsed = false
	for _, p := range c.peers {
		if p.used {
			links = append(links, p.number)
		}
		p.used = false
	}
	return links
}

func (c *scriptedCluster) sendSnapshot(packet []byte) {
	c.mu.Lock()
	links, relay, peers := c.snapshotLinks, c.joined, c.peers
	c.mu.Unlock()
	for _, link := range links {
		if number, ok := link.(float64); ok {
			peers[int(number)-1].config.OnMessage(packet)
		} else if relay != nil {
			relay.SendPacket(packet)
		}
	}
}

func (c *scriptedCluster) ping() {
	for {
		select {
		case <-time.After(time.Second):
			c.mu.Lock()
			conn := c.welcomed
			c.mu.Unlock()
			conn.Send(control.Message{Type: control.Ping})
		case <-c.t.Context().Done():
			return
		}
	}
}

func (c *scriptedCluster) perform(kind string, value []byte) {
	if kind == "gateway sends" {
		c.recipient(value).SendText(value)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch kind {
	case "gateway hangs-up":
		go c.newest().Close()
		c.open = c.open[:len(c.open)-1]
	case "regions":
		c.regions.Set(fromJSON[[]fakegateway.Region](value))
	case "region becomes":
		r := fromJSON[fakegateway.Region](value)
		c.regions.SetState(r.Name, r.State)
	case "gateway pings":
		c.pinging = true
		go c.ping()
	case "gateway refuses-guests":
		c.refusal = fromJSON[*control.Problem](value)
	case "room starts":
		c.room = fakegateway.StartRoom(testgame.Sim(testgame.Game), c.sendSnapshot)
		c.t.Cleanup(c.room.Stop)
	case "room restores":
		c.room.Restore()
	case "room sends":
		c.snapshotLinks = fromJSON[[]any](value)
	case "channel opens":
		c.peers[fromJSON[int](value)-1].config.OnOpen()
	case "channel fails":
		c.peers[fromJSON[int](value)-1].config.OnClose(nil)
	default:
		c.t.Fatalf("there is no step %q", kind)
	}
}

// recipient returns the WebSocket that a message is to be sent on.
func (c *scriptedCluster) recipient(text []byte) *fakegateway.Conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	conn := c.newest()
	switch fromJSON[control.Message](text).Type {
	case control.Welcome:
		c.welcomed = conn
	case control.Joined:
		c.joined = conn
	}
	return conn
}

// newDriver gives a match data channels that lead to the scripted room.
func (c *scriptedCluster) newDriver(m *gatewayclient.Match) gatewayclient.Driver {
	return fakePeerDriver{gatewayclient.StandardDriver{Match: m}, c}
}

type fakePeerDriver struct {
	gatewayclient.StandardDriver
	cluster *scriptedCluster
}

func (d fakePeerDriver) NewPeer(config gatewayclient.PeerConfig) (gatewayclient.Peer, error) {
	c := d.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &fakePeer{cluster: c, config: config, number: len(c.peers) + 1}
	c.peers = append(c.peers, p)
	return p, nil
}

type fakePeer struct {
	cluster *scriptedCluster
	config  gatewayclient.PeerConfig
	number  int
	used    bool // The cluster's mutex guards it.
}

func (*fakePeer) Offer() (string, error) { return "offer", nil }

func (p *fakePeer) Accept(sdp string, _ []control.ICEServer) error {
	p.cluster.record("client accepts", fields{"channel": p.number, "sdp": sdp})
	return nil
}

func (p *fakePeer) Send(packet []byte) { p.cluster.receivePacket(netcode.Direct, &p.used, packet) }

func (p *fakePeer) Close() error {
	p.cluster.record("client closes", p.number)
	return nil
}
