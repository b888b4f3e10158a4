package client

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Player is who has a seat.
type Player struct {
	Seat, Team int
	ID         string // empty for a bot
	Name       string
	Bot        bool
}

func asPlayer(o control.Occupant) Player { return Player{o.Seat, o.Team, o.Player, o.Name, o.Bot} }

// Stats are a match's figures so far.
type Stats struct {
	WebRTC bool // play is on the data channel, not the WebSocket
	RTT    time.Duration
	// Issued is how many inputs the client has issued, and Missed how many of them the
	// room went without.
	Issued, Missed           int
	Snapshots, SnapshotBytes int
	Desyncs                  int // snapshots whose hash was wrong
}

// Room returns the id of the match's room.
func (m *Match) Room() string { return m.assignment.Room }

// Seat returns the player's seat.
func (m *Match) Seat() int { return m.assignment.Seat }

// Players returns who is in the match.
func (m *Match) Players() []Player {
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	players := make([]Player, len(m.roster))
	for i, o := range m.roster {
		players[i] = asPlayer(o)
	}
	return players
}

// SetInput says what the player is doing from now on. It takes a value of the
// game's input type. A press in it fires once.
func (m *Match) SetInput(input any) error {
	if want := m.game.Input.Type(); reflect.TypeOf(input) != want {
		return fmt.Errorf("the input is a %T, and %s takes a %s", input, m.game.Name, want)
	}
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	if m.predictor != nil {
		m.predictor.SetInput(m.game.Input.BytesOf(input))
	}
	return nil
}

// Command sends a value of one of the game's command types.
func (m *Match) Command(command any) error {
	message := sim.Message{Kind: m.game.Commands.Kind(reflect.TypeOf(command))}
	if message.Kind == 0 {
		return fmt.Errorf("%T is not one of %s's commands", command, m.game.Name)
	}
	copy(message.Data[:], m.game.Commands.Plan(message.Kind).BytesOf(command))
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	if !m.ready() || !m.predictor.Command(message) {
		return errors.New("too many commands are on their way; try again shortly")
	}
	return nil
}

// Predicted copies the state as the player should see it now into state, a
// pointer to the game's state type, and returns its tick.
func (m *Match) Predicted(state any) (tick uint32, err error) {
	return m.read(state, (*prediction.Predictor).Present)
}

// Confirmed is like Predicted for the newest state that the room has sent.
func (m *Match) Confirmed(state any) (tick uint32, err error) {
	return m.read(state, (*prediction.Predictor).Confirmed)
}

func (m *Match) read(state any, frame func(*prediction.Predictor) sim.Frame) (uint32, error) {
	t, target := m.game.State.Type(), reflect.ValueOf(state)
	if reflect.TypeOf(state) != reflect.PointerTo(t) || target.IsNil() {
		return 0, fmt.Errorf("cannot copy %s's state into a %T; pass a pointer to a %s", m.game.Name, state, t)
	}
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	if !m.ready() {
		return 0, errors.New("no snapshot has come")
	}
	f := frame(m.predictor)
	copy(sim.BytesAt(target), f.State())
	return uint32(f.Tick()), nil
}

// Stats returns the match's figures so far.
func (m *Match) Stats() Stats {
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	if m.predictor == nil {
		return Stats{}
	}
	s := m.predictor.Stats()
	return Stats{
		WebRTC: m.predictor.Link(m.updatedAt) == netcode.Direct, RTT: time.Duration(s.RTT) * time.Microsecond,
		Issued: s.Issued, Missed: s.Missed, Snapshots: s.Snapshots, SnapshotBytes: s.SnapshotBytes, Desyncs: s.Desyncs,
	}
}

// Done is closed when the match is over for this client.
func (m *Match) Done() <-chan struct{} { return m.life.Done() }

// Result waits for the match to be over, and returns its result, or why this
// client did not see it through. Leaving an arena gives a result too.
func (m *Match) Result() (*Result, error) {
	<-m.life.Done()
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	if m.result == nil {
		return nil, context.Cause(m.life)
	}
	result := asResult(m.result)
	result.Again = m.again
	return result, nil
}

// Say sends a chat message of up to 200 characters to everybody in the room. It
// is no part of the game's state.
func (m *Match) Say(ctx context.Context, text string) error {
	_, err := m.client.call(ctx, control.Message{Type: control.Say, Text: text})
	return err
}

// leaveTimeout is how long Leave waits to hear that the seat is free.
const leaveTimeout = 5 * time.Second

// Leave gives up the seat for good.
func (m *Match) Leave() {
	m.client.mu.Lock()
	if m.leaving = true; m.attached {
		m.client.conn.tell(control.Message{Type: control.Leave})
	}
	m.client.mu.Unlock()
	select {
	case <-m.life.Done():
	case <-time.After(leaveTimeout):
		m.client.mu.Lock()
		defer m.client.mu.Unlock()
		m.finish(&Error{CodeLeft, "you left the match"})
	}
}
