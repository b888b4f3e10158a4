package session

import (
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/deadlines"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// refreshEvery is how often a ticket and a place in a party are renewed. It is also how soon
// a player hears of a change whose hint was lost.
const refreshEvery = cluster.TicketLease / 5

// A task is what the lobby is doing. It does one at a time, in one or more effects.
type task int

const (
	noTask         task = iota
	resuming            // Greet
	queueing            // ReadParty, Draft, and then Enqueue or Relocate
	refreshing          // ReadParty, and then either Recheck and Enqueue, or ReadHolding
	cancelling          // Withdraw, because the client asked
	givingUp            // Withdraw, though the client did not ask
	changingParty       // ChangeParty
	chatting            // Chat
	readingRematch      // ReadRematch
	findingRoom         // Watch
	departing           // Withdraw or Depart, as the session closes
)

// A lobby is the part of a session that finds the player a match.
type lobby struct {
	out *output

	party   cluster.Party // or zero
	heard   int           // the number of the party's last chat message that the client has had
	state   ticketState
	ticket  cluster.Ticket  // while queued
	figures control.Message // the last queued message, unless idle
	// transfer is what the player brought from another region, until their first ticket here has used it.
	transfer cluster.Transfer

	knownRoom    string // the last that the client was given a seat in, until that is released
	lastRoom     string // the last that the player finished with
	arrangedRoom string // one that a backend has seated the player in, until that is looked up
	unaskedToken string // of the last seat that the client was given without asking

	rematchAskers []control.Player // those who want to play lastRoom's match again, as the client was last told
	rematchStale  bool             // They are to be read again.

	task         task
	serving      control.Message // the request that the task answers
	giveUpNotice control.Message // while giving up, what to tell the client afterwards

	backlog   []Event
	refreshAt time.Time // zero if there is nothing to refresh
	listening bool
	closing   bool
	closedBy  cause
}

// resume takes what the player held when they connected.
func (l *lobby) resume(e Greeted) {
	l.task = noTask
	l.setParty(e.Party)
	l.transfer = e.Transfer
	if seat := e.Welcome.Assignment; seat != nil {
		l.knownRoom = seat.Room
	}
	if l.party.Code != "" && !l.closing {
		l.listen()
		l.request(Hinted{}) // The party may be queued.
	}
}

func (l *lobby) listen() {
	if !l.listening {
		l.listening = true
		l.out.add(Listen{})
	}
}

// request takes a [Request], [Hinted], [Arranged] or [Kicked], which waits its turn.
func (l *lobby) request(event Event) {
	if isHint(event) && slices.ContainsFunc(l.backlog, isHint) {
		return
	}
	l.backlog = l.out.postpone(l.backlog, event)
}

// hinted takes a hint from another session. Only a hint starts a look for a rematch, so that a
// player who stays idle after a match costs Redis nothing.
func (l *lobby) hinted() {
	l.rematchStale = l.lastRoom != "" && l.state == idle && l.knownRoom == ""
	l.request(Hinted{})
}

func isHint(event Event) bool {
	_, is := event.(Hinted)
	return is
}

func (l *lobby) tick(now time.Time) {
	if deadlines.Due(l.refreshAt, now) {
		l.refreshAt = time.Time{}
		l.rematchStale = l.rematchStale || len(l.rematchAskers) > 0
		l.request(Hinted{})
	}
}

// needsRefresh reports whether anything in Redis concerns the player. An idle player with no
// party costs Redis nothing.
func (l *lobby) needsRefresh() bool {
	return !l.closing && (l.state != idle || l.party.Code != "" || l.arrangedRoom != "")
}

// advance starts the next task, if none is under way.
func (l *lobby) advance(now time.Time) {
	for l.task == noTask && len(l.backlog) > 0 {
		next := l.backlog[0]
		l.backlog = l.backlog[1:]
		l.serve(next)
	}
	switch {
	case l.task != noTask:
	case l.closing:
		l.depart()
	case l.party.Said > l.heard:
		l.start(chatting, Chat{Party: l.party, Heard: l.heard})
	case l.rematchStale:
		l.rematchStale = false
		l.start(readingRematch, ReadRematch{Room: l.lastRoom})
	}
	if !l.needsRefresh() && len(l.rematchAskers) == 0 {
		l.refreshAt = time.Time{}
	} else if l.refreshAt.IsZero() {
		l.refreshAt = now.Add(refreshEvery)
	}
}

func (l *lobby) serve(event Event) {
	switch e := event.(type) {
	case Hinted:
		l.refresh()
	case Arranged:
		l.arrangedRoom = e.Room
		l.listen()
		l.refresh()
	case Kicked:
		l.giveUp(Refusal(control.Message{Type: control.Queue}, e.Why))
	case Request:
		l.serving = e.Message
		l.serveRequest()
	}
}

func (l *lobby) serveRequest() {
	switch l.serving.Type {
	case control.Queue:
		l.unaskedToken = ""
		l.listen()
		l.start(queueing, ReadParty{})
	case control.Cancel:
		l.cancel()
	case control.Watch:
		l.start(findingRoom, Watch{l.serving})
	case control.SayToParty:
		l.say()
	default:
		l.listen()
		l.start(changingParty, ChangeParty{Request: l.serving, Before: l.party})
	}
}

func (l *lobby) start(t task, first LobbyEffect) {
	l.task = t
	l.out.add(first)
}

// handle takes the result of the task's latest effect. The task is over unless the handler
// starts another effect.
func (l *lobby) handle(result lobbyResult) {
	t := l.task
	l.task = noTask
	switch e := result.(type) {
	case PartyRead:
		l.partyRead(t, e)
	case PartyChanged:
		l.partyChanged(e)
	case ChatRead:
		l.chatRead(e)
	case RematchRead:
		l.rematchRead(e)
	case Drafted:
		l.drafted(e)
	case Rechecked:
		l.rechecked(e)
	case Enqueued:
		l.enqueued(t, e)
	case HoldingRead:
		l.holdingRead(e)
	case Withdrawn:
		l.withdrawn(t, e)
	case Relocated:
		l.relocated(t, e)
	case WatchAnswered:
		l.out.send(e.Answer)
	}
}

// unavailable refuses the request that is being served, because Redis has failed.
func (l *lobby) unavailable(doing string, err error) {
	l.out.add(Report{Doing: doing, Err: err})
	l.out.refuse(l.serving, Unavailable(doing))
}

func (l *lobby) seatReleased(room string) {
	if l.knownRoom == room { // An early finisher may have been given their next seat already.
		l.knownRoom = ""
	}
	l.lastRoom = room
	if l.party.Code != "" && !l.closing {
		l.request(Hinted{}) // The party is to see that the player is back.
	}
}

// close drops the requests that are waiting, except one to leave the party. early has those
// that came before the welcome.
func (l *lobby) close(why cause, early []Event) {
	l.closing = true
	l.closedBy = why
	l.backlog = slices.DeleteFunc(slices.Concat(early, l.backlog), func(event Event) bool {
		request, _ := event.(Request)
		return request.Type != control.PartyLeave
	})
}

// depart starts the next of a closing session's last writes, if any is left. The player's own
// ticket is withdrawn, so that nobody is matched with a closed tab.
func (l *lobby) depart() {
	banned := l.closedBy == byBan
	switch {
	case l.closedBy == byCluster: // The player will be back through another gateway.
	case l.state == queued || (l.state == following && banned):
		l.start(departing, Withdraw{Own: l.state == queued})
		l.stopWaiting()
	case l.party.Code != "":
		l.start(departing, Depart{Party: l.party, ForGood: banned})
		l.party = cluster.Party{}
	}
}
