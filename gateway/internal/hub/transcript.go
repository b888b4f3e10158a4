package hub

import (
	"slices"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	maxChatLines = 30
	maxMet       = 512 // An arena can see any number of players come and go.
)

// A transcript passes a pod's messages on to a client, and remembers whom the player has met in
// their latest room and what they heard there. A report takes both from here, so a client cannot
// forge them.
type transcript struct {
	Client
	now func() time.Time

	mu   sync.Mutex
	room string
	met  []meeting
	chat []control.ChatLine
	// party is as the client was last told, or nil.
	party *control.Party
	// assigned is the latest room whose queue is known.
	assigned struct{ room, queue string }
}

// A meeting is another player, and when they first appeared in the roster.
type meeting struct {
	control.Player
	at time.Time
}

func (t *transcript) SendMessage(m control.Message) {
	switch {
	case m.Type == control.Joined, m.Type == control.Roster, m.Type == control.Said:
		t.note(m)
	case m.Assignment != nil:
		t.noteQueue(m.Assignment.Room, m.Assignment.Queue)
	}
	if m.Type == control.Welcome || m.Type == control.InParty {
		t.noteParty(m.Party)
	}
	t.Client.SendMessage(m)
}

func (t *transcript) noteParty(party *control.Party) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.party = party
}

func (t *transcript) latestParty() *control.Party {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.party
}

func (t *transcript) noteQueue(room, queue string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.assigned.room = room
	t.assigned.queue = queue
}

// queueOf returns a room's queue, or "" if that is not known.
func (t *transcript) queueOf(room string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.assigned.room != room {
		return ""
	}
	return t.assigned.queue
}

func (t *transcript) note(m control.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m.Room != t.room {
		t.room, t.met, t.chat = m.Room, nil, nil
	}
	for _, o := range m.Roster {
		if o.Player != "" && t.indexOf(o.Player) < 0 {
			t.met = append(t.met, meeting{control.Player{ID: o.Player, Name: o.Name}, t.now()})
		}
	}
	if m.From != nil {
		t.chat = append(t.chat, control.ChatLine{Player: m.From.Player, Name: m.From.Name, Text: m.Text, At: t.now().UTC()})
	}
	t.met = t.met[max(0, len(t.met)-maxMet):]
	t.chat = t.chat[max(0, len(t.chat)-maxChatLines):]
}

func (t *transcript) indexOf(player string) int {
	return slices.IndexFunc(t.met, func(m meeting) bool { return m.ID == player })
}

func (t *transcript) latestRoom() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.room
}

// reportOn starts a report about a player. The report is zero if they were not in the room.
func (t *transcript) reportOn(player string) (_ control.PlayerReport, metAt time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := t.indexOf(player)
	if i < 0 {
		return control.PlayerReport{}, time.Time{}
	}
	return control.PlayerReport{At: t.now().UTC(), Room: t.room, Reported: t.met[i].Player, Chat: slices.Clone(t.chat)}, t.met[i].at
}
