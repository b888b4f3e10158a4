package match

import (
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// goneAfter is how long a player must have had no link, when a rated match ends, to count
// as having left it.
const goneAfter = 5 * netcode.Second

// minStall is the shortest wait between two ticks that counts as the cluster's failure. A pod
// that is silent for less keeps its lease.
const minStall = 2 * time.Second

// maxUnheard is how long a rated match in a region may hear from nobody. It is a little under the
// 5 s after which clients give up a region that does not answer.
const maxUnheard = 4 * netcode.Second

// A Departure is a player who has left a match that goes on. Checkpoints carry it until
// Redis has it, so it is recorded once, whichever pod runs the match by then.
type Departure struct {
	Number int              `json:"number"` // counts up from 1 in a match
	Player string           `json:"player"`
	Ticket cluster.TicketID `json:"ticket,omitzero"`
	Result *control.Result  `json:"result,omitzero"` // in an arena
}

// A scorecard works out a match's results.
//
// It keeps two promises. A rated result never contradicts one that a player was told, and
// the cluster's failure is never a player's loss. Where it cannot be sure of both, the
// match is not rated.
type scorecard struct {
	match *Match

	resultID string
	attended bool               // Somebody has joined.
	unrated  bool               // The queue is rated, and this match can no longer be.
	leavers  []control.Standing // those who left a rated match
	// unlisted is set once Redis has lost the room. It may also have forgotten for good that a
	// player is seated here, and then they cannot come back after a reload.
	unlisted bool

	tickedAt time.Time // It is kept only while the match is rated.
	// unheardFor is how long the pod has heard from nobody, and heard says that it once did. They are
	// kept only while the match is rated, and only in a region.
	unheardFor netcode.Time
	heard      bool

	departures int
	unrecorded []Departure // Its elements are never changed, so that a capture can share them.
}

// branch gives the match's results new ids. It is for a match that may also have gone on,
// and ended, under another owner: one id must never have two contents.
func (c *scorecard) branch(owner cluster.Owner) {
	c.resultID = fmt.Sprintf("%s-%.6s", c.match.id(), owner.Token)
}

func (c *scorecard) rated() bool { return c.match.config.Record.Queue.Rated && !c.unrated }

// noteStall counts a long wait between two ticks against the cluster. The pod was frozen, and
// the players may meanwhile have played the match on another.
func (c *scorecard) noteStall() {
	now := c.match.config.Host.Now()
	if stall := now.Sub(c.tickedAt); !c.tickedAt.IsZero() && stall >= minStall {
		for i := range c.match.seats {
			c.match.seats[i].attendance.keepAway(netcode.Time(stall.Microseconds()))
		}
	}
	c.tickedAt = now
}

// noteSilence follows a rated match through one tick, in case its region has been cut off. Links
// whose packets vanish look open for a long time, during which the players go to another region.
func (c *scorecard) noteSilence() {
	m := c.match
	if control.RegionOfRoom(m.id()) == "" {
		return
	}
	anybodyHeard, anybodyPlaying := false, false
	for i := range m.seats {
		if s := &m.seats[i]; s.Player != "" {
			anybodyHeard = anybodyHeard || m.authority.HeardLately(s.Seat)
			anybodyPlaying = anybodyPlaying || !s.finished()
		}
	}
	c.heard = c.heard || anybodyHeard
	if anybodyHeard || !anybodyPlaying {
		c.unheardFor = 0
		return
	}
	c.unheardFor += m.tickLength
	// Until somebody has been heard, they may all be loading the game.
	if c.heard && c.unheardFor >= maxUnheard {
		c.unrated = true
	}
}

// noteAttendance follows a person's seat through one tick of a rated match.
func (c *scorecard) noteAttendance(s *seat) {
	a := &s.attendance
	if a.unconfirmed && s.linked() && c.match.authority.Heard(s.Seat) {
		a.unconfirmed = false
	}
	if s.finished() { // They have nothing more to miss.
		return
	}
	if s.stream == nil && (c.unlisted || c.match.config.Host.Obstructed()) {
		a.cutOff = true
	}
	if a.keptAway(s) {
		a.keepAway(c.match.tickLength)
	}
	if a.keptAwayTooLong() {
		c.unrated = true
	}
}

// noteAbsence makes the match unrated if a player is missing from it, at the moment when
// that would count against them, and the cluster may be the cause.
func (c *scorecard) noteAbsence(s *seat) {
	a := &s.attendance
	if s.finished() { // Their own place stands, but they may have heard another copy's end.
		c.unrated = c.unrated || a.unconfirmed
		return
	}
	// A pod cannot see a failure in front of the gateways, except that it takes everybody away.
	allAway := awayLong(s) && !c.match.anybodyLinked()
	if !a.joined || a.unconfirmed || a.keptAway(s) || allAway {
		c.unrated = true
	}
}

// depart notes that a player is leaving. It returns the result of their own that they may be told:
// that of their stay in an arena, or of their early finish.
func (c *scorecard) depart(s *seat, policy resultPolicy) *control.Result {
	q := c.match.config.Record.Queue
	c.departures++
	departure := Departure{Number: c.departures, Player: s.Player, Ticket: s.ticket}
	switch {
	case s.finished():
		c.noteAbsence(s)
	case q.Rated:
		c.unrated = c.unrated || s.attendance.unconfirmed
		c.leavers = append(c.leavers, c.leaverStanding(s))
	case q.Arena && s.attendance.joined && policy == withResult:
		id := fmt.Sprintf("%s-%d-%d", c.resultID, c.match.epoch, c.departures)
		departure.Result = c.result(id, []control.Standing{c.leaverStanding(s)})
	}
	c.unrecorded = append(slices.Clip(c.unrecorded), departure)
	if s.finished() && policy == withResult {
		return s.recordedResult()
	}
	return departure.Result
}

func (c *scorecard) leaverStanding(s *seat) control.Standing {
	standing := control.Standing{Occupant: s.Occupant}
	for _, other := range c.standings() {
		if other.Seat == s.Seat {
			standing = other
			break
		}
	}
	standing.Left = true
	return standing
}

// recorded forgets the departures up to a number, which Redis now has.
func (c *scorecard) recorded(number int) {
	for len(c.unrecorded) > 0 && c.unrecorded[0].Number <= number {
		c.unrecorded = c.unrecorded[1:]
	}
}

// A finish is one of the two ways in which a match gets a result.
type finish int

const (
	playedOut finish = iota // The game called End.
	forfeited               // All but one team left.
)

// outcome returns how the match ends.
func (c *scorecard) outcome(how finish) cluster.Outcome {
	m := c.match
	if m.config.Record.Queue.Rated && !c.attended {
		return cluster.Outcome{Reason: "the match ended before anybody had joined"}
	}
	for i := range m.seats {
		s := &m.seats[i]
		// A player who is still loading the game wins by a forfeit like any other.
		stillLoading := !s.attendance.joined && !s.attendance.unconfirmed
		if s.Player != "" && (how == playedOut || !stillLoading) {
			c.noteAbsence(s)
		}
	}
	if how == playedOut && c.unheardFor > 0 { // The players may never learn of this end.
		c.unrated = true
	}
	result := c.result(c.resultID, c.standings())
	result.Finishers = m.finishers.standings()
	return cluster.Outcome{Result: result}
}

// ifDeserted returns the outcome of a match that has no people left, or of a rated match
// that has only one team's, who should not have to play on alone for their win. A team that has
// finished has not left, since the rules decide what follows from that.
func (c *scorecard) ifDeserted() (_ cluster.Outcome, deserted bool) {
	var teams []int
	empty := true
	for i := range c.match.seats {
		s := &c.match.seats[i]
		empty = empty && s.Player == ""
		if (s.Player != "" || s.finished()) && !slices.Contains(teams, s.Team) {
			teams = append(teams, s.Team)
		}
	}
	if c.match.config.Record.Queue.Rated && c.attended && (empty || len(teams) <= 1) {
		return c.outcome(forfeited), true
	}
	return cluster.Outcome{Reason: "everybody left"}, empty
}

func (c *scorecard) result(id string, standings []control.Standing) *control.Result {
	m := c.match
	q := m.config.Record.Queue
	return &control.Result{
		ID: id, Room: m.id(), Queue: q.Name, Game: q.Game, Rated: c.rated(), Pod: m.config.Pod.ID, Region: control.RegionOfRoom(m.id()),
		EndedAt: m.config.Host.Now().UTC().Truncate(time.Millisecond), Ticks: int(m.Frame().Tick()), Standings: standings,
	}
}

// standings ranks those who are playing, and after them those who left a rated match. It leaves
// out the people who have had early results.
func (c *scorecard) standings() []control.Standing {
	standings := append([]control.Standing{}, c.leavers...)
	if len(c.match.finishers.Board) > 0 {
		standings = c.placeAroundFinishers(standings)
	} else {
		standings = c.rankDensely(standings)
	}
	slices.SortFunc(standings, func(a, b control.Standing) int { return a.Seat - b.Seat })
	return standings
}

func standingOf(s *seat, ranked sim.Standing) control.Standing {
	return control.Standing{Occupant: s.Occupant, Rank: ranked.Rank, Points: ranked.Points, Figures: ranked.Figures, Connection: s.linkTotals.connection()}
}

// placeAroundFinishers adds the seats to the leavers' standings, in the places that the early
// finishers have left free.
func (c *scorecard) placeAroundFinishers(standings []control.Standing) []control.Standing {
	m := c.match
	var contenders []sim.Standing
	for _, ranked := range m.authority.Standings() {
		s := &m.seats[ranked.Seat]
		switch {
		case s.finished(), !s.Bot && s.Player == "":
		case c.hasGone(s):
			gone := standingOf(s, ranked)
			gone.Left = true
			standings = append(standings, gone)
		default:
			contenders = append(contenders, ranked)
		}
	}
	board := m.finishers.Board
	for i := range standings { // So far they are all of players who left.
		standings[i].Rank = 1 + board.Entrants(contenders)
	}
	for _, placed := range board.Rank(contenders) {
		standings = append(standings, standingOf(&m.seats[placed.Seat], placed))
	}
	return standings
}

// rankDensely adds the seats to the leavers' standings, and skips no rank.
func (c *scorecard) rankDensely(standings []control.Standing) []control.Standing {
	var ranks []int // of those who stayed
	for _, ranked := range c.match.authority.Standings() {
		s := &c.match.seats[ranked.Seat]
		if !s.Bot && s.Player == "" {
			continue
		}
		standing := standingOf(s, ranked)
		standing.Left = c.hasGone(s)
		standings = append(standings, standing)
		if !standing.Left {
			ranks = append(ranks, ranked.Rank)
		}
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	for i, standing := range standings {
		if standing.Left {
			standings[i].Rank = 1 + len(ranks)
		} else {
			standings[i].Rank = 1 + slices.Index(ranks, standing.Rank)
		}
	}
	return standings
}

// hasGone reports whether a player who still has a seat in a rated match counts as having
// left it. Nobody does who is still loading the game, or whom the cluster keeps away.
func (c *scorecard) hasGone(s *seat) bool {
	return c.match.config.Record.Queue.Rated && awayLong(s) && s.attendance.joined && !s.attendance.keptAway(s)
}

func awayLong(s *seat) bool { return s.holdLeft != 0 && s.holdLeft <= holdAway-goneAfter }
