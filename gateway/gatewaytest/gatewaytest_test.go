package gatewaytest

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

func TestAfterACrashAPlayerReachesTheHeirBeforeTheirClientRetries(t *testing.T) {
	s := newStage(t)
	a, b := s.newPod("a"), s.newPod("b")
	c := s.play(a)
	s.nameHeirs(b)

	a.process.Kill()
	c.expectWithin(10*time.Millisecond, control.Detached)
	joined := c.expectWithin(50*time.Millisecond, control.Joined)
	if joined.Host != b.record.Instance {
		t.Errorf("joined %s, want the heir %s", joined.Host, b.record.Instance)
	}
	c.link.Send(podlink.Frame{Kind: podlink.Packet, Payload: []byte("input")})
	s.await("the heir to echo a packet", time.Second, func() bool { return slices.Contains(c.packets, "input") })
}

func TestACrashIsRecoveredFromWithoutNATS(t *testing.T) {
	s := newStage(t)
	a, b := s.newPod("a"), s.newPod("b")
	c := s.play(a)
	s.nameHeirs(b)
	s.bus.Down = true

	a.process.Kill()
	c.expect(control.Detached)
	c.expectWithin(300*time.Millisecond, control.Joined)
}

func TestAPodWhoseLinkBrokeKeepsItsLeaseWhileItAnswers(t *testing.T) {
	s := newStage(t)
	a := s.newPod("a")
	c := s.play(a)

	a.link.Close()
	c.expect(control.Detached)
	if s.world.RunUntil(2*time.Second, func() bool { return !s.hasLease("a") }) {
		t.Error("a live pod lost its lease, want it kept")
	}
}

func TestAPodThatAnswersAfterItsLinkBrokeIsNoLongerSuspected(t *testing.T) {
	s := newStage(t)
	a := s.newPod("a")
	c := s.play(a)
	a.link.Close()
	c.expect(control.Detached)
	s.world.Run(time.Second)

	firewall := s.world.NewProcess("firewall")
	firewall.Kill()
	s.network.Listen(firewall, a.record.Address, nil)
	c.send(c.join)
	c.expect(control.Detached)
	if s.world.RunUntil(2*time.Second, func() bool { return !s.hasLease("a") }) {
		t.Error("a refusal long after the link broke ended a live pod's lease, want it kept")
	}
}

func TestARefusedConnectionAloneDoesNotEndALease(t *testing.T) {
	s := newStage(t)
	a := s.newPod("a")
	s.startRoom(a)
	s.seatPlayer()
	firewall := s.world.NewProcess("firewall")
	firewall.Kill()
	s.network.Listen(firewall, a.record.Address, nil)

	c := s.connect()
	c.send(control.Message{Type: control.Join, Token: c.expect(control.Welcome).Assignment.Token, Session: "session"})
	c.expect(control.Detached)
	if s.world.RunUntil(2*time.Second, func() bool { return !s.hasLease("a") }) {
		t.Error("a pod that this gateway never reached lost its lease, want it kept")
	}
}

func TestOneJoinWaitsOutAFrozenPodsLease(t *testing.T) {
	s := newStage(t)
	a, b := s.newPod("a"), s.newPod("b")
	c := s.play(a)
	s.nameHeirs(b)

	a.process.Freeze()
	s.world.Run(time.Second)
	c.join.Resume = true
	c.join.Silent = true
	c.send(c.join)
	joined := c.expectWithin(2500*time.Millisecond, control.Joined)
	if joined.Host != b.record.Instance {
		t.Errorf("joined %s, want the heir %s", joined.Host, b.record.Instance)
	}
}

func TestAnOfferIsAnsweredWithoutNATS(t *testing.T) {
	s := newStage(t)
	s.bus.Down = true
	c := s.play(s.newPod("a"))

	c.send(control.Message{Type: control.Offer, ID: 1, SDP: "offer"})
	if answer := c.expect(control.Answer); answer.ID != 1 || answer.SDP != "answer to offer" {
		t.Errorf("got %s, want the pod's answer to offer 1", answer.Encode())
	}
	c.send(control.Message{Type: control.Offer, ID: 2})
	if refusal := c.expect(control.Failed); refusal.ID != 2 || refusal.Code != control.BadRequest {
		t.Errorf("got %s, want the pod's refusal of offer 2", refusal.Encode())
	}
}

