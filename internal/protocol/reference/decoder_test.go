package reference

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/games/royale"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/netsim"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
)

// A match is a real room, with one client that knows only the page. The path between them loses,
// repeats and reorders packets.
type match struct {
	t      *testing.T
	game   *sim.Game
	config authority.Config
	room   *authority.Room
	client *client
	slot   int // the client's, in the room
	view   int // whose events the client is told of

	now      netcode.Time
	up, down *netsim.Path
	sent     map[string]Header // what the room must have put in each packet's header
	serial   uint8
	truth    map[uint32]truth
	seen     map[string]int // how often each feature of the protocol has occurred
}

// A truth is what the room had at one tick.
type truth struct {
	scalars []uint64
	events  []Message
	missed  bool
}

// inputLead is how many ticks ahead of the room the client issues its inputs.
const inputLead = 5

func startMatch(t *testing.T, g *sim.Game, c *client, bots int) *match {
	path := netsim.Conditions{Delay: 30 * netcode.Millisecond, Loss: 0.15, Duplicate: 0.05, Reorder: 0.05}
	m := &match{
		t: t, game: g, client: c, up: netsim.NewPath(1, path), down: netsim.NewPath(2, path),
		sent: map[string]Header{}, truth: map[uint32]truth{}, seen: map[string]int{},
	}
	options, data := g.Defaults()
	m.config = authority.Config{Game: g, Seed: 7, Key: sim.Key{1}, Options: options, Epoch: 255, SnapshotEvery: 2, Send: m.send}
	m.room = authority.NewRoom(m.config)
	for seat := range 1 + bots {
		m.room.Join(seat, authority.Player{Team: uint8(seat % 2), Bot: seat != c.seat, Data: data})
	}
	c.Decoder = NewDecoder(typesOf(g), uint8(m.config.Epoch))
	c.Step = rulesOf(g)
	c.LastSeq = math.MaxUint16 - 50 // It wraps soon, as the epoch does.
	c.random = rand.New(rand.NewPCG(1, 2))
	c.inputs = map[uint32][]uint64{}
	m.attach()
	return m
}

func (m *match) attach() {
	m.serial = 0
	if m.client.seat == noSeat {
		m.view = sim.Everybody
		m.slot = m.room.Watch(m.view)
	} else {
		m.view, m.slot = m.client.seat, m.client.seat
		m.room.Attach(m.slot)
	}
}

// restore replaces the room with a copy in the next epoch, as after a crash.
func (m *match) restore() {
	m.config.Epoch++
	m.room = authority.Restore(m.config, m.room.Frame())
	m.attach()
}

func (m *match) tick() uint32 { return uint32(m.room.Frame().Tick()) }

func (m *match) send(_ int, _ netcode.Links, packet []byte) {
	m.sent[string(packet)] = Header{Epoch: uint8(m.config.Epoch), Tick: m.tick(), Serial: m.serial}
	m.serial++
	m.down.Send(m.now, packet)
}

func (m *match) play(ticks int) {
	scalars := frameMemory(m.game, m.room.Frame())
	for range ticks {
		m.now += netcode.Second / netcode.Time(m.game.TickRate)
		m.up.Send(m.now, m.client.packet(m.tick()+inputLead))
		for _, packet := range m.up.Arrivals(m.now) {
			if err := m.room.Receive(m.slot, netcode.Direct, packet); err != nil && !errors.Is(err, netcode.ErrEpoch) {
				m.t.Fatalf("the room refused the client's packet %x: %v", packet, err)
			}
		}
		m.room.Tick()
		m.recordTruth(scalars.load())
		for _, packet := range m.down.Arrivals(m.now) {
			m.receive(packet)
		}
	}
}

func (m *match) recordTruth(scalars []uint64) {
	now := truth{scalars: scalars}
	events, audiences := m.room.Events()
	for i, e := range events {
		if m.game.Secrets == nil || audiences[i].Has(m.view) {
			now.events = append(now.events, Message{int(e.Kind), memoryOf(m.game.Events.Plan(e.Kind), e.Data[:]).load()})
		}
	}
	if seat := m.client.seat; seat != noSeat {
		now.missed = !m.room.Applied(seat)
		applied := memoryOf(m.game.Input, m.room.Input(seat)).load()
		if issued := m.client.inputs[m.tick()]; !now.missed && !slices.Equal(applied, issued) {
			m.t.Fatalf("tick %d: the room applied the input %v, want %v", m.tick(), applied, issued)
		}
		m.count("applied input", !now.missed)
		m.count("command", m.room.Frame().Seats()[seat].Commands > 1)
	}
	m.truth[m.tick()] = now
}

func (m *match) count(feature string, occurred bool) {
	if occurred {
		m.seen[feature]++
	}
}

func (m *match) receive(packet []byte) {
	epoch := m.client.newest.Epoch
	h, s, err := m.client.Decode(packet)
	if err != nil {
		m.t.Fatalf("%v, in the packet %x", err, packet)
	}
	if h.Epoch != m.client.newest.Epoch {
		return
	}
	if h.Epoch != epoch {
		m.client.decoded = 0
	}
	m.checkHeader(h, m.sent[string(packet)])
	if s == nil {
		return
	}
	m.client.decoded++
	m.checkFrame(s)
	m.checkEvents(s)
	m.checkMissed(s)
	m.count("full", s.Age == 0)
	m.count("delta", s.Age > 0 && !s.Records)
	m.count("records", s.Records)
	m.count("long", s.Age > 0 && !h.Short)
	m.count("short", h.Short)
	m.count("pieces", h.Piece)
	m.count("restored", h.Epoch == 0)
}

