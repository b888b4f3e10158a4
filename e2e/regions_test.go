//go:build e2e && linux

package e2e

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/wan"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
)

// Each step has queues of its own, so that none meets the players or the ratings of another.
const regionQueues = `queues:
  - {name: nearest, game: bumper, teams: 2, min_players: 2, options: {seconds: 180, goals: 99}}
  - {name: lonely, game: bumper, teams: 2, rated: true, latency_cap: 120ms, latency_limit: 120ms, move_after: 1s, options: {seconds: 1}}
  - {name: party, game: bumper, teams: 2, team_size: 2, wait: 10ms, options: {seconds: 180, goals: 99}}
  - {name: solo, game: bumper, teams: 2, wait: 10ms, options: {seconds: 180, goals: 99}}
  - {name: outage, game: bumper, teams: 2, rated: true, skill_window: 100, move_after: 60s, options: {seconds: 1}}
  - {name: doomed, game: bumper, teams: 2, rated: true, options: {seconds: 8, goals: 99}}
  - {name: patient, game: bumper, teams: 2, wait: 5s, options: {seconds: 180, goals: 99}}
  - {name: bots, game: bumper, teams: 2, min_players: 2, options: {seconds: 180, goals: 99}}`

// outageVariable lengthens the time for which the records store is cut off, as in 60s.
const outageVariable = "TICKYARD_TEST_RECORDS_OUTAGE"

const (
	banWithin      = 3 * time.Second
	failoverWithin = 15 * time.Second
)

// The steps share one set of regions, and the last one kills a region for good.
func TestThreeRegionsAreOneGame(t *testing.T) {
	testenv.Isolate(t, func() {
		w := startWorld(t, regionQueues)
		// These do nothing to the regions, and so run together.
		var harmless sync.WaitGroup
		harmless.Go(func() { t.Run("bots land in their nearest region", w.testNearest) })
		harmless.Go(func() { t.Run("lone players meet, and share a leaderboard", w.testLonePlayers) })
		harmless.Go(func() { t.Run("a party plays in its best region, and is watched from another", w.testParty) })
		harmless.Wait()
		t.Run("a ban takes effect everywhere", w.testBan)
		t.Run("a closed region's players go to their next best", w.testClosedRegion)
		t.Run("play goes on without the records store", w.testRecordsOutage)
		t.Run("a region's packets are dropped", w.testCutRegion)
		t.Run("a region's processes are killed", w.testKilledRegion)
	})
}

// regionReport is a load test's report in a game with regions.
type regionReport struct {
	report
	Regions           map[wan.Place]int `json:"regions"`
	Redirects         int               `json:"redirects"`
	Failovers         int               `json:"failovers"`
	LongestFailoverMS int               `json:"longest_failover_ms"`
}

// startBots starts two in a place, who are given the address of a region.
func (w *world) startBots(t *testing.T, place, given wan.Place, flags ...string) *process {
	return startOn(t, w.homes[place], loadtest(w.regions[given].address, 2, flags...))
}

func finishBots(t *testing.T, bots *process) (r regionReport) {
	t.Helper()
	finishLoadtest(t, bots)
	decodeJSON(t, bots.stdout.String(), &r)
	maps.DeleteFunc(r.Regions, func(_ wan.Place, played int) bool { return played == 0 })
	return r
}

func (r regionReport) expectPlayedIn(t *testing.T, want map[wan.Place]int) {
	t.Helper()
	if !maps.Equal(r.Regions, want) {
		t.Errorf("the bots played in %v, want %v", r.Regions, want)
	}
}

func (w *world) testNearest(t *testing.T) {
	flags := []string{"--queue", "nearest", "--duration", "3s"}
	runs := map[wan.Place]*process{
		eu:   w.startBots(t, eu, asia, flags...),
		us:   w.startBots(t, us, eu, flags...),
		asia: w.startBots(t, asia, us, flags...),
	}
	byHand := w.startBots(t, eu, eu, "--queue", "solo", "--duration", "3s", "--region", "us")
	for place, bots := range runs {
		r := finishBots(t, bots)
		r.expectPlayedIn(t, map[wan.Place]int{place: 2})
		expect.Equal(t, "the redirects of the bots in "+string(place), r.Redirects, 0)
	}
	finishBots(t, byHand).expectPlayedIn(t, map[wan.Place]int{us: 2})
}

