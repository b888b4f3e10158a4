package gateway

import (
	"context"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// An audience is the sessions that an operator's notices may concern.
type audience struct {
	bans *lru.Cache[string, *cluster.Ban] // the latest, for when Redis cannot say

	mu       sync.Mutex
	sessions map[string][]*session // by player
}

func newAudience() *audience {
	bans, _ := lru.New[string, *cluster.Ban](maxRemembered) // the size is valid
	return &audience{bans: bans, sessions: map[string][]*session{}}
}

func (a *audience) enter(s *session) (leave func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	id := s.member.ID
	a.sessions[id] = append(a.sessions[id], s)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.sessions[id] = slices.DeleteFunc(a.sessions[id], func(other *session) bool { return other == s }); len(a.sessions[id]) == 0 {
			delete(a.sessions, id)
		}
	}
}

func (a *audience) heed(n cluster.Notice) {
	if n.Ban != nil {
		a.bans.Add(n.Player, n.Ban)
	} else if n.Unban {
		a.bans.Remove(n.Player)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	concerned := a.sessions
	if n.Player != "" {
		concerned = map[string][]*session{n.Player: a.sessions[n.Player]}
	}
	for _, sessions := range concerned {
		for _, s := range sessions {
			s.notify(n)
		}
	}
}

// notify never waits for the session, which may be waiting for Redis.
func (s *session) notify(n cluster.Notice) {
	switch st := s.stream.Load(); {
	case n.Ban != nil:
		s.end(n.Ban.Problem())
	case n.Kick && n.Room == "": // a seat is its pod's to take
		select {
		case s.kicked <- n.Expulsion():
		default:
		}
	case n.Announce && (n.Room == "" || (st != nil && st.room == n.Room)):
		s.outbox.message(control.Message{Type: control.Announced, Text: n.Text})
	}
}

// banned returns the ban that holds for a player, or nil.
func (g *gateway) banned(ctx context.Context, player string) *cluster.Ban {
	ban, err := g.Store.Records.Bans.Get(ctx, player)
	if err != nil {
		ban, _ = g.audience.bans.Get(player)
	}
	if !ban.Holds(time.Now()) {
		return nil
	}
	g.audience.bans.Add(player, ban)
	return ban
}

// expel takes a banned player out of their party and their queue.
func (s *session) expel(ctx context.Context, why *control.Problem) {
	s.gateway.drop("banned")
	s.Log.Info("turned a banned player away", "player", s.member.ID)
	s.outbox.message(refusal(control.Message{Type: control.Hello}, why))
	if s.seat != nil { // in case it was given to them just after the pods heard
		_ = s.leave()
	}
	if s.party.Code != "" && s.Store.Parties.Leave(ctx, s.member.ID) == nil {
		s.hint(s.party.Members)
	}
	if s.party = (cluster.Party{}); s.told.Type != "" {
		_, _ = s.withdraw(ctx) // or it lapses
	}
}