func (m *match) checkHeader(h, want Header) {
	if got := (Header{Epoch: h.Epoch, Tick: h.Tick, Serial: h.Serial}); got != want {
		m.t.Fatalf("the header has %+v, want %+v", got, want)
	}
	// The client sends one packet in each tick, so the echo says how long that packet took.
	const longestTrip = 10
	if trip := int(m.client.LastSeq-h.Seq) - int(m.tick()-h.Tick) - h.Waited; h.HasEcho && (trip < 0 || trip > longestTrip) {
		m.t.Fatalf("the echo in %+v means a trip of %d ticks, want 0 to %d", h, trip, longestTrip)
	}
}

// checkFrame compares a frame with the room's. The decoder has already checked its hash.
func (m *match) checkFrame(s *Snapshot) {
	want := slices.Clone(m.truth[s.Tick].scalars)
	for number, p := range m.client.parts {
		change, mask := s.Changes[number], s.Masks[number]
		m.count(string(change), change != "")
		m.count("partly visible", mask != 0 && mask != p.all())
		for i, n := range p.numbers {
			if mask>>i&1 == 0 {
				want[n] = 0
			} else if change == Deferred {
				want[n] = s.Scalars[n]
			}
		}
	}
	for n := range want {
		if s.Scalars[n] != want[n] {
			m.t.Fatalf("tick %d: scalar %d is %d, want %d", s.Tick, n, s.Scalars[n], want[n])
		}
	}
}

func (m *match) checkEvents(s *Snapshot) {
	for _, e := range s.Events {
		want := m.truth[e.Tick].events
		if e.Index >= len(want) || !sameMessage(e.Message, want[e.Index]) {
			m.t.Fatalf("got the event %+v, want the one with that index in %+v", e, want)
		}
		m.count("event", true)
	}
	m.count("events from mid-tick", len(s.Events) > 0 && s.Events[0].Index > 0)
}

func (m *match) checkMissed(s *Snapshot) {
	for ago := range min(s.Age, maxMissed) {
		got := s.Missed != nil && s.Missed[ago]
		if want := m.truth[s.Tick-uint32(ago)].missed; got != want {
			m.t.Fatalf("tick %d: missed bit %d is %t, want %t", s.Tick, ago, got, want)
		}
		m.count("missed input", got)
	}
}

func TestDecoderGetsTheHashOfEverySnapshotOfARealRoom(t *testing.T) {
	const updated, deferred, fromOlder, fromZeros, hidden = string(Updated), string(Deferred), string(FromOlder), string(FromZeros), string(Hidden)
	for _, c := range []struct {
		name   string
		game   *game.Game
		client client
		bots   int
		want   []string // the features that must occur, beside a full snapshot in each epoch
	}{
		{"bumper", bumper.Game, client{}, 3, []string{"records", "long", "applied input", "missed input", "command"}},
		{"bumper with no records", bumper.Game, client{desynced: true, readsShort: true}, 3, []string{"delta", "short", "event"}},
		{"brawl", brawl.Game, client{readsShort: true}, 5, []string{"records", "short"}},
		{"brawl with no records", brawl.Game, client{desynced: true}, 5, []string{"delta", "long", "event"}},
		{"royale", royale.Game, client{readsShort: true}, 20, []string{"short", "event", updated, fromZeros, hidden}},
		{"royale for a spectator", royale.Game, client{seat: noSeat}, 20, []string{"pieces", "event", updated}},
		{"300 bodies", testgame.Swarm, client{desynced: true}, 2, []string{"pieces", "delta"}},
		{"odd types", oddGame, client{readsShort: true}, 2, []string{"records", "command"}},
		{"odd types with no records", oddGame, client{desynced: true}, 2, []string{"delta", "event"}},
		{"a crowded view", crowdGame, client{readsShort: true}, 2, []string{"pieces", "partly visible", "events from mid-tick", deferred, fromOlder, hidden}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := startMatch(t, testgame.Sim(c.game), &c.client, c.bots)
			m.play(300)
			// A record can also say that players have left, gone away and joined.
			_, data := m.game.Defaults()
			m.room.Leave(1)
			m.room.SetAway(0, true)
			m.room.Join(2, authority.Player{Team: 1, Bot: true, Data: data})
			m.play(150)
			m.restore()
			m.play(100)
			for _, feature := range append(c.want, "full", "restored") {
				if m.seen[feature] == 0 {
					t.Errorf("the match never had %q, so that went untested", feature)
				}
			}
			t.Log(m.seen)
		})
	}
}

func TestDecoderFollowsTicksThatWrap(t *testing.T) {
	m := startMatch(t, testgame.Sim(testgame.Game), &client{readsShort: true}, 2)
	m.room.Frame().Header().Tick = math.MaxUint32 - 60
	m.play(120)
	if newest := m.client.frames[len(m.client.frames)-1].Tick; newest < 40 || newest > 60 {
		t.Errorf("the newest frame is of tick %d, want one from 40 to 60", newest)
	}
}
