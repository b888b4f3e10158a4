package session

import (
	"encoding/json"

	"github.com/tickyard/tickyard/gateway/internal/routing"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// An Event is something that has happened to a session. It is one of this file's types.
type Event interface{ event() }

// The events that come unasked.
type (
	// Connected is the first event.
	Connected struct{}
	// A Request is a client's message, other than a join.
	Request struct{ control.Message }
	// A Join is a client's join, whose token the driver has checked.
	Join struct {
		control.Message
		Claim   token.Seat
		Invalid *control.Problem // why the join must be refused, or nil
	}
	// Hinted says that the player's ticket, seat or party may have changed.
	Hinted struct{}
	// Arranged says that a studio's backend has given the player a seat in a room.
	Arranged struct{ Room string }
	// Announced is an operator's word to one room, or to everybody if Room is empty.
	Announced struct{ Room, Text string }
	// Kicked says that an operator has taken the player out of their queue.
	Kicked struct{ Why *control.Problem }
	// Banned says that an operator has banned the player.
	Banned struct{ Why *control.Problem }
	// HungUp says that the client has gone, has fallen silent or was cut off.
	HungUp struct{}
	// Stopping says that the gateway is stopping.
	Stopping struct{}
)

// Greeted answers [Greet].
type Greeted struct {
	Ban      *control.Problem // If it is set, the rest is not.
	Welcome  control.Message
	Party    cluster.Party
	Transfer cluster.Transfer // what the player has brought from another region, or zero
}

// A lobbyResult answers the one [LobbyEffect] that is under way.
type lobbyResult interface {
	Event
	lobbyResult()
}

// The answers to the lobby's effects.
type (
	// PartyRead answers [ReadParty]. The party is zero if the player has none.
	PartyRead struct {
		Party cluster.Party
		Err   error
	}
	// PartyChanged answers [ChangeParty].
	PartyChanged struct {
		Party   cluster.Party
		Problem *control.Problem
		// Player and Token replace those of a guest who has taken another name.
		Player *control.Player
		Token  string
	}
	// ChatRead answers [Chat].
	ChatRead struct {
		News  []control.Message // said_party or error
		Heard int
	}
	// RematchRead answers [ReadRematch].
	RematchRead struct {
		Room    string
		Players []control.Player
		Err     error
	}
	// Drafted answers [Draft].
	Drafted struct {
		Ticket  cluster.Ticket
		Route   routing.Route
		Problem *control.Problem
	}
	// Rechecked answers [Recheck].
	Rechecked struct {
		// Obsolete tells the client why its ticket no longer makes sense. It is nil if it still does.
		Obsolete *control.Message
		Route    routing.Route
	}
	// Enqueued answers [Enqueue].
	Enqueued struct {
		Ticket cluster.TicketID // It may differ from the one that was given.
		News   control.Message  // queued, assigned, cancelled or error
	}
	// HoldingRead answers [ReadHolding].
	HoldingRead struct {
		News control.Message // queued, assigned, or zero if the player holds nothing new
		Err  error
	}
	// Withdrawn answers [Withdraw].
	Withdrawn struct {
		TooLate bool // A match has already been found.
		Err     error
	}
	// Relocated answers [Relocate] and [FollowParty]. With neither field set, a match has already been found.
	Relocated struct {
		Redirect *control.Message
		Err      error
	}
	// WatchAnswered answers [Watch].
	WatchAnswered struct{ Answer control.Message }
	// Departed answers [Depart].
	Departed struct{}
)

// A seatResult answers a [SeatEffect].
type seatResult interface {
	Event
	seatResult()
}

// The answers to the seat's effects.
type (
	// Located answers [Locate] and [Poll].
	Located struct {
		Query Query
		Location
		// Latecomer is what the pod needs to know of a player who joins in mid-match.
		Latecomer json.RawMessage
		// Err is a failure that the join cannot get around.
		Err error
	}
	// HeirAnswered answers [AskHeir].
	HeirAnswered struct {
		Query    Query
		Restored bool
	}
	// HostFound answers [FindHost]. The pod is zero if it is not in the fleet.
	HostFound struct {
		Query Query
		Pod   cluster.Pod
	}
	// PodSaid is a pod's joined, moving, moved, or reply to an offer.
	PodSaid struct {
		Stream  StreamID
		Message control.Message
	}
	// StreamEnded is a stream's last event.
	StreamEnded struct {
		Stream StreamID
		How    Ending
		Last   control.Message // ended, left or detached
		Err    error           // nil if the pod ended it
	}
	// Signalled answers [Signal].
	Signalled struct {
		Reply control.Message // answer or error
		Err   error
		ID    int
	}
	// Unseated answers [Unseat], whether or not that worked.
	Unseated struct{}
)

// A Location is what the gateway knows of where a room is.
type Location struct {
	// Room is nil if the directory does not list it, or if Unreadable is set.
	Room       *cluster.Room
	Unreadable bool
	// Pod has the room, and Heir may be asked to restore it. Either is zero if the fleet
	// has no such pod.
	Pod, Heir cluster.Pod
	// Gone is set if the process that had the room has provably ended.
	Gone bool
}

// An Ending says how a stream came to its end.
type Ending int

// The endings.
const (
	ByPod       Ending = iota // The pod had the last word.
	LinkLost                  // The link to the pod broke.
	PodGone                   // The pod's process has provably ended.
	Unreachable               // The pod could not be dialled, which proves nothing.
)

func (Connected) event()     {}
func (Request) event()       {}
func (Join) event()          {}
func (Hinted) event()        {}
func (Arranged) event()      {}
func (Announced) event()     {}
func (Kicked) event()        {}
func (Banned) event()        {}
func (HungUp) event()        {}
func (Stopping) event()      {}
func (Greeted) event()       {}
func (PartyRead) event()     {}
func (PartyChanged) event()  {}
func (ChatRead) event()      {}
func (RematchRead) event()   {}
func (Drafted) event()       {}
func (Rechecked) event()     {}
func (Enqueued) event()      {}
func (HoldingRead) event()   {}
func (Withdrawn) event()     {}
func (Relocated) event()     {}
func (WatchAnswered) event() {}
func (Departed) event()      {}
func (Located) event()       {}
func (HeirAnswered) event()  {}
func (HostFound) event()     {}
func (PodSaid) event()       {}
func (StreamEnded) event()   {}
func (Signalled) event()     {}
func (Unseated) event()      {}

func (PartyRead) lobbyResult()     {}
func (PartyChanged) lobbyResult()  {}
func (ChatRead) lobbyResult()      {}
func (RematchRead) lobbyResult()   {}
func (Drafted) lobbyResult()       {}
func (Rechecked) lobbyResult()     {}
func (Enqueued) lobbyResult()      {}
func (HoldingRead) lobbyResult()   {}
func (Withdrawn) lobbyResult()     {}
func (Relocated) lobbyResult()     {}
func (WatchAnswered) lobbyResult() {}
func (Departed) lobbyResult()      {}

func (Located) seatResult()      {}
func (HeirAnswered) seatResult() {}
func (HostFound) seatResult()    {}
func (PodSaid) seatResult()      {}
func (StreamEnded) seatResult()  {}
func (Signalled) seatResult()    {}
func (Unseated) seatResult()     {}
