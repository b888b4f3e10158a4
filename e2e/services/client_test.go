package services

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/client"
)

// A tapLog collects the reports of a match's taps, as "seat status".
type tapLog struct {
	mu      sync.Mutex
	reports []string
}

func (l *tapLog) add(e client.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reports = append(l.reports, fmt.Sprint(e.Data.(testgame.Tapped).Seat, " ", e.Status))
}

// expect waits for as many reports as are wanted, and then compares them.
func (l *tapLog) expect(t *testing.T, who string, want ...string) {
	t.Helper()
	var got []string
	testenv.Await(t, fmt.Sprintf("%s to be told %q", who, want), func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		got = slices.Clone(l.reports)
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		t.Errorf("%s was told %q, want %q", who, got, want)
	}
}

func TestAGoSpectatorSeesAPlayersEventsThroughAMove(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	gateway, operator := c.gateway(""), c.admin()
	c.pod(named("a"))
	var played, watched tapLog
	match := must(c.dial(gateway, client.Options{Name: "Ada"}).Play(c.ctx(), "solo", client.PlayOptions{OnEvent: played.add}))
	spectator := c.dial(gateway, client.Options{})
	view := must(spectator.Watch(c.ctx(), match.Room(), client.WatchOptions{OnEvent: watched.add}))
	if players := view.Players(); !slices.Equal(players, match.Players()) {
		t.Errorf("the spectator sees the players %+v, want %+v", players, match.Players())
	}
	predicted, certain := fmt.Sprint(match.Seat(), " predicted"), fmt.Sprint(match.Seat(), " confirmed")

	// A snapshot carries events only once the room has heard that the client holds an earlier one.
	awaitASecondOfSnapshots := func(what string) {
		before := view.Stats().Snapshots
		testenv.Await(t, what, func() bool { return view.Stats().Snapshots > before+30 })
	}
	awaitASecondOfSnapshots("the spectator to settle in")
	c.tap(match, view)
	played.expect(t, "the player", predicted, certain)
	watched.expect(t, "the spectator", certain)

	c.pod(named("b"))
	operator.expect(200, "POST", "/v1/rooms/"+match.Room()+"/move", `{"to": "b"}`)
	awaitASecondOfSnapshots("the spectator to get snapshots from the second pod")
	c.tap(match, view)
	watched.expect(t, "the spectator", certain, certain)

	view.Leave()
	if got := c.awaitEnd(view); got != client.CodeLeft {
		t.Errorf("the view ended with %q, want %q", got, client.CodeLeft)
	}
	if own := c.play("solo", spectator)[0]; own.Watching() {
		t.Error("the former spectator is watching, want them to have a seat")
	}
}

func TestAGoSpectatorGetsTheResultAndThenCannotWatchAgain(t *testing.T) {
	c, gateway, _ := startCluster(t)
	players := c.play("short", c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{}))
	spectator := c.dial(gateway, client.Options{})
	view := must(spectator.Watch(c.ctx(), players[0].Room(), client.WatchOptions{}))
	if got := c.awaitEnd(view); got != "" {
		t.Fatalf("the view ended with %q, want a result", got)
	}
	if got, want := must(view.Result()).ID, must(players[0].Result()).ID; got != want {
		t.Errorf("the spectator got the result %s, want %s", got, want)
	}
	c.awaitSeatsUsed(0)
	if _, err := spectator.Watch(c.ctx(), players[0].Room(), client.WatchOptions{}); code(err) != client.CodeNotFound {
		t.Errorf("watching a finished match gave %v, want %s", err, client.CodeNotFound)
	}
}

// An idle page takes a seat from a welcome only if it is arranged. Any other is another tab's.
func TestAWelcomeSaysWhetherABackendArrangedItsSeat(t *testing.T) {
	c, gateway, _ := startCluster(t)
	queued, named := c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{})
	c.play("solo", queued)
	named.Close()
	c.admin().expect(201, "POST", "/v1/matches", fmt.Sprintf(`{"queue": "solo", "players": [{"id": %q}]}`, named.ID()))
	for player, want := range map[*client.Client]bool{queued: false, named: true} {
		if seat := c.socket(gateway, player.Token()).welcome.Assignment; seat == nil || seat.Arranged != want {
			t.Errorf("the welcome has the seat %+v, want one whose Arranged is %t", seat, want)
		}
	}
}

func TestIdleGoClientsTakeUpABackendsMatch(t *testing.T) {
	c, gateway, _ := startCluster(t)
	c.solo(gateway, client.Options{}) // By now the cluster has its queues and its pod.
	assigned := make(chan string, 1)
	notified := c.dial(gateway, client.Options{OnAssigned: func(room, queue string) { assigned <- room + " of " + queue }})
	// This one knows nothing of arranged matches, and finds its seat when it queues.
	unaware := c.dial(gateway, client.Options{})

	order := fmt.Sprintf(`{"queue": "pair", "players": [{"id": %q}, {"id": %q}]}`, notified.ID(), unaware.ID())
	room := decoded[adminapi.Room](c.admin().expect(201, "POST", "/v1/matches", order))
	testenv.Await(t, "OnAssigned to be called", func() bool { return len(assigned) > 0 })
	if got, want := <-assigned, room.ID+" of pair"; got != want {
		t.Errorf("OnAssigned was given %s, want %s", got, want)
	}
	first := must(notified.AwaitMatch(c.ctx(), client.PlayOptions{}))
	second := c.play("solo", unaware)[0]
	if first.Room() != room.ID || second.Room() != room.ID {
		t.Fatalf("they play in %s and %s, want both in %s", first.Room(), second.Room(), room.ID)
	}
	c.tap(first, second)
}
