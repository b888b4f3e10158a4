// Package match is one match on a pod: its seats, its roster, its spectators and its
// standings, around the netcode's authority.
//
// It does no I/O, and has no clock of its own. Its timers count the ticks that were
// stepped, so a pod that was frozen does not wake to find every seat given up. A match and
// its seats, streams and channels belong to one goroutine, which is its loop's.
package match

import (
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// Config is what a match is made from.
type Config struct {
	// Record is the room's entry in the directory, under this pod's ownership.
	Record *cluster.Room
	Game   *sim.Game
	// Key is for a match that begins here. One that is restored or moved has its own.
	Key  sim.Key
	Pod  cluster.Pod
	Host Host
	// ReplayLimit is the most bytes that its recording may take, or 0 to make none.
	ReplayLimit int
	// StatsLog takes each line of the stats log. It is nil if there is no such log.
	StatsLog func(statslog.Line)
	// Log takes each line that the rules log, which is valid only during the call. It may be nil.
	// A tick that is played again has a higher epoch.
	Log func(epoch int, tick sim.Tick, line []byte)
	// KeepReports is set if the studio has a hook for the rules' reports.
	KeepReports bool
}

// A Host is what a match needs from the loop that runs it. No method may wait.
type Host interface {
	// Now returns the time of the loop's present turn.
	Now() time.Time
	// Obstructed reports whether a player who reloads their page may be unable to reach their
	// seat, because Redis or a gateway is failing.
	Obstructed() bool
	// SeatsChanged says that the last checkpoint is out of date.
	SeatsChanged()
	// Ended is called once, unless the match is dropped.
	Ended(Ending)
	// ResultDelivered says that one player's gateway has received the match's rated result.
	ResultDelivered()
	// SignResult returns the token that an early finisher is given with their result.
	SignResult(token.Result) string

	// The rest are for the operator's logs and metrics.
	Dropped(reason string)
	Desynced(player string, d authority.Desync)
	Measured(LinkSample)
	PlayingChanged(by int)
	// Sent reports the traffic since its last call.
	Sent(webRTC, webSocket Traffic)
	SpectatorsChanged(by int)
	Warn(message string, err error)
}

// A state says whether a match is being stepped.
type state uint8

const (
	paused  state = iota // It has yet to start, or is in a handover.
	playing              // Its loop steps it.
	ended                // It has an outcome.
	dropped              // It is another pod's, so it says nothing of its outcome.
)

// A Match joins the netcode's authority to its players' links.
type Match struct {
	config     Config
	state      state
	outcome    cluster.Outcome // once it has ended
	authority  *authority.Room
	seats      []seat
	spectators spectators
	scorecard  scorecard
	finishers  finishLine
	hold       startHold
	recording  recording
	outbox     outbox
	traffic    trafficMeter

	// epoch is what clients know the match by. It rises when they must start afresh, and a
	// move keeps it.
	epoch      int
	tickLength netcode.Time
	age        netcode.Time // in ticks stepped, on any pod
	ageHere    netcode.Time

	// rosterVersion counts the changes of who has a seat.
	rosterVersion int
	// seatChangePending is set until the frame shows the last of those changes.
	seatChangePending bool
	// expectedLinks has, in a paused copy, the links that each seat has on the source.
	expectedLinks []SavedSeat
	// pendingExpulsions wait for a paused match to play on here.
	pendingExpulsions map[string]control.Problem
}

// New returns a paused match with empty seats. Its next call is [Match.Begin],
// [Match.Restore] or [Match.Expect].
func New(c Config) *Match {
	q := c.Record.Queue
	m := &Match{
		config:     c,
		seats:      make([]seat, q.Seats()),
		epoch:      1 + c.Record.Restores,
		tickLength: netcode.Second / netcode.Time(c.Game.TickRate),
	}
	m.spectators.match, m.scorecard.match, m.recording.match = m, m, m
	m.outbox.match, m.finishers.match, m.hold.match = m, m, m
	m.traffic.match = m
	for i := range m.seats {
		m.seats[i] = seat{match: m, Occupant: control.Occupant{Seat: i, Team: i % q.Teams}}
	}
	m.scorecard.resultID = c.Record.Room
	m.scorecard.unrated = c.Record.Overdue
	// In each of these cases another pod may have played the match too, and given it a result.
	if c.Record.Retried || c.Record.Overdue || c.Record.Restores > 0 {
		m.scorecard.branch(c.Record.Owner)
	}
	return m
}

// EarlyResultsRecorded notes that Redis has the early results up to a number, and tells their players.
func (m *Match) EarlyResultsRecorded(number int) { m.finishers.noteRecorded(number) }

// Begin starts the match from its first tick. Its people count as away until they join.
func (m *Match) Begin() {
	config, err := m.authorityConfig()
	if err != nil {
		m.end(cluster.Outcome{Reason: "the match could not start: " + err.Error()})
		return
	}
	m.authority = authority.NewRoom(config)
	m.hold.left = netcode.Time(m.config.Record.Queue.LoadWait.Microseconds())
	for _, planned := range m.config.Record.Seats {
		m.seats[planned.Seat].holdFor(planned)
	}
	for i := range m.seats {
		if m.seats[i].Player == "" && m.wantsBot() {
			m.seats[i].giveToBot()
		}
	}
	m.play()
}

func (m *Match) authorityConfig() (authority.Config, error) {
	q, g := m.config.Record.Queue, m.config.Game
	if err := q.Check(m.build().Rules); err != nil {
		return authority.Config{}, err
	}
	options, err := g.ResolveOptions(q.Options)
	return authority.Config{
		Game: g, Seed: m.config.Record.Seed, Key: m.config.Key, Options: options, Epoch: wire.Epoch(m.epoch),
		SnapshotEvery:  g.TickRate / q.SnapshotRate,
		SpectatorDelay: q.DelayTicks(g.TickRate),
		Send:           m.send,
		Desynced:       m.desynced,
		Recorded:       m.recording.add,
	}, err
}

func (m *Match) build() cluster.Build {
	build, _ := m.config.Pod.Build(m.config.Game.Name) // A pod has a build of each of its games.
	return build
}

func (m *Match) id() string { return m.config.Record.Room }

func (m *Match) enter(next state) {
	if m.state == playing {
		m.config.Host.PlayingChanged(-1)
		m.traffic.report()
	}
	if next == playing {
		m.config.Host.PlayingChanged(1)
	}
	m.state = next
}

// play has the match stepped from now on.
func (m *Match) play() {
	m.enter(playing)
	m.authority.SetOutbox(&m.outbox)
	m.recording.start()
	for i := range m.seats {
		if why, expelled := m.pendingExpulsions[m.seats[i].Player]; expelled {
			m.Expel(m.seats[i].Player, why)
		}
	}
	m.pendingExpulsions = nil
}

// Playing reports whether the match's ticks are to be stepped.
func (m *Match) Playing() bool { return m.state == playing }

// Over reports whether the match has ended or been dropped.
func (m *Match) Over() bool { return m.state >= ended }

// Frame returns the game as of the last tick. The caller must not change it.
func (m *Match) Frame() sim.Frame { return m.authority.Frame() }

// Prefetch asks the processor for the memory that the next tick needs.
func (m *Match) Prefetch() { m.authority.Warm() }

// Tick steps a playing match once. It passes on a panic of the game's code.
func (m *Match) Tick() {
	m.traffic.tick()
	if m.scorecard.rated() {
		m.scorecard.noteStall()
	}
	if m.hold.advance() && !m.seatChangePending {
		return
	}
	if m.scorecard.rated() {
		m.scorecard.noteSilence()
	}
	for i := range m.seats {
		m.seats[i].beforeTick()
	}
	if m.state != playing {
		return // The last seat was given up.
	}
	wasLocked := m.Frame().Locked()
	m.authority.Tick()
	m.outbox.confirm()
	m.seatChangePending = false
	m.age += m.tickLength
	m.ageHere += m.tickLength
	for i := range m.seats {
		m.seats[i].afterTick()
	}
	m.finishers.place()
	if m.Frame().Locked() && !wasLocked {
		m.config.Host.SeatsChanged() // The matchmakers must stop sending people.
	}
	if m.Frame().Header().Ended {
		m.end(m.scorecard.outcome(playedOut))
	}
}

// send passes one of the authority's packets to a seat's client or to a spectator.
func (m *Match) send(to int, via netcode.Links, packet []byte) {
	if m.hold.active() {
		return
	}
	if to < len(m.seats) {
		m.seats[to].send(via, packet)
	} else {
		m.spectators.send(to, packet)
	}
}

// desynced reports a client that computed another frame than the authority did. It is only
// the client's word, so the match goes on, and a spectator's word is not worth an alert.
func (m *Match) desynced(seat int, d authority.Desync) {
	if seat < len(m.seats) {
		m.config.Host.Desynced(m.seats[seat].Player, d)
	}
}

// playerData resolves what a player joins with: their client's data, and over it their
// token's. The gateway checked both, but perhaps against another build. The defaults are
// better than no match, and better than a client's word against its token's.
func (m *Match) playerData(member cluster.Member) []byte {
	g := m.config.Game
	data, err := g.ResolvePlayerData(nil)
	for _, settings := range member.Settings(m.build().PlayerData) {
		err = errors.Join(err, g.PlayerData.Fill(data, settings))
	}
	if err != nil {
		m.config.Host.Warn("the data of player "+member.ID+" does not fit this build", err)
		data, _ = g.ResolvePlayerData(nil)
	}
	return data
}

// An Ending is what a match leaves behind.
type Ending struct {
	Outcome cluster.Outcome
	// Fault is set if the game's code caused it.
	Fault bool
	// Witnessed is set if some player had a link, and so was told.
	Witnessed bool
	// Players is how many people had seats.
	Players int
	// Departures are those that are not known to be in Redis.
	Departures []Departure
	// EarlyRecorded is the number of the last of the outcome's early results that Redis has had.
	EarlyRecorded int
	// Replay is nil unless the match was recorded.
	Replay *Replay
}

// Close ends a match that cannot be played out. An arena's players get their results, and
// with again they are told to queue once more.
func (m *Match) Close(reason string, again bool) {
	if m.Over() {
		return
	}
	if m.config.Record.Queue.Arena && m.authority != nil {
		for i := range m.seats {
			m.seats[i].sendOff(again)
		}
	}
	m.end(cluster.Outcome{Reason: reason})
}

// Fail ends a match for a fault of the game's code.
func (m *Match) Fail(reason string) {
	m.endWith(Ending{Outcome: cluster.Outcome{Reason: reason}, Fault: true})
}

func (m *Match) end(outcome cluster.Outcome) { m.endWith(Ending{Outcome: outcome}) }

func (m *Match) endWith(e Ending) {
	if m.Over() {
		return
	}
	m.enter(ended)
	e.Outcome.Early = m.finishers.recentResults()
	e.EarlyRecorded = m.finishers.Recorded
	m.outcome = e.Outcome
	e.Outcome.Reports = m.outbox.last()
	e.Witnessed = m.anybodyLinked()
	e.Departures = m.scorecard.unrecorded
	e.Replay = m.recording.close(e.Outcome)
	for i := range m.seats {
		s := &m.seats[i]
		if s.Player != "" {
			e.Players++
		}
		if s.stream != nil && e.Outcome.Rated() {
			s.stream.onDelivered = m.config.Host.ResultDelivered
		}
		if s.finished() {
			s.dismiss(e.Outcome.MessageWith(m.id(), s.ownResult()))
		}
	}
	m.dismissAll(e.Outcome.Message(m.id()))
	m.config.Host.Ended(e)
}

// Drop lets go of a match that is another pod's, and sends its clients to look for it.
// movedTo names the process that it has just been handed to, or is empty.
func (m *Match) Drop(movedTo string) {
	if m.Over() {
		return
	}
	m.enter(dropped)
	if movedTo == "" {
		m.dismissAll(m.detached())
		return
	}
	m.dismissAll(control.Message{Type: control.Moved, Room: m.id(), Host: movedTo})
}

func (m *Match) dismissAll(last control.Message) {
	encoded := last.Encode()
	for i := range m.seats {
		if stream := m.seats[i].stream; stream != nil {
			stream.endEncoded(encoded)
		}
		m.seats[i].dismiss(last)
	}
	m.spectators.dismissAll(last)
}
