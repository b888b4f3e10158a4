package adminapi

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
