package control

import (
	"slices"
	"time"
)

// A Player is who a token says its holder is.
type Player struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// An Assignment is a seat that is waiting for its player.
type Assignment struct {
	Room   string `json:"room"`
	Seat   int    `json:"seat"`
	Queue  string `json:"queue"`
	Game   string `json:"game"`
	Rated  bool   `json:"rated"`
	Build  string `json:"build"`
	Bundle string `json:"bundle"` // the path under which the game's files are served
	Token  string `json:"token"`

	Watchable bool `json:"watchable,omitzero"` // the room takes spectators
	Watching  bool `json:"watching,omitzero"`  // this is a spectator's, and has no Seat
	Arranged  bool `json:"arranged,omitzero"`  // a studio's backend made the match, and the client did not ask for it

	// LoadWaitMS is how long the room holds its start for players who are loading.
	LoadWaitMS int `json:"load_wait_ms,omitzero"`
}

// An Occupant is who has a seat.
type Occupant struct {
	Seat   int    `json:"seat"`
	Team   int    `json:"team"`
	Player string `json:"player,omitzero"` // empty for a bot
	Name   string `json:"name"`
	Bot    bool   `json:"bot"`
}

// A Party is players who queue together. The first of them leads it.
type Party struct {
	Code string `json:"code"`
	// Queue is set for a private room, whose members play that queue's game
	// against each other.
	Queue   string        `json:"queue,omitzero"`
	Members []PartyMember `json:"members"`
	Setup   *Setup        `json:"setup,omitzero"` // what a private room's host has chosen
}

// A PartyMember is a player in a party.
type PartyMember struct {
	Player
	Team    *int `json:"team,omitzero"`    // the one they chose, in a private room
	Away    bool `json:"away,omitzero"`    // they have no connection
	Playing bool `json:"playing,omitzero"` // they have a seat in a match
}

// A Result is how a match ended, or one player's time in an arena, or one player's early finish.
// Players, webhooks and NATS all get this same value.
type Result struct {
	ID        string     `json:"id"`
	Room      string     `json:"room"`
	Queue     string     `json:"queue"`
	Game      string     `json:"game"`
	Rated     bool       `json:"rated"`
	EndedAt   time.Time  `json:"ended_at"`
	Ticks     int        `json:"ticks"`
	Standings []Standing `json:"standings"`

	// Early marks the result of one player who finished while the match went on. Entrants is how many
	// places the match had then.
	Early    bool `json:"early,omitzero"`
	Entrants int  `json:"entrants,omitzero"`
	// Finishers are the people who had such results. They are not among the Standings, so whoever
	// adds up the standings of all results counts each player once.
	Finishers []Standing `json:"finishers,omitempty"`

	// Pod and Region are where the match was running when it gave this result.
	Pod    string `json:"pod,omitzero"`
	Region string `json:"region,omitzero"`
	// Voided says that an operator has taken back the result's rating changes.
	Voided bool `json:"voided,omitzero"`
}

// Players returns the ids of the people among the Standings and the Finishers.
func (r Result) Players() (players []string) {
	for _, s := range r.Everyone() {
		if s.Player != "" {
			players = append(players, s.Player)
		}
	}
	return players
}

// Everyone returns a new list of the Standings and then the Finishers.
func (r *Result) Everyone() []Standing { return slices.Concat(r.Standings, r.Finishers) }

// A Standing is how one player did.
type Standing struct {
	Occupant
	Rank    int            `json:"rank"`
	Points  int            `json:"points"`
	Figures map[string]int `json:"figures,omitempty"`
	Left    bool           `json:"left,omitzero"`   // before the end
	Rating  *RatingChange  `json:"rating,omitzero"` // once a rated result has been recorded

	Connection Connection `json:"connection,omitzero"` // zero unless the pod measured a whole second of it
}

// A Connection is how a player's link did, over the time that they were connected.
type Connection struct {
	Link       string  `json:"link"` // "webrtc" or "websocket", whichever carried more of it
	Seconds    int     `json:"seconds"`
	RTTMS      float64 `json:"rtt_ms"`       // the mean
	WorstRTTMS float64 `json:"worst_rtt_ms"` // the mean of the slowest second
	Loss       float64 `json:"loss"`         // the share of their packets that did not come
	Missed     float64 `json:"missed"`       // the share of ticks that lacked their input
}

// A RatingChange is what a match did to a player's rating.
type RatingChange struct {
	Before Rating `json:"before"`
	After  Rating `json:"after"`
}

// A Rating is a player's skill in one queue.
type Rating struct {
	Mu    float64 `json:"mu"`
	Sigma float64 `json:"sigma"`
	Score float64 `json:"score"` // what the leaderboard goes by: mu - 3 sigma
}

// A Leaderboard is a page of a rated queue's best players.
type Leaderboard struct {
	Items  []Ranked `json:"items"`
	Total  int      `json:"total"`
	Player *Ranked  `json:"player,omitzero"` // the one that was asked about, if they have played
	// Seasons names the queue's past seasons, oldest first.
	Seasons []string `json:"seasons,omitempty"`
}

// Ranked is a player's place on a leaderboard.
type Ranked struct {
	Rank int `json:"rank"`
	Player
	Rating
	Matches int `json:"matches"`
}

// SignIn is the body of a guest's sign-in.
type SignIn struct {
	Name string `json:"name"`
}

// SignedIn answers a sign-in.
type SignedIn struct {
	Token  string `json:"token"`
	Player Player `json:"player"`
}

// QueueList answers a request for the queues.
type QueueList struct {
	Items  []QueueInfo `json:"items"`
	Guests bool        `json:"guests"` // whether they may sign in
	// Maintenance is the operator's message while nobody can queue.
	Maintenance string `json:"maintenance,omitzero"`
}

// QueueInfo is what a lobby shows of a queue.
type QueueInfo struct {
	Name       string `json:"name"`
	ChatOff    bool   `json:"chat_off,omitzero"`
	Game       string `json:"game"`
	Teams      int    `json:"teams"`
	TeamSize   int    `json:"team_size"`
	MinPlayers int    `json:"min_players"`
	MaxPlayers int    `json:"max_players"`
	Bots       bool   `json:"bots"`
	Rated      bool   `json:"rated"`
	Arena      bool   `json:"arena"`
	Paused     bool   `json:"paused,omitzero"` // it takes tickets, and starts no matches
	Waiting    int    `json:"waiting"`         // players
	Bundle     string `json:"bundle,omitzero"` // empty while no pod runs the game

	Host *HostChoices `json:"host,omitzero"`
}
