package match

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/files/replay"
)

// This file carries a match from one pod to another, after a crash or in a move. Package
// ownership decides when.

// Capturable reports whether the match is playing and its frame shows who has each seat.
// If only the latter is missing, the next tick will see to it.
func (m *Match) Capturable() bool { return m.state == playing && !m.seatChangePending }

// DeparturesRecorded notes that Redis has the departures up to a number.
func (m *Match) DeparturesRecorded(number int) { m.scorecard.recorded(number) }

// ReportsRecorded notes that Redis has the reports up to a number.
func (m *Match) ReportsRecorded(number int) { m.outbox.recorded(number) }

// NoteUnlisted notes that Redis has been without the room's record. A player who had no link
// may have looked for their seat meanwhile, and been told that the match is over.
func (m *Match) NoteUnlisted() {
	m.scorecard.unlisted = true
	for i := range m.seats {
		if s := &m.seats[i]; s.Player != "" && !s.linked() {
			s.attendance.unconfirmed = true
		}
	}
}

// Restore goes on from a checkpoint in JSON, or from the start if that is empty. Every
// player is away until they come back. After an error the match is still paused.
func (m *Match) Restore(saved []byte) error {
	if len(saved) == 0 {
		m.Begin()
	} else if err := m.restoreFrom(saved); err != nil {
		return err
	}
	// The match may have gone on past this point, and ended, before its pod was lost.
	for i := range m.seats {
		m.seats[i].attendance.unconfirmed = m.seats[i].Player != ""
	}
	return nil
}

func (m *Match) restoreFrom(saved []byte) error {
	var c Checkpoint
	if err := json.Unmarshal(saved, &c); err != nil {
		return err
	}
	for i := range c.Seats {
		seat := &c.Seats[i]
		seat.Joined = seat.Joined || seat.Session != ""
		seat.Session = "" // The player may have started another since.
	}
	if err := m.load(&c); err != nil {
		return err
	}
	m.play()
	return nil
}

func (m *Match) load(c *Checkpoint) error {
	config, err := m.authorityConfig()
	if err != nil {
		return err
	}
	frame, err := c.frame(m)
	if err != nil {
		return err
	}
	m.authority = authority.Restore(config, frame)
	c.applyTo(m)
	return nil
}

// An Arrival is a match as one pod sends it to another, in the first and last steps of a
// move. Pods of two releases exchange it.
type Arrival struct {
	Room       *cluster.Room `json:"room"` // under the target's ownership
	Checkpoint Checkpoint    `json:"checkpoint"`
	Handover   []byte        `json:"handover,omitzero"` // only in the last step
	Replay     []byte        `json:"replay,omitzero"`   // what the target does not have yet
	Links      []LinkTotals  `json:"links,omitempty"`   // by seat, and only in the last step
}

// An Export is what the source's loop copies for an [Arrival].
type Export struct {
	*Capture
	handover []byte
	links    []LinkTotals
	replay   *replay.File
}

// Export fills an export from a match that is [Match.Capturable], which plays on.
func (m *Match) Export(e *Export) {
	e.CopyFrom(m)
	e.replay = m.recording.soFar()
}

// Pause is like [Match.Export], but stops the match and takes the netcode's whole state.
func (m *Match) Pause(e *Export) {
	m.spectators.dismissAll(m.detached())
	m.enter(paused)
	m.Export(e)
	e.handover = m.authority.Handover()
	e.links = make([]LinkTotals, len(m.seats))
	for i := range m.seats {
		e.links[i] = m.seats[i].linkTotals
	}
}

// Arrival codes an export for the room's next owner. earlier is nil, or the export that the
// target already has.
func (e *Export) Arrival(next *cluster.Room, earlier *Export) Arrival {
	a := Arrival{Room: next, Checkpoint: e.Checkpoint(), Handover: e.handover, Links: e.links}
	switch {
	case e.replay == nil:
	case earlier == nil:
		a.Replay = e.replay.Encode()
	case earlier.replay != nil:
		a.Replay = e.replay.After(earlier.replay).Encode()
	}
	return a
}

// Expect makes the match a paused copy of one that is moving here, so that its players can
// open their links. recorded is its replay so far, or nil.
func (m *Match) Expect(c *Checkpoint, recorded *replay.File) error {
	if m.Over() {
		return errors.New("the copy has been discarded")
	}
	if err := m.load(c); err != nil {
		return err
	}
	m.expectedLinks = c.Seats
	m.recording.expect(recorded)
	return nil
}

// Gathering is how far the players of a paused copy are with their links.
type Gathering struct {
	// Complete is set once each has the links here that they have on the source.
	Complete bool
	// Told is set once each who is on their data channel has a stream here, and so has
	// heard of the move.
	Told bool
}

// Gathering returns how far the players are.
func (m *Match) Gathering() Gathering {
	g := Gathering{Complete: true, Told: true}
	for i, there := range m.expectedLinks {
		here := &m.seats[i]
		if !there.Stream {
			continue
		}
		if here.stream == nil || (there.Channel && !here.channelOpen()) {
			g.Complete = false
		}
		if here.stream == nil && there.Channel {
			g.Told = false
		}
	}
	return g
}

// TakeOver has a paused copy go on from where its source stopped, in the same epoch.
func (m *Match) TakeOver(a *Arrival) error {
	config, err := m.authorityConfig()
	if err != nil {
		return err
	}
	if _, err := a.Checkpoint.frame(m); err != nil {
		return err
	}
	taken, err := authority.TakeOver(config, a.Handover)
	if err != nil {
		return err
	}
	m.authority, m.expectedLinks = taken, nil
	m.scorecard.resultID = cmp.Or(a.Checkpoint.ResultID, m.scorecard.resultID)
	m.recording.catchUp(a.Replay)
	a.Checkpoint.applyTo(m)
	for i := range m.seats {
		if i < len(a.Links) { // The first release sends none.
			m.seats[i].linkTotals = a.Links[i]
		}
		if m.seats[i].session != "" {
			m.seats[i].startMeasuring()
		}
	}
	m.play()
	return nil
}

// Resume has a match that was paused for a handover play on here, under record. The target
// may have stepped it meanwhile, and those ticks are not the ones that follow here, so the
// clients start afresh in a new epoch.
func (m *Match) Resume(record *cluster.Room) {
	if m.state != paused {
		return
	}
	m.epoch = 1 + record.Restores
	m.scorecard.branch(record.Owner)
	config, _ := m.authorityConfig() // It worked when the match started.
	m.authority = authority.Restore(config, m.Frame())
	for i := range m.seats {
		s := &m.seats[i]
		if s.session != "" {
			m.authority.Attach(i)
			s.meter.traffic = netcode.Traffic{}
			s.attendance.unconfirmed = s.attendance.unconfirmed || s.holdLeft == 0
		}
		if s.Player != "" {
			s.linksChanged()
		}
	}
	m.play()
}