func TestAPodHearsWhetherThePlayerOrTheGatewayWentAway(t *testing.T) {
	s := newStage(t)
	a := s.newPod("a")
	first := s.play(a)
	first.link.Close()
	s.await("the stream to close", time.Second, func() bool { return len(a.closes) == 1 })

	second := s.connect()
	second.expect(control.Welcome)
	second.send(first.join)
	second.expect(control.Joined)
	s.gateway.Stop()
	s.await("the gateway to stop", time.Second, func() bool { return s.exited && second.closed && len(a.closes) == 2 })
	if want := []string{"", string(podlink.ByCluster)}; !slices.Equal(a.closes, want) {
		t.Errorf("the streams were closed with %q, want %q", a.closes, want)
	}
}

func TestAPodLearnsALatecomersSeatAndTicket(t *testing.T) {
	s := newStage(t)
	a := s.newPod("a")
	s.play(a)

	ticket := must(s.store.Players.Holding(t.Context(), playerID)).SeatTicket
	join := a.messages[0]
	var seat cluster.MatchSeat
	s.check(json.Unmarshal(join.Data, &seat))
	if seat.Ticket != ticket || seat.Seat != 1 || seat.Name != "Ada" {
		t.Errorf("the join has %s, want Ada in seat 1 with the ticket %s", join.Data, ticket)
	}
	claim, _, err := s.keys.CheckSeat(join.Token)
	if err != nil {
		t.Fatal(err)
	}
	if claim.Ticket == "" || claim.Ticket != string(ticket) {
		t.Errorf("the token has the ticket %q, want %q", claim.Ticket, ticket)
	}
}

func TestTheEndOfAnOldStayDoesNotFreeANewSeatInTheSameRoom(t *testing.T) {
	s := newStage(t)
	a := s.newPod("a")
	c := s.play(a)

	// The pod frees the player, who is seated again before the gateway has heard.
	s.check(s.store.Players.Unseat(t.Context(), roomID, playerID, ""))
	again := s.seatPlayer()
	a.say(control.Message{Type: control.Left, Room: roomID, Problem: control.Problem{Code: control.SeatLeft}})
	c.expect(control.Left)
	if held := must(s.store.Players.Holding(t.Context(), playerID)); held.SeatTicket != again.Ticket {
		t.Errorf("the player holds %+v, want the seat of the ticket %s", held, again.Ticket)
	}
}

func TestAPodThatHasLostARoomCannotFreeItsPlayers(t *testing.T) {
	s := newStage(t)
	a, b := s.newPod("a"), s.newPod("b")
	c := s.play(a)

	room := must(s.store.Rooms.Get(t.Context(), roomID))
	must(s.store.Rooms.Transfer(t.Context(), room.Next(b.record), room.Owner))
	a.say(cluster.Outcome{Reason: control.ServerStopped}.Message(roomID))
	c.expect(control.Left)
	if held := must(s.store.Players.Holding(t.Context(), playerID)); held.Room != roomID {
		t.Errorf("the player holds %+v, want their seat in the restored room", held)
	}
}

// A tap lets a test hand frames to a gateway as if they came from its latest client.
type tap struct {
	*Gateway
	podlink.Receiver
}

func (t *tap) Accept(link podlink.Link) podlink.Receiver {
	t.Receiver = t.Gateway.Accept(link)
	return t.Receiver
}

func TestForwardingAGamePacketAllocatesNothing(t *testing.T) {
	s := newStage(t)
	tapped := &tap{Gateway: s.gateway}
	s.network.Listen(s.process, "gateway", tapped)
	c := s.play(s.newPod("a"))

	// The packets are empty, so the virtual link has nothing to copy.
	const packets = 300
	allocations := testing.AllocsPerRun(packets-1, func() { tapped.Receive(podlink.Frame{Kind: podlink.Packet}) })
	if allocations != 0 {
		t.Errorf("a packet takes %v allocations, want none", allocations)
	}
	s.await("the pod to echo every packet", time.Second, func() bool { return len(c.packets) == packets })
}

func TestASilentClientIsPingedAndThenDisconnected(t *testing.T) {
	s := newStage(t)
	c := s.connect()
	c.expect(control.Welcome)
	c.expectWithin(control.Heartbeat, control.Ping)
	c.link.Send(podlink.Frame{Kind: podlink.Packet}) // A packet is a sign of life too.
	if s.world.RunUntil(control.Patience, func() bool { return c.closed }) {
		t.Fatalf("disconnected at %v, want %v after the last frame", s.world.Elapsed(), control.Patience)
	}
	s.await("the connection to close", 10*time.Millisecond, func() bool { return c.closed })
}
