package control

import "time"

// A PlayerReport is one player's complaint about another, as operators see it.
type PlayerReport struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Room     string    `json:"room"`
	Reporter Player    `json:"reporter"`
	Reported Player    `json:"reported"`
	Reason   string    `json:"reason,omitzero"`
	// Chat is the last that the reporter heard in the room.
	Chat []ChatLine `json:"chat,omitempty"`
}

// A ChatLine is one message in a [PlayerReport].
type ChatLine struct {
	At     time.Time `json:"at"`
	Player string    `json:"player,omitzero"` // empty if they have been erased
	Name   string    `json:"name"`
	Text   string    `json:"text,omitzero"`
}

// Players returns the ids in a report, some of them more than once.
func (r PlayerReport) Players() []string {
	players := []string{r.Reporter.ID, r.Reported.ID}
	for _, line := range r.Chat {
		players = append(players, line.Player)
	}
	return players
}
