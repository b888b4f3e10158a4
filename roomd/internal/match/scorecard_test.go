package match

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
)

func ratedDuel(q *queue.Queue) {
	q.Teams, q.MinPlayers, q.MaxPlayers, q.Bots, q.Rated = 2, 2, 2, false, true
}

func openArena(q *queue.Queue) { q.Arena, q.Backfill = true, true }

// finish ends the match as its game would.
func (s *stage) finish() *control.Result {
	if !s.Over() {
		s.end(s.scorecard.outcome(playedOut))
	}
	return s.ending.Outcome.Result
}

// crash returns the match as another pod restores it from a checkpoint of this moment.
func (s *stage) crash() *stage {
	record := *s.config.Record
	record.Restores++
	record.Token = "tokenB"
	restored := newStage(s.t, &record)
	if err := restored.Restore(must(json.Marshal(s.capture().Checkpoint()))); err != nil {
		s.t.Fatal(err)
	}
	return restored
}

func TestWhoseFaultAnAbsenceFromARatedDuelIs(t *testing.T) {
	for _, c := range []struct {
		name          string
		happens       func(s *stage, bo *client)
		rated, boLeft bool
	}{
		{"nobody is absent", func(*stage, *client) {}, true, false},
		{"a player leaves", func(_ *stage, bo *client) { bo.Leave() }, true, true},
		{"a player hangs up", func(_ *stage, bo *client) { bo.Closed(false) }, true, true},
		{"their gateway dies", func(_ *stage, bo *client) { bo.Closed(true) }, false, false},
		{"their gateway freezes", func(_ *stage, bo *client) { bo.stalled = true }, false, false},
		{"they reload while Redis is down", func(s *stage, bo *client) {
			s.obstructed = true
			bo.Closed(false)
		}, false, false},
		{"Redis is down for a moment while they reload", func(s *stage, bo *client) {
			bo.Closed(false)
			s.obstructed = true
			s.playFor(time.Second)
			s.obstructed = false
		}, false, false},
		{"Redis is down while they play, and then they hang up", func(s *stage, bo *client) {
			s.obstructed = true
			s.playFor(10 * time.Second)
			s.obstructed = false
			bo.Closed(false)
		}, true, true},
		{"they reload after Redis has lost the room", func(s *stage, bo *client) {
			s.NoteUnlisted()
			s.playFor(time.Second)
			bo.Closed(false)
		}, false, false},
		{"they reload while Redis has lost the room", func(s *stage, bo *client) {
			bo.Closed(false)
			s.NoteUnlisted()
		}, false, false},
		{"Redis loses the room while they play", func(s *stage, _ *client) { s.NoteUnlisted() }, true, false},
		{"the pod is frozen for 6 s", func(s *stage, _ *client) { s.elapsed += 6 * time.Second }, false, false},
		{"the pod is frozen for 3 s", func(s *stage, _ *client) { s.elapsed += 3 * time.Second }, true, false},
		{"their gateway dies, and they are soon back", func(s *stage, bo *client) {
			bo.Closed(true)
			s.playFor(time.Second)
			s.join(1, true)
		}, true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := begin(t, ratedDuel)
			s.join(0, false)
			bo := s.join(1, false)
			s.playFor(time.Second)
			c.happens(s, bo)
			s.playFor(14 * time.Second)
			result := s.finish()
			if result.Rated != c.rated {
				t.Errorf("rated is %v, and should be %v", result.Rated, c.rated)
			}
			if left := result.Standings[1].Left; left != c.boLeft {
				t.Errorf("left is %v, and should be %v", left, c.boLeft)
			}
		})
	}
}

func TestADuelThatEverybodyIsCutOffFromIsNotRated(t *testing.T) {
	for _, outage := range []time.Duration{14 * time.Second, 2 * time.Minute} {
		s := begin(t, ratedDuel)
		ada, bo := s.join(0, false), s.join(1, false)
		s.playFor(time.Second)
		ada.Closed(false) // To a gateway, a proxy that fails looks like clients that hang up.
		bo.Closed(false)
		s.playFor(outage)
		if s.finish().Rated {
			t.Errorf("after an outage of %v the duel is rated", outage)
		}
	}
}

func TestADuelInARegionIsNotRatedIfEverybodysPacketsVanish(t *testing.T) {
	const second = time.Second
	for _, c := range []struct {
		name, region            string
		silent                  int // This many players are not heard.
		loading, silence, after time.Duration
		rated                   bool
	}{
		{name: "until the end", region: "eu", silent: 2, silence: second},
		{name: "for long enough to leave", region: "eu", silent: 2, silence: 5 * second, after: second},
		{name: "for a moment", region: "eu", silent: 2, silence: 3 * second, after: second, rated: true},
		{name: "but not one player's", region: "eu", silent: 1, silence: 10 * second, rated: true},
		{name: "but not while they load", region: "eu", loading: 10 * second, rated: true},
		{name: "but not in a single cluster", silent: 2, silence: 10 * second, rated: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			record := recordFor(ratedDuel)
			record.Room = control.RoomInRegion(c.region, "r")
			s := newStage(t, record)
			s.Begin()
			s.playFor(c.loading)
			s.tokenAge = c.loading
			everybody := []*client{s.join(0, false), s.join(1, false)}
			s.playFor(second)
			s.clients = everybody[c.silent:]
			s.playFor(c.silence)
			s.clients = everybody
			s.playFor(c.after)
			if got := s.finish().Rated; got != c.rated {
				t.Errorf("rated is %v, want %v", got, c.rated)
			}
		})
	}
}