func (w *world) testLonePlayers(t *testing.T) {
	const latencyCap = 120 * time.Millisecond
	players := []*traveller{w.newGuest(t, eu), w.newGuest(t, us)}
	matches := playTogether(t, "lonely", gatewayclient.MatchOptions{}, players...)
	region := regionOf(matches[0])
	expect.Equal(t, "the second player's room", matches[1].Room(), matches[0].Room())
	for i, p := range players {
		expect.Between(t, "a player's round trip to the match", p.latencyTo(region), wan.LocalRoundTrip, latencyCap)
		outcome := outcomeOf(t, matches[i])
		if outcome.Err != nil {
			t.Fatal(outcome.Err)
		}
		expect.Equal(t, "whether the result is rated", outcome.Result.Rated, true)
		expect.Equal(t, "the result's region", outcome.Result.Region, string(region))
	}

	want := slices.Sorted(slices.Values([]string{players[0].ID(), players[1].ID()}))
	for _, place := range regionPlaces {
		reader := w.newGuest(t, place)
		testenv.Await(t, "both players on the leaderboard in "+string(place), func() bool {
			var ranked []string
			for _, row := range must(reader.Leaderboard(t.Context(), "lonely", 0, 10)).Items {
				ranked = append(ranked, row.ID)
			}
			slices.Sort(ranked)
			return slices.Equal(ranked, want)
		})
	}
}

// The player is idle in eu and us, and in a match in asia.
func (w *world) testBan(t *testing.T) {
	cheat := w.newGuest(t, eu)
	connectIn := func(place wan.Place) *traveller {
		return dialFrom(t, w.homes[place], w.regions[place].url, gatewayclient.Config{Token: cheat.Token()})
	}
	idle := []*traveller{cheat, connectIn(us)}
	match := playTogether(t, "solo", gatewayclient.MatchOptions{}, connectIn(asia))[0]

	ctx, began := patient(t), time.Now()
	ban := startOn(t, w.regions[eu].Host, ctlCommand(hostAdmin, "players", "ban", cheat.ID()))
	for _, p := range idle {
		_, err := p.AwaitMatch(ctx, gatewayclient.MatchOptions{})
		expect.Equal(t, "why the connection in "+p.Region()+" ended", gatewayclient.CodeOf(err), control.Banned)
	}
	expect.Equal(t, "why the match ended", gatewayclient.CodeOf(outcomeOf(t, match).Err), control.Banned)
	t.Logf("the ban took %s", time.Since(began).Round(100*time.Millisecond))
	expect.AtMost(t, "the time from the command until the ban held everywhere", time.Since(began), banWithin)
	ban.expectExit(t, 0)

	config := gatewayclient.Config{Token: cheat.Token(), HTTP: w.homes[asia].HTTPClient()}
	_, err := gatewayclient.Dial(patient(t), w.regions[asia].url, config)
	expect.Equal(t, "the answer to a new connection", gatewayclient.CodeOf(err), control.Banned)
}

