package adminapi

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// Why says why something is done. The players concerned are told.
type Why struct {
	Reason string `json:"reason,omitzero" maxLength:"200"`
}

// A Move says where a room should go.
type Move struct {
	To string `json:"to,omitzero" maxLength:"63" doc:"A pod. Without it, the emptiest that can take the room."`
}

// NewBan is a ban as it is asked for.
type NewBan struct {
	Why
	Seconds int `json:"seconds,omitzero" minimum:"0" maximum:"3153600000" doc:"Without it, for ever."`
}

// An Announcement is for the players who are queued, in a party or playing.
type Announcement struct {
	Text   string `json:"text" minLength:"1" maxLength:"500"`
	Room   string `json:"room,omitzero" maxLength:"64" doc:"Only those in this room."`
	Player string `json:"player,omitzero" maxLength:"256" doc:"Only this one."`
}

// NewMatch is a match for players whom a studio's backend names.
type NewMatch struct {
	Queue   string         `json:"queue" maxLength:"64" doc:"Gives the game, the teams and whether bots fill."`
	Players []Entrant      `json:"players" minItems:"1" maxItems:"256" nullable:"false"`
	Options map[string]any `json:"options,omitzero" doc:"Set over the queue's."`
	Rated   bool           `json:"rated,omitzero" doc:"Only in a rated queue."`
}

// An Entrant is a player in a [NewMatch].
type Entrant struct {
	ID   string         `json:"id" minLength:"1" maxLength:"256" doc:"The subject of their token."`
	Name string         `json:"name,omitzero" maxLength:"256"`
	Team *int           `json:"team,omitzero" minimum:"0" doc:"Without it, the emptiest."`
	Data map[string]any `json:"data,omitzero" doc:"Their player data."`
}

// MaxRecords is how many records one request can import.
const MaxRecords = 500

// A Record is one of the things that outlast matches. It has one of its fields.
type Record struct {
	Rating  *Ranking        `json:"rating,omitzero"`
	Ban     *Ban            `json:"ban,omitzero"`
	Result  *control.Result `json:"result,omitzero"`
	Profile *Profile        `json:"profile,omitzero"`
	Erasure *Erasure        `json:"erasure,omitzero"`
	Rename  *Rename         `json:"rename,omitzero"`

	Season       *Season   `json:"season,omitzero" doc:"For a rating of a season that has ended."`
	SeasonBegan  time.Time `json:"season_began,omitzero" doc:"For any other rating, when its queue's last season ended."`
	AfterErasure time.Time `json:"after_erasure,omitzero" doc:"For a player who has come back, when their erasure finished."`
}

// A Profile is what a studio's code keeps for one player.
type Profile struct {
	Player   string          `json:"player" minLength:"1" maxLength:"256"`
	Revision int             `json:"revision" minimum:"1" doc:"How often it has changed. An import replaces only a lower one."`
	Data     json.RawMessage `json:"data" doc:"A JSON object of at most 16 KiB."`
}

// Check reports what is wrong with a record, beyond what its tags say.
func (r Record) Check() error {
	kinds := 0
	for _, has := range []bool{r.Rating != nil, r.Ban != nil, r.Result != nil, r.Profile != nil, r.Erasure != nil, r.Rename != nil} {
		if has {
			kinds++
		}
	}
	if kinds != 1 {
		return errors.New(`a record must have exactly one of "rating", "ban", "result", "profile", "erasure" and "rename"`)
	}
	if r.Result != nil && (r.Result.ID == "" || len(r.Result.ID) > 64 || len(r.Result.Everyone()) == 0) {
		return errors.New("a result needs an id of up to 64 bytes, and standings")
	}
	if r.Season != nil && (r.Rating == nil || r.Rating.Queue != r.Season.Queue) {
		return errors.New("a season must come with a rating of the same queue")
	}
	if r.Profile != nil {
		return control.CheckProfile(r.Profile.Data)
	}
	return r.checkNames()
}

// An Import is records to take in.
type Import struct {
	Items []Record `json:"items" maxItems:"500" nullable:"false"`
}

// Imported says what became of an [Import].
type Imported struct {
	Added   int `json:"added"`
	Skipped int `json:"skipped" doc:"Those that the cluster already has, or would no longer keep."`
}

// Done answers a change that has nothing else to say.
type Done struct {
	Message string `json:"message"`
}
