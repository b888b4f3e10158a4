package session

import (
	"time"

	"github.com/tickyard/tickyard/gateway/internal/routing"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// An Effect is something for a session's driver to do. It is one of this file's types.
type Effect interface{ effect() }

// The effects that concern the connection.
type (
	// Send gives the client a message. The driver adds the TURN servers to an answer.
	Send struct{ control.Message }
	// Listen starts to pass on the player's hints. It comes at most once.
	Listen struct{}
	// Drop counts something that was refused or discarded.
	Drop struct{ Reason string }
	// Report logs a failure within the cluster.
	Report struct {
		Doing string
		Err   error
	}
	// Expelled records that a banned player was turned away.
	Expelled struct{}
	// Closed is the last effect.
	Closed struct{}
)

// A LobbyEffect is work in Redis on the player's party or ticket. Each is answered by one
// event, and the next does not come before that.
type LobbyEffect interface {
	Effect
	lobbyEffect()
}

// The lobby's effects.
type (
	// Greet looks for the player's ban, seat and party.
	Greet struct{}
	// ReadParty reads the player's party, and renews their place in it.
	ReadParty struct {
		Waiting bool // The client is on a ticket, and has not been told of a seat.
	}
	// ChangeParty carries out one of the party requests, and hints the members old and new.
	ChangeParty struct {
		Request control.Message
		Before  cluster.Party
	}
	// Chat passes a message to a party, if there is a Request, and reads what has been said since Heard.
	Chat struct {
		Request control.Message
		Party   cluster.Party
		Heard   int
	}
	// ReadRematch finds out who has asked to play a room's match again.
	ReadRematch struct{ Room string }
	// Draft checks a request for a match, and makes its ticket.
	Draft struct {
		Request  control.Message
		Party    cluster.Party
		LastRoom string           // the one that the player has just finished with
		Transfer cluster.Transfer // what they have just brought from another region, or zero
		// WasChosen says that their ticket is waiting, and that they chose its region by hand.
		WasChosen bool
	}
	// Recheck asks whether a ticket still fits its queue and its party.
	Recheck struct {
		Ticket cluster.Ticket
		Party  cluster.Party
	}
	// Enqueue makes sure that the player holds their ticket or a seat.
	Enqueue struct {
		Ticket cluster.Ticket
		Asked  bool // The player has just asked. Otherwise this is a renewal.
	}
	// ReadHolding looks for a ticket or a seat that somebody else got for the player.
	ReadHolding struct{ KnownRoom string }
	// Withdraw cancels the ticket that the player is on.
	Withdraw struct {
		// Own leaves the ticket alone if another connection has taken it over.
		Own bool
	}
	// Relocate withdraws the player's ticket, and sends them and their party to another region.
	Relocate struct {
		Route  routing.Route
		Ticket cluster.Ticket
		Party  cluster.Party
		Asked  bool // The player has just asked. Otherwise the ticket has been waiting.
	}
	// FollowParty sends the player to the region that their party has left for.
	FollowParty struct{ Code string }
	// Watch finds a room for a spectator.
	Watch struct{ Request control.Message }
	// Depart marks the player as away from their party, or takes them out of it.
	Depart struct {
		Party   cluster.Party
		ForGood bool
	}
)

// A SeatEffect is work on the way to a pod.
type SeatEffect interface {
	Effect
	seatEffect()
}

// A Query pairs an effect with its answer. An answer to any but the latest is ignored.
type Query int

// A StreamID names one of a session's streams. Zero names none.
type StreamID int

// The seat's effects.
type (
	// Locate reads where a seat's room is.
	Locate struct {
		Query Query
		Claim token.Seat
		// LastPod is where to look for the room if the directory cannot say.
		LastPod string
	}
	// Poll waits a moment, and then reads again where a room is.
	Poll struct {
		Query Query
		Room  string
		After time.Duration
	}
	// AskHeir asks a pod to restore a room.
	AskHeir struct {
		Query Query
		Room  string
		Heir  cluster.Pod
	}
	// FindHost looks up the pod that a room is moving to, by its instance.
	FindHost struct {
		Query Query
		Host  string
	}
	// Open starts a stream with a join. The pod's joined is passed to the client, unless
	// the stream is a standby.
	Open struct {
		Stream  StreamID
		Pod     cluster.Pod
		Join    control.Message
		Standby bool
	}
	// Tell sends a message on a stream.
	Tell struct {
		Stream  StreamID
		Message control.Message
	}
	// Close ends a stream.
	Close struct {
		Stream    StreamID
		ByCluster bool // It was not the player's doing.
		Delivered bool // The pod has said that the match has ended, and the client is being told.
	}
	// Route says which streams take the client's game packets from now on.
	Route struct{ Current, Standby StreamID }
	// Signal sends an offer through NATS, to a pod that does not take offers on its streams.
	Signal struct {
		Pod   string
		Join  control.Message
		Offer control.Message
	}
	// Unseat frees the player to queue again, if they still hold this seat. The claim
	// names the pod that said so.
	Unseat struct{ Claim token.Seat }
	// Reseat records that the player holds this seat, if they hold nothing. It has no answer.
	Reseat struct{ Claim token.Seat }
)

func (Greet) effect()       {}
func (Send) effect()        {}
func (Listen) effect()      {}
func (Drop) effect()        {}
func (Report) effect()      {}
func (Expelled) effect()    {}
func (Closed) effect()      {}
func (ReadParty) effect()   {}
func (ChangeParty) effect() {}
func (Chat) effect()        {}
func (ReadRematch) effect() {}
func (Draft) effect()       {}
func (Recheck) effect()     {}
func (Enqueue) effect()     {}
func (ReadHolding) effect() {}
func (Withdraw) effect()    {}
func (Relocate) effect()    {}
func (FollowParty) effect() {}
func (Watch) effect()       {}
func (Depart) effect()      {}
func (Locate) effect()      {}
func (Poll) effect()        {}
func (AskHeir) effect()     {}
func (FindHost) effect()    {}
func (Open) effect()        {}
func (Tell) effect()        {}
func (Close) effect()       {}
func (Route) effect()       {}
func (Signal) effect()      {}
func (Unseat) effect()      {}
func (Reseat) effect()      {}

func (Greet) lobbyEffect()       {}
func (ReadParty) lobbyEffect()   {}
func (ChangeParty) lobbyEffect() {}
func (Chat) lobbyEffect()        {}
func (ReadRematch) lobbyEffect() {}
func (Draft) lobbyEffect()       {}
func (Recheck) lobbyEffect()     {}
func (Enqueue) lobbyEffect()     {}
func (ReadHolding) lobbyEffect() {}
func (Withdraw) lobbyEffect()    {}
func (Relocate) lobbyEffect()    {}
func (FollowParty) lobbyEffect() {}
func (Watch) lobbyEffect()       {}
func (Depart) lobbyEffect()      {}

func (Locate) seatEffect()   {}
func (Poll) seatEffect()     {}
func (AskHeir) seatEffect()  {}
func (FindHost) seatEffect() {}
func (Open) seatEffect()     {}
func (Tell) seatEffect()     {}
func (Close) seatEffect()    {}
func (Route) seatEffect()    {}
func (Signal) seatEffect()   {}
func (Unseat) seatEffect()   {}
func (Reseat) seatEffect()   {}