// Players in eu and asia are 250 ms from each other's regions, and at most 160 ms from us.
func (w *world) testParty(t *testing.T) {
	leader, member := w.newGuest(t, eu), w.newGuest(t, asia)
	code := must(leader.Call(patient(t), control.Message{Type: control.PartyCreate})).Party.Code

	own := must(member.Call(patient(t), control.Message{Type: control.PartyCreate})).Party.Code
	_, err := member.Call(patient(t), control.Message{Type: control.PartyJoin, PartyCode: "EU-AAAAAA"})
	expect.Equal(t, "the answer to a mistyped code", gatewayclient.CodeOf(err), control.NoParty)
	member.expectLastArrival(t, asia, gatewayclient.Nearest)
	expect.Equal(t, "the player's party after that", member.Party().Code, own)

	must(member.Call(patient(t), control.Message{Type: control.PartyJoin, PartyCode: code}))
	testenv.Await(t, "the leader to hear of the member", func() bool { return len(leader.Party().Members) == 2 })
	matches := playTogether(t, "party", gatewayclient.MatchOptions{}, leader, member)
	expect.Equal(t, "the party's region", regionOf(matches[0]), us)
	expect.Equal(t, "the member's room", matches[1].Room(), matches[0].Room())
	expect.Equal(t, "the party's code after its move", member.Party().Code, code)

	spectator := w.newGuest(t, eu)
	watched := must(spectator.Watch(patient(t), matches[0].Room(), gatewayclient.MatchOptions{}))
	expect.Above(t, "the spectator's snapshots", watched.Stats().Snapshots, 0)
	spectator.expectLastArrival(t, us, gatewayclient.ToWatch)
	for _, m := range matches {
		m.Leave()
	}
}

func (w *world) testClosedRegion(t *testing.T) {
	playing := playTogether(t, "solo", gatewayclient.MatchOptions{}, w.newGuest(t, eu))[0]
	idle := w.newGuest(t, eu)
	idle.Measurement(patient(t))

	w.regions[asia].ctl(t, "regions", "close", "eu")
	w.awaitOpen(t, eu, false)
	moved := playTogether(t, "solo", gatewayclient.MatchOptions{}, idle)[0]
	expect.Equal(t, "the region of a player who was in eu", regionOf(moved), us)
	idle.expectLastArrival(t, us, gatewayclient.Reason(control.FromClosed))
	w.newGuest(t, eu).expectLastArrival(t, us, gatewayclient.Nearest)
	expectPlaying(t, playing)
	playing.Leave()
	moved.Leave()

	w.regions[asia].ctl(t, "regions", "open", "eu")
	w.awaitOpen(t, eu, true)
}

// expectPlaying checks that a match gets another snapshot.
func expectPlaying(t *testing.T, m *gatewayclient.Match) {
	t.Helper()
	before := m.Stats().Snapshots
	testenv.Await(t, "another snapshot of "+m.Room(), func() bool { return m.Stats().Snapshots > before })
}

func (w *world) testRecordsOutage(t *testing.T) {
	outage, err := time.ParseDuration(cmp.Or(os.Getenv(outageVariable), "8s"))
	if err != nil {
		t.Fatalf("%s: %v", outageVariable, err)
	}
	w.records.Cut()
	defer w.records.Restore()
	endsAt := time.Now().Add(outage)

	// The players sign in during the outage, so no region knows anything of them.
	var players []*traveller
	for _, place := range regionPlaces {
		players = append(players, w.newPair(t, place)...)
	}
	rounds := 0
	for ; rounds < 2 || time.Now().Before(endsAt); rounds++ {
		for i, m := range playTogether(t, "outage", gatewayclient.MatchOptions{}, players...) {
			expect.Equal(t, "the region of a match", regionOf(m), regionPlaces[i/2])
			if outcome := outcomeOf(t, m); outcome.Err != nil || !outcome.Result.Rated {
				t.Fatalf("the match %s ended with %+v, want a rated result", m.Room(), outcome)
			}
		}
	}
	t.Logf("each region played %d matches in %s", rounds, outage+time.Since(endsAt).Round(time.Second))

	w.records.Restore()
	// Results leave a region in order. So once one more has been rated, all the others have been.
	for i, m := range playTogether(t, "outage", gatewayclient.MatchOptions{}, players...) {
		p := players[i]
		testenv.Await(t, "the last result of "+p.Region()+" to be rated", func() bool {
			result, err := p.Result(t.Context(), m.Room())
			return err == nil && result.Standings[0].Rating != nil
		})
		expect.Equal(t, "the rated matches of a player in "+p.Region(), p.ratedMatches(t, "outage"), rounds+1)
	}
}

