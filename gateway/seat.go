package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// A seat is what a session needs to play through a pod.
type seat struct {
	pod    cluster.Pod
	join   control.Message // as the pod was sent it
	stream *stream
}

// directoryPatience is how long a player who is coming back waits for Redis, before
// their room is looked for where it last was.
const directoryPatience = 500 * time.Millisecond

// join opens a stream to the seat's room. The pod gives the answer.
func (s *session) join(ctx context.Context, m control.Message) *control.Problem {
	claim, err := s.Keys.CheckSeat(m.Token)
	switch {
	case err != nil:
		return control.Problemf(control.BadToken, "%v", err)
	case claim.Player != s.member.ID:
		return control.Problemf(control.BadToken, "that seat is another player's")
	case m.Session == "" || len(m.Session) > control.MaxSession:
		return control.Problemf(control.BadRequest, "session must be a random string of 1 to %d bytes", control.MaxSession)
	}
	if s.watching = claim.Watching; s.watching {
		m.Resume, m.Silent = true, false // so it rouses no heir: the players decide which copy of a room lives
	}
	if err := s.reach(ctx, claim, m); err != nil {
		s.dropSeat()
		_ = s.unavailable("reach a room", err)
		s.outbox.message(control.Message{Type: control.Detached, Room: claim.Room})
	}
	return nil
}

func (s *session) reach(ctx context.Context, claim token.Seat, m control.Message) error {
	id, where := claim.Room, claim.Pod
	join := control.Message{Type: control.Join, Room: id, Token: m.Token, Build: m.Build, Session: m.Session, Resume: m.Resume, Silent: m.Silent}
	brief, cancel := context.WithTimeout(ctx, directoryPatience)
	defer cancel()
	switch room, err := s.Store.Rooms.Get(brief, id); {
	case err != nil || (room == nil && m.Resume): // it plays on without Redis, or unknown to one that has restarted
	case room == nil:
		s.finish(ctx, cluster.Outcome{Reason: "the match is over"}.Message(id))
		return nil
	case room.Missed(claim.Player) && !m.Resume:
		s.finish(ctx, control.TooLateFor(id))
		return nil
	case room.State == cluster.Ended:
		s.finish(ctx, room.Outcome.Message(id))
		return nil
	default:
		if where = room.Pod; room.Heir != "" && (m.Silent || !m.Resume) && s.rouse(ctx, room) {
			where = room.Heir
		}
		if room.Queue.Backfill && !claim.Watching {
			if join.Data, err = s.latecomer(ctx, claim); err != nil {
				return err
			}
		}
	}
	s.dropSeat() // only now, since it may have been working while Redis was asked
	opened, err := s.open(ctx, func(p cluster.Pod) bool { return p.ID == where }, join, false)
	if err != nil {
		return fmt.Errorf("pod %s: %w", where, err)
	}
	s.seat = opened
	s.stream.Store(opened.stream)
	return nil
}

// rouse asks a room's heir to restore it, and reports whether it has.
func (s *session) rouse(ctx context.Context, room *cluster.Room) bool {
	heir, ok := s.catalog.pod(ctx, func(p cluster.Pod) bool { return p.ID == room.Heir })
	return ok && podlink.Inherit.Ask(ctx, s.Network(), heir.Address, room.Room) == nil
}

func (s *session) open(ctx context.Context, which func(cluster.Pod) bool, join control.Message, standby bool) (*seat, error) {
	pod, ok := s.catalog.pod(ctx, which)
	if !ok {
		return nil, errors.New("it is not in the fleet")
	}
	st, err := s.relays.open(ctx, pod.Address, join.Room, &s.outbox, standby)
	if err != nil {
		return nil, err
	}
	st.tell(join)
	return &seat{pod, join, st}, nil
}

// latecomer returns what a pod needs to know of a player whose seat was set aside
// in mid-match, or nil for any other.
func (s *session) latecomer(ctx context.Context, claim token.Seat) (json.RawMessage, error) {
	late, err := s.Store.Rooms.Latecomer(ctx, claim.Room, claim.Index)
	if late == nil || late.ID != claim.Player {
		return nil, err
	}
	return json.Marshal(late.Member)
}

// finish passes on the last word of a stream. If the seat is gone it frees the
// player first, who may queue again before the pod has got to it.
func (s *session) finish(ctx context.Context, last control.Message) {
	s.dropSeat()
	switch last.Code {
	case control.Replaced, control.WrongBuild, control.BadToken:
	default:
		if last.Type != control.Detached && !s.watching {
			_ = s.Store.Players.Unseat(ctx, last.Room, s.member.ID, "") // the pod does it too
			s.offered, s.lastRoom = "", last.Room
		}
	}
	s.outbox.message(last)
}

func (s *session) dropSeat() {
	if s.dropNext(); s.seat != nil {
		s.stream.Store(nil)
		s.seat.stream.close()
		s.seat = nil
	}
}

var errNotJoined = control.Problemf(control.BadRequest, "join a seat first")

func (s *session) offer(ctx context.Context, m control.Message) *control.Problem {
	if s.seat == nil || s.watching {
		return errNotJoined
	}
	if !s.offers.Allow() {
		s.gateway.drop("too_many_offers")
		return control.Problemf(control.TooFast, "more than %d offer a second", offersPerSecond)
	}
	to := s.seat
	if s.next != nil && m.Host == s.next.pod.Instance {
		to = s.next
	}
	reply, err := bus.Signal.Ask(ctx, s.Bus, to.pod.ID, bus.SignalRequest{Token: to.join.Token, Session: to.join.Session, SDP: m.SDP})
	if err != nil {
		return s.unavailable("set up WebRTC", err)
	}
	if reply.Problem == nil {
		s.outbox.message(control.Message{Type: control.Answer, ID: m.ID, SDP: reply.SDP, ICEServers: s.settings.TURN.Admit(s.member.ID, time.Now())})
	}
	return reply.Problem
}

func (s *session) leave() *control.Problem {
	if s.seat == nil {
		return errNotJoined
	}
	s.seat.stream.tell(control.Message{Type: control.Leave})
	return nil
}

// say passes a chat message to the room, which limits their rate.
func (s *session) say(m control.Message) *control.Problem {
	text := strings.TrimSpace(m.Text)
	switch length := utf8.RuneCountInString(text); {
	case s.seat == nil || s.watching:
		return errNotJoined
	case length < 1 || length > control.MaxSaid:
		return control.Problemf(control.BadRequest, "the message has %d characters; it must have from 1 to %d", length, control.MaxSaid)
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }):
		return control.Problemf(control.BadRequest, "the message has a line break or another control character")
	}
	s.seat.stream.tell(control.Message{Type: control.Say, ID: m.ID, Text: text})
	return nil
}
