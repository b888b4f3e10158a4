package hub

import (
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// These bound what a client may send. An honest one sends a packet a tick, and a handful of
// messages a match.
const (
	messagesPerSecond = 20
	messageBurst      = 40
	packetsPerSecond  = 500

	// Every message, and every packet that is refused, also uses up an allowance of bytes. Each
	// costs at least minFrameCost. A client that runs out is disconnected.
	bytesPerSecond = 8 << 10
	byteBurst      = 512 << 10
	minFrameCost   = 128
)

// ErrFlood reports a client that has sent so much that it must be disconnected.
var ErrFlood = errors.New("the client has used up its allowance of bytes")

type inboundLimits struct{ messages, packets, bytes, reports, partyChat *rate.Limiter }

func newInboundLimits() inboundLimits {
	return inboundLimits{
		messages:  rate.NewLimiter(messagesPerSecond, messageBurst),
		packets:   rate.NewLimiter(packetsPerSecond, packetsPerSecond),
		bytes:     rate.NewLimiter(bytesPerSecond, byteBurst),
		reports:   rate.NewLimiter(rate.Every(playerReportEvery), playerReportBurst),
		partyChat: rate.NewLimiter(control.ChatPerSecond, control.ChatBurst),
	}
}

// ReceivePacket takes a binary frame. The packet goes to its room at the next [Hub.FlushPackets], and
// never waits for the session's machine. The only error is [ErrFlood].
func (s *Session) ReceivePacket(packet []byte) error {
	now := s.heartbeat.heard()
	oversized := len(packet) > wire.MaxPacket
	if !oversized && s.limits.packets.AllowN(now, 1) {
		s.seat.Forward(packet)
		return nil
	}
	if err := s.charge(now, packet); err != nil {
		return err
	}
	if oversized {
		s.hub.Report.Drop("oversized_packet")
	} else {
		s.hub.Report.Drop("too_many_packets")
	}
	return nil
}

// ReceiveMessage takes a text frame. The only error is [ErrFlood].
func (s *Session) ReceiveMessage(frame []byte) error {
	now := s.heartbeat.heard()
	if err := s.charge(now, frame); err != nil {
		return err
	}
	allowed := s.limits.messages.AllowN(now, 1)
	m, err := control.DecodeRequest(frame)
	switch {
	case err != nil:
		s.hub.Report.Drop("malformed")
		s.client.SendMessage(session.Refusal(m, control.Problemf(control.BadRequest, "%v", err)))
	case !allowed:
		s.hub.Report.Drop("too_many_messages")
		s.client.SendMessage(session.Refusal(m, control.Problemf(control.TooFast, "more than %d messages a second", messagesPerSecond)))
	case m.Type.IsChat():
		s.chat.add(m)
	case m.Type == control.SayToParty:
		s.chat.addForParty(m, now)
	case m.Type == control.Report:
		s.reportPlayer(m, now)
	case m.Type == control.Join:
		claim, problem := s.checkJoin(m)
		s.driver.Post(session.Join{Message: m, Claim: claim, Invalid: problem})
	default:
		s.driver.Post(session.Request{Message: m})
	}
	return nil
}

func (s *Session) charge(now time.Time, frame []byte) error {
	if s.limits.bytes.AllowN(now, max(len(frame), minFrameCost)) {
		return nil
	}
	s.hub.Report.Drop("flood")
	return ErrFlood
}

// checkJoin returns the seat that a join's token is for.
func (s *Session) checkJoin(join control.Message) (token.Seat, *control.Problem) {
	claim, _, err := s.hub.config.Keys.CheckSeat(join.Token)
	switch {
	case err != nil:
		return claim, control.Problemf(control.BadToken, "%v", err)
	case claim.Player != s.visitor.Member.ID:
		return claim, control.Problemf(control.BadToken, "that seat is another player's")
	case join.Session == "" || len(join.Session) > control.MaxSession:
		return claim, control.Problemf(control.BadRequest, "session must be a random string of 1 to %d bytes", control.MaxSession)
	}
	return claim, nil
}