func TestADuelThatAPlayerNeverJoinsIsNotRated(t *testing.T) {
	for _, length := range []time.Duration{9 * time.Second, time.Minute} {
		s := begin(t, ratedDuel)
		s.join(0, false)
		s.playFor(length)
		if s.finish().Rated {
			t.Errorf("a duel of %v is rated", length)
		}
	}
}

func TestADuelIsRatedIfAPlayerLoadsSlowlyButNotIfTheyAreToldLate(t *testing.T) {
	for tokenAge, rated := range map[time.Duration]bool{12 * time.Second: true, time.Second: false} {
		s := begin(t, ratedDuel)
		s.join(0, false)
		s.playFor(12 * time.Second)
		s.tokenAge = tokenAge
		s.join(1, false)
		s.playFor(time.Second)
		if got := s.finish().Rated; got != rated {
			t.Errorf("with a token that is %v old, rated is %v, and should be %v", tokenAge, got, rated)
		}
	}
}

func TestARestoredDuelIsRatedOnlyIfEverybodyPlaysOn(t *testing.T) {
	for _, c := range []struct {
		name     string
		comeBack func(*stage)
		rated    bool
	}{
		{"both resume", func(s *stage) { s.join(0, true); s.join(1, true) }, true},
		{"one sends only a join, which may have crossed a result", func(s *stage) {
			s.join(0, true)
			s.clients = nil
			s.join(1, true)
		}, false},
		{"one stays away, and may have been told a result", func(s *stage) { s.join(1, true) }, false},
		{"one starts a new session, and may have been told a result", func(s *stage) { s.join(0, true); s.join(1, false) }, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := begin(t, ratedDuel)
			s.join(0, false)
			s.join(1, false)
			s.playFor(time.Second)
			restored := s.crash()
			c.comeBack(restored)
			restored.playFor(2 * time.Second)
			result := restored.finish()
			if result.Rated != c.rated {
				t.Errorf("rated is %v, and should be %v", result.Rated, c.rated)
			}
			if first := s.finish(); result.ID == first.ID {
				t.Errorf("both copies of the match give their results the id %s", first.ID)
			}
		})
	}
}

func TestAnArenasResultsOutliveItsPod(t *testing.T) {
	s := begin(t, openArena)
	ada := s.join(0, false)
	s.join(1, false)
	s.playFor(time.Second)
	ada.Leave()
	s.step()

	restored := s.crash()
	restored.playFor(duration(holdAway) + time.Second)
	departures := restored.ending.Departures
	if len(departures) != 2 {
		t.Fatalf("the departures are %+v, and should be ada's and bo's", departures)
	}
	if got, told := departures[0].Result.ID, ada.last.Result.ID; got != told {
		t.Errorf("the result of the player who left has the id %s, and they were told %s", got, told)
	}
	if departures[1].Result == nil {
		t.Error("the player who never came back has no result")
	}
}

func TestAFailedHandOverLosesNothing(t *testing.T) {
	s := begin(t, openArena)
	ada := s.join(0, false)
	s.playFor(time.Second)
	ada.Leave()
	s.step()

	back := *s.config.Record
	back.Restores++
	s.Pause(&Export{Capture: s.capture()})
	s.Resume(&back)
	s.playFor(time.Second)
	if departures := s.capture().Status().Departures; len(departures) != 1 || departures[0].Result == nil {
		t.Errorf("the departures are %+v, and should still have ada's result", departures)
	}
	if bo := s.join(1, false); bo.last.Type != control.Joined {
		t.Errorf("a player who was still loading is told %+v, and should have their seat", bo.last)
	}
}

func TestATicketWinsOneStayInAnArena(t *testing.T) {
	s := begin(t, openArena)
	s.join(0, false)
	s.join(1, false).Leave()
	s.step()

	comeBack := func(ticket cluster.TicketID) control.Message {
		planned := s.config.Record.Seats[1]
		planned.Ticket = ticket
		c := &client{stage: s, seat: 1}
		s.Join(NewStream(c, 1), Join{
			Message: control.Message{Type: control.Join, Session: "again", Build: fixtures.Game.Build, Data: must(json.Marshal(planned))},
			Claim:   token.Seat{Room: "r", Player: planned.ID, Index: 1},
		})
		return c.last
	}
	if told := comeBack("ticket-bo"); told.Code != control.TooLateFor("r").Code {
		t.Errorf("on the same ticket the player is told %+v, and should be too late", told)
	}
	if told := comeBack("a new ticket"); told.Type != control.Joined {
		t.Errorf("on a new ticket the player is told %+v, and should have a seat", told)
	}
}
