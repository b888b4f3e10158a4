//go:build e2e && linux

package e2e

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/wan"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
	"github.com/tickyard/tickyard/pkg/game"
)

// A traveller is a player on a host of the test network, who notes each region that they come to.
// They play on the WebSocket, since pion would open its sockets outside the host.
type traveller struct {
	*gatewayclient.Client

	mu       sync.Mutex
	arrivals []arrival
}

type arrival struct {
	region wan.Place
	reason gatewayclient.Reason
}

// patient returns a context that ends with the test, or when a wait has gone on too long.
func patient(tb testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(tb.Context(), testenv.Patience)
	tb.Cleanup(cancel)
	return ctx
}

// dialFrom connects a player who stays until the test ends.
func dialFrom(tb testing.TB, host *wan.Host, url string, config gatewayclient.Config) *traveller {
	tb.Helper()
	p := &traveller{}
	config.Games, config.NoWebRTC, config.HTTP = []*game.Game{bumper.Game}, true, host.HTTPClient()
	config.OnRegion = func(region string, reason gatewayclient.Reason) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.arrivals = append(p.arrivals, arrival{wan.Place(region), reason})
	}
	var err error
	if p.Client, err = gatewayclient.Dial(patient(tb), url, config); err != nil {
		tb.Fatalf("dialling %s from %s: %v", url, host.Place, err)
	}
	tb.Cleanup(p.Close)
	return p
}

// newGuest connects a guest in a place, who is given the URL of that place's region.
func (w *world) newGuest(tb testing.TB, place wan.Place) *traveller {
	tb.Helper()
	return dialFrom(tb, w.homes[place], w.regions[place].url, gatewayclient.Config{})
}

func (w *world) newPair(tb testing.TB, place wan.Place) []*traveller {
	tb.Helper()
	return []*traveller{w.newGuest(tb, place), w.newGuest(tb, place)}
}

// expectLastArrival checks where the player has come to, and why.
func (p *traveller) expectLastArrival(tb testing.TB, region wan.Place, reason gatewayclient.Reason) {
	tb.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if want := (arrival{region, reason}); p.arrivals[len(p.arrivals)-1] != want {
		tb.Errorf("the player's arrivals are %v, want the last to be %v", p.arrivals, want)
	}
}

// latencyTo returns the round trip to a region as the player has measured it, or 0.
func (p *traveller) latencyTo(region wan.Place) time.Duration {
	regions := p.Regions()
	return regions[slices.IndexFunc(regions, func(r gatewayclient.Region) bool { return r.Name == string(region) })].Latency
}

func ticketFor(queue string) control.Message {
	return control.Message{Type: control.Queue, Queue: queue}
}

// playTogether queues some players at once, and returns their matches when all are playing.
// A member of a party follows its leader.
func playTogether(tb testing.TB, queue string, o gatewayclient.MatchOptions, players ...*traveller) []*gatewayclient.Match {
	tb.Helper()
	ctx := patient(tb)
	matches, errs := make([]*gatewayclient.Match, len(players)), make([]error, len(players))
	var waiting sync.WaitGroup
	for i, p := range players {
		waiting.Go(func() {
			if party := p.Party(); party != nil && party.Members[0].ID != p.ID() {
				matches[i], errs[i] = p.Follow(ctx, o)
			} else {
				matches[i], errs[i] = p.Play(ctx, ticketFor(queue), o)
			}
		})
	}
	waiting.Wait()
	for i, err := range errs {
		if err != nil {
			tb.Fatalf("player %d, in %s, found no match in the queue %s: %v", i+1, players[i].Region(), queue, err)
		}
	}
	return matches
}

func regionOf(m *gatewayclient.Match) wan.Place { return wan.Place(control.RegionOfRoom(m.Room())) }

// outcomeOf waits for a match to be over.
func outcomeOf(tb testing.TB, m *gatewayclient.Match) gatewayclient.Outcome {
	tb.Helper()
	select {
	case <-m.Done():
	case <-time.After(testenv.Patience):
		tb.Fatalf("the match %s did not end", m.Room())
	}
	return m.Outcome()
}

// ratedMatches returns how many results of a queue have changed the player's rating, as their region says.
func (p *traveller) ratedMatches(tb testing.TB, queue string) int {
	tb.Helper()
	board, err := p.Leaderboard(tb.Context(), queue, 0, 1)
	if err != nil {
		tb.Fatalf("reading the leaderboard in %s: %v", p.Region(), err)
	}
	if board.Player == nil {
		return 0
	}
	return board.Player.Matches
}
