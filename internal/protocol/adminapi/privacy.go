package adminapi

import (
	"fmt"
	"strings"
	"time"
	"unicode"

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
	Reports []Report         `json:"reports,omitzero" doc:"Each has only what is this player's."`
	Changes []AuditEntry     `json:"changes,omitzero" doc:"What operators did to the player, without the operators' addresses."`
	Results []control.Result `json:"results" nullable:"false" doc:"Each has only this player's standing."`
	Next    string           `json:"next,omitzero" doc:"The cursor for more results."`
}

// Players returns the ids of the people whom a rating, a rename, a profile or a result is about.
func (r Record) Players() (players []string) {
	switch {
	case r.Rating != nil:
		return []string{r.Rating.Player}
	case r.Rename != nil:
		return []string{r.Rename.Player}
	case r.Profile != nil:
		return []string{r.Profile.Player}
	case r.Result != nil:
		for _, s := range r.Result.Everyone() {
			players = append(players, s.Player)
		}
	}
	return players
}

// Queue returns the queue of a rating or a result, or "".
func (r Record) Queue() string {
	switch {
	case r.Rating != nil:
		return r.Rating.Queue
	case r.Result != nil:
		return r.Result.Queue
	}
	return ""
}

// checkNames refuses a name that no player could have had.
func (r Record) checkNames() error {
	var names []string
	if r.Rename != nil {
		names = append(names, r.Rename.Name)
	}
	if r.Rating != nil {
		names = append(names, r.Rating.Name)
	}
	if r.Result != nil {
		for _, s := range r.Result.Everyone() {
			names = append(names, s.Name)
		}
	}
	for _, name := range names {
		if strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }) {
			return fmt.Errorf("the name %.40q has a line break or another control character", name)
		}
	}
	return nil
}
