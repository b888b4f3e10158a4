package adminapi

import (
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// An Erasure records that a player's data was deleted.
type Erasure struct {
	Player     string    `json:"player" minLength:"1" maxLength:"256"`
	By         string    `json:"by" maxLength:"64"`
	At         time.Time `json:"at"`
	FinishedAt time.Time `json:"finished_at,omitzero" doc:"Absent while the erasure goes on."`
}

// PlayerExport is all that is stored about one player. Later pages have only more results.
type PlayerExport struct {
	Player  *PlayerDetail    `json:"player,omitzero"`
	Profile *Profile         `json:"profile,omitzero"`
	Erasure *Erasure         `json:"erasure,omitzero" doc:"Their latest, if they have been erased before."`
	Reports []Report         `json:"reports,omitzero" doc:"Each has only what is this player's."`
	Changes []AuditEntry     `json:"changes,omitzero" doc:"What operators did to the player, without the operators' addresses."`
	Results []control.Result `json:"results" nullable:"false" doc:"Each has only this player's standing."`
	Next    string           `json:"next,omitzero" doc:"The cursor for more results."`
}
