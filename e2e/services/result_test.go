package services

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/nats-io/nats.go"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
)

func (c *cluster) recorded(player *client.Client, id string) (result *client.Result) {
	c.t.Helper()
	testenv.Await(c.t, "the result to be recorded", func() bool { result, _ = player.Result(c.t.Context(), id); return result != nil })
	return result
}

func TestARatedResultMovesTheLeaderboardOnceAndGoesOutEveryWay(t *testing.T) {
	c := newCluster(t)
	var tries atomic.Int32
	delivered := make(chan []byte, 9)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		if err := must(standardwebhooks.NewWebhookRaw([]byte(webhookSecret))).Verify(body, r.Header); err != nil {
			t.Error(err)
		}
		if tries.Add(1) < 3 {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			delivered <- body
		}
	}))
	t.Cleanup(hook.Close)
	endless := strings.Replace(config, ", options: {end_at: 120}", "", 1) // so that only Bob's leaving ends it
	c.config.Store(endless + "results: {webhook: " + hook.URL + "}")
	conn := must(nats.Connect(c.nats))
	defer conn.Close()
	events := must(conn.SubscribeSync("tickyard.v1.events.match.result"))
	c.matchmaker()
	c.matchmaker()
	c.pod(nil)
	gateway := c.gateway("")
	ada, bob := c.dial(gateway, client.Options{Name: "Ada"}), c.dial(gateway, client.Options{})

	// Bob is ahead when he leaves.
	m := c.play("rated", ada, bob)
	c.tap(m[1], m[1])
	m[1].Leave()
	result := c.recorded(ada, must(m[0].Result()).ID)
	won, lost := result.Standings[m[0].Seat()], result.Standings[m[1].Seat()]
	if !result.Rated || won.Rank != 1 || won.After.Mu <= 25 || !lost.Left || lost.Points != 1 || lost.Rank != 2 || lost.After.Mu >= lost.Before.Mu {
		t.Errorf("%+v", result)
	}
	var event struct{ Data control.Result }
	if body := <-delivered; string(body) != string(must(events.NextMsg(testenv.Patience)).Data) || json.Unmarshal(body, &event) != nil ||
		event.Data.Standings[m[0].Seat()].Rating.After.Mu != won.After.Mu {
		t.Errorf("the webhook got %s", body)
	}
	board := must(bob.Leaderboard(c.ctx(), "rated", 0, 1))
	if len(board.Players) != 1 || board.Players[0] != (client.Ranked{Rank: 1, ID: ada.ID(), Name: "Ada", Rating: won.After, Matches: 1}) || board.Own.Rank != 2 {
		t.Errorf("%+v", board)
	}
	if _, err := bob.Leaderboard(c.ctx(), "pair", 0, 1); code(err) != client.CodeNotFound {
		t.Errorf("an unrated queue's: %v", err)
	}

	c.ask(ada, "rated", client.PlayOptions{})
	c.awaitWaiting("rated", 1)
	if !strings.Contains(c.waiting("rated")[0], ",27.6") {
		t.Errorf("her ticket is %s", c.waiting("rated")[0])
	}
}

func TestARematchKeepsItsPlayersAndTheirTeamsAndIsNotRated(t *testing.T) {
	c, gateway, _ := startCluster(t)
	ada, bob, stranger := c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{})
	m := c.play("rated", ada, bob)
	again := client.PlayOptions{Rematch: m[0].Room()}
	must(m[0].Result())
	must(m[1].Result())
	first := c.ask(bob, "rated", again)
	c.awaitWaiting("rated", 1)
	if _, err := stranger.Play(c.ctx(), "rated", again); code(err) != client.CodeNotFound {
		t.Errorf("a stranger's: %v", err)
	}
	c.ask(stranger, "rated", client.PlayOptions{})
	c.awaitWaiting("rated", 2)
	a, b := must(ada.Play(c.ctx(), "rated", again)), must(first())
	if a.Room() != b.Room() || a.Seat() != m[0].Seat() || must(a.Result()).Rated {
		t.Errorf("%+v", a.Players())
	}
}

func TestAStudiosAccountsPlayWithTheirSignedDataAndGuestsCanBeTurnedOff(t *testing.T) {
	c, open, _ := startCluster(t)
	studio := accounts.Settings{Key: strings.Repeat("k", 32), Issuer: "studio", Audience: "game"}
	gateway := c.gateway("", func(s *gateway.Settings) {
		s.Accounts, s.NoGuests = must(accounts.Open(t.Context(), studio, slog.New(slog.DiscardHandler))), true
	})
	sign := func(audience string) string {
		return must(jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
			"iss": "studio", "aud": audience, "exp": time.Now().Add(time.Hour).Unix(),
			"sub": "auth|{a.b *>}", "name": "Ada", "player_data": map[string]int{"skin": 9, "of_another_game": 1},
		}).SignedString([]byte(studio.Key)))
	}
	for token, want := range map[string]string{"": "no_guests", c.dial(open, client.Options{}).Token(): "no_guests", sign("another"): "bad_token"} {
		if _, err := client.Dial(c.ctx(), "http://"+gateway.address, client.Options{Token: token}); code(err) != want {
			t.Errorf("%.20q: %v", token, err)
		}
	}
	m := must(c.dial(gateway, client.Options{Token: sign("game")}).Play(c.ctx(), "solo", client.PlayOptions{Data: map[string]int{"SKIN": 2}}))
	if p := m.Players()[0]; p.ID != "auth|{a.b *>}" || p.Name != "Ada" || confirmed(m).Skins[0] != 9 {
		t.Errorf("%+v with skin %d", p, confirmed(m).Skins[0])
	}
}

func TestClosingTheWindowIsLeavingToo(t *testing.T) {
	c, gateway, _ := startCluster(t)
	ada, bob := c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{NoWebRTC: true})
	m := c.play("long", ada, bob)
	c.tap(m[1], m[1])
	bob.Close()
	if s := must(m[0].Result()).Standings; !s[m[1].Seat()].Left || s[m[1].Seat()].Rank != 2 || s[m[0].Seat()].Rank != 1 {
		t.Errorf("%+v", s)
	}
}
