package roomd

import (
	"encoding/json"
	"fmt"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// A stream is one client's relay link.
type stream struct {
	conn podlink.Link
	id   podlink.Stream
	loop *loop

	posted int   // guarded by the loop's mailbox
	seat   *seat // the loop's own; nil unless the stream plays it

	spectator *spectator // likewise, unless it watches
}

func (st *stream) receive(packet []byte) {
	if st.seat != nil {
		st.seat.receive(netcode.Relay, packet)
	} else if st.spectator != nil {
		st.spectator.receive(packet)
	}
}

func (st *stream) send(packet []byte) bool {
	return st.conn.Send(podlink.Frame{Kind: podlink.Packet, Stream: st.id, Payload: packet})
}

func (st *stream) tell(m control.Message) {
	st.conn.Send(podlink.Frame{Kind: podlink.Message, Stream: st.id, Payload: m.Encode()})
}

// end parts the stream from its seat, with a last word.
func (st *stream) end(last control.Message) {
	st.tell(last)
	st.seat.stream, st.seat = nil, nil
}

// lost notes that the client's connection has gone. A stream that was replaced
// has no seat, so its end does not touch the new one.
func (st *stream) lost() {
	if s := st.seat; s != nil {
		s.stream, st.seat = nil, nil
		s.linksChanged()
	} else if st.spectator != nil {
		st.spectator.remove()
	}
}

func (st *stream) leave() {
	if s := st.seat; s != nil && !s.room.ticking { // in a handover; the client asks again where it lands
		st.end(s.room.detached())
	} else if s != nil {
		s.vacate(left(s.room.record.Room, control.SeatLeft, "you left the match"))
	} else if st.spectator != nil {
		st.spectator.dismiss(left(st.spectator.room.record.Room, control.SeatLeft, "you stopped watching"))
	}
}

func (st *stream) say(m control.Message) {
	if st.seat != nil && !st.seat.say(m) {
		st.seat.room.pod.metrics.drop("too_much_chat")
		st.tell(control.Message{Type: control.Failed, About: control.Say, ID: m.ID, Problem: *control.Problemf(control.TooFast, "you are sending messages too fast")})
	}
}

// A gateway is the pod's end of one relay. It belongs to the relay's reader.
type gateway struct {
	pod     *pod
	conn    podlink.Link
	streams map[podlink.Stream]*stream
	over    chan struct{}
}

type server struct {
	podlink.Handlers
	pod *pod
}

func (s server) Accept(conn podlink.Link) podlink.Receiver {
	g := &gateway{s.pod, conn, map[podlink.Stream]*stream{}, make(chan struct{})}
	accepted := s.pod.chores.do(func() {
		select {
		case <-s.pod.chores.closing:
			conn.Close()
			<-g.over
		case <-g.over:
		}
	})
	if !accepted {
		conn.Close()
	}
	return g
}

func (g *gateway) Closed(error) {
	defer close(g.over)
	for _, st := range g.streams {
		st.loop.do(st.lost)
	}
}

func (g *gateway) Receive(f podlink.Frame) {
	st := g.streams[f.Stream]
	switch {
	case f.Kind == podlink.Message:
		g.handleMessage(f, st)
	case st == nil: // refused, and the gateway has yet to hear so
	case f.Kind == podlink.Close:
		delete(g.streams, f.Stream)
		st.loop.do(st.lost)
	case f.Kind != podlink.Packet || len(f.Payload) > wire.MaxPacket:
		g.pod.metrics.drop(string(netcode.ErrMalformed))
	case !st.loop.mailbox.post(st, f.Payload):
		g.pod.metrics.drop(string(netcode.ErrFlood))
	}
}

func (g *gateway) handleMessage(f podlink.Frame, st *stream) {
	switch m, err := control.Decode(f.Payload); {
	case err == nil && m.Type == control.Join && st == nil:
		g.join(&stream{conn: g.conn, id: f.Stream}, m)
	case err == nil && m.Type == control.Leave && st != nil:
		st.loop.do(st.leave)
	case err == nil && m.Type == control.Say && st != nil:
		st.loop.do(func() { st.say(m) })
	default:
		g.pod.metrics.drop(string(netcode.ErrMalformed))
	}
}

// join seats a stream. The pod checks the token itself: no gateway's word is
// enough to play a seat. For a seat that a matchmaker set aside in mid-match, the
// message's data says who the player is.
func (g *gateway) join(st *stream, m control.Message) {
	claim, err := g.pod.Keys.CheckSeat(m.Token)
	if err != nil || m.Session == "" {
		st.tell(left(m.Room, control.BadToken, "a join needs a seat's token and a session"))
		return
	}
	r := g.pod.room(claim.Room)
	claim.Pod = g.pod.self.ID
	if r != nil {
		st.loop, g.streams[st.id] = r.loop, st
		if renewed := g.pod.Keys.SignSeat(claim); r.loop.do(func() { r.join(st, claim, m, renewed) }) {
			return
		}
	}
	// The directory knows what became of it, and the next try asks there. It may
	// be a room that this pod had before it restarted.
	st.tell(control.Message{Type: control.Detached, Room: claim.Room})
	if m.Silent || !m.Resume {
		g.pod.chores.do(func() { _ = g.pod.inherit(g.pod.afterlife, claim.Room) })
	}
}

func (r *room) join(st *stream, claim token.Seat, m control.Message, renewed string) {
	var latecomer cluster.Member
	s := r.seatOf(claim.Player, claim.Index)
	switch late := s == nil && m.Data != nil && json.Unmarshal(m.Data, &latecomer) == nil && latecomer.ID == claim.Player; {
	case r.outcome != nil && !r.dropped && late:
		st.tell(control.TooLateFor(claim.Room))
	case r.outcome != nil && !r.dropped:
		st.tell(r.outcome.Message(claim.Room))
	case !r.ticking && (s == nil || !m.Resume || m.Session != s.session): // only those who are moving here
		st.tell(r.detached())
	case m.Build != r.game.Build:
		st.tell(left(claim.Room, control.WrongBuild,
			fmt.Sprintf("this match runs build %s of %s, and the client has build %.32q", r.game.Build, r.game.Name, m.Build)))
	case claim.Watching:
		r.addSpectator(st, claim.Player, renewed)
	case late:
		if s = r.admit(latecomer, claim.Index); s == nil {
			st.tell(control.TooLateFor(claim.Room))
		} else {
			s.attach(st, m, renewed)
		}
	case s == nil:
		st.tell(seatLost(claim.Room))
	default:
		s.attach(st, m, renewed)
	}
}
