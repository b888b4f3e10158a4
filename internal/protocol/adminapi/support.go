package adminapi

import "time"

// A Sighting is a player who was found by their name.
type Sighting struct {
	Player string `json:"player"`
	Name   string `json:"name"`
	Queue  string `json:"queue"`
	Match  string `json:"match,omitzero" doc:"A result that has the name. Without it, a rating has."`
}

// NewRating is a rating that an operator sets.
type NewRating struct {
	Queue string  `json:"queue" maxLength:"64"`
	Mu    float64 `json:"mu" minimum:"-1e6" maximum:"1e6"`
	Sigma float64 `json:"sigma,omitzero" exclusiveMinimum:"0" maximum:"1e6" doc:"Without it, the player's stays."`
}

// A SeasonName names the season that is ending.
type SeasonName struct {
	Name string `json:"name" pattern:"^[a-z0-9_-]{1,32}$" patternDescription:"up to 32 lower-case letters, digits, - and _"`
}

// A Season is a queue's leaderboard that has ended.
type Season struct {
	Queue   string    `json:"queue" pattern:"^[a-z0-9_-]{1,32}$"`
	Name    string    `json:"name" pattern:"^[a-z0-9_-]{1,32}$"`
	EndedAt time.Time `json:"ended_at"`
}