func (w *world) testCutRegion(t *testing.T) {
	region := w.regions[eu]
	defer region.Restore()
	victims, room := w.loseRegion(t, eu, region.Cut)

	// The choice is made while the probes of eu are still waiting for an answer.
	began := time.Now()
	newcomer := dialFrom(t, w.homes[us], w.regions[asia].url, gatewayclient.Config{})
	dialled := time.Since(began)
	newcomer.Measurement(patient(t))
	newcomer.expectLastArrival(t, us, gatewayclient.Nearest)
	expect.Equal(t, "the latency to eu", newcomer.latencyTo(eu), 0)
	expect.Below(t, "the time to connect, against half of that to give up on eu", dialled, time.Since(began)/2)

	// The region has played the match to its end with nobody in it, and delivers that result now.
	region.Restore()
	var result control.Result
	testenv.Await(t, "the result of the abandoned match", func() bool {
		var err error
		result, err = victims[0].Result(t.Context(), room)
		return err == nil
	})
	expect.Equal(t, "whether the abandoned match is rated", result.Rated, false)
	expectUnrated(t, victims)
}

func (w *world) testKilledRegion(t *testing.T) {
	victims, _ := w.loseRegion(t, asia, w.regions[asia].kill)
	expectUnrated(t, victims)
}

func expectUnrated(t *testing.T, players []*traveller) {
	t.Helper()
	for _, p := range players {
		expect.Equal(t, "the rated matches of a player who lost their region", p.ratedMatches(t, "doomed"), 0)
	}
}

// loseRegion makes a region fail while every region has matches, and checks that its players go on
// in us and that the others notice nothing. It returns two players who were in a rated match there,
// and its room.
func (w *world) loseRegion(t *testing.T, lost wan.Place, fail func()) (victims []*traveller, room string) {
	var cutOffs atomic.Int32
	var bystanders []*gatewayclient.Match
	for _, place := range regionPlaces {
		if place != lost {
			options := gatewayclient.MatchOptions{OnCutOff: func(bool) { cutOffs.Add(1) }}
			bystanders = append(bystanders, playTogether(t, "solo", options, w.newGuest(t, place))...)
		}
	}
	bots := w.startBots(t, lost, lost, "--queue", "bots", "--duration", "10m")
	testenv.Await(t, "the bots to play", func() bool { return strings.Contains(bots.stderr.String(), "2/2 playing") })
	victims = w.newPair(t, lost)
	for _, p := range victims {
		p.Measurement(patient(t))
	}
	doomed := playTogether(t, "doomed", gatewayclient.MatchOptions{}, victims...)

	fail()
	failedAt := time.Now()
	for _, m := range doomed {
		expect.Equal(t, "why a match ended", gatewayclient.CodeOf(outcomeOf(t, m).Err), control.RegionLost)
	}
	// One queues alone, and so sits out the queue's whole wait.
	next := playTogether(t, "patient", gatewayclient.MatchOptions{}, victims[0])[0]
	t.Logf("a player of %s was playing again after %s", lost, time.Since(failedAt).Round(100*time.Millisecond))
	expect.AtMost(t, "the time until a player was playing again", time.Since(failedAt), failoverWithin)
	expect.Equal(t, "the region of their next match", regionOf(next), us)
	victims[0].expectLastArrival(t, us, gatewayclient.Lost)
	next.Leave()

	interrupt(t, bots)
	r := finishBots(t, bots)
	r.expectPlayedIn(t, map[wan.Place]int{lost: 2, us: 2})
	expect.Equal(t, "the bots' failovers", r.Failovers, 2)
	expect.AtMost(t, "the bots' time out of play", time.Duration(r.LongestFailoverMS)*time.Millisecond, failoverWithin)

	expect.Equal(t, "how often a match in another region stalled", cutOffs.Load(), 0)
	for _, m := range bystanders {
		expectPlaying(t, m)
		m.Leave()
	}
	return victims, doomed[0].Room()
}
