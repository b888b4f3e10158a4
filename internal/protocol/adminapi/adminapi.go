// Package adminapi defines the JSON of the admin API, for the service and for ctl.
// The tags are the source of its OpenAPI document, and of its checks on requests.
package adminapi

import (
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Page is part of a list.
type Page[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next" doc:"The cursor of the next page, or empty at the end. A filtered page can be short, or empty, and still have one."`
}

// A Room is a match that is being played, or has just ended.
type Room struct {
	ID      string `json:"id"`
	Queue   string `json:"queue"`
	Game    string `json:"game"`
	Pod     string `json:"pod"`
	State   string `json:"state" enum:"starting,running,orphaned,ended" doc:"An orphaned room's pod has lost its lease."`
	Players int    `json:"players" doc:"People who are connected."`
	Away    int    `json:"away" doc:"People whose seats are being held."`
	Bots    int    `json:"bots"`
	Tick    int    `json:"tick" doc:"As of the last second."`
	AgeS    int    `json:"age_s"`
}

// RoomDetail is all that is known of a room.
type RoomDetail struct {
	Room
	Region   string          `json:"region,omitzero"`
	Build    string          `json:"build"`
	Rated    bool            `json:"rated"`
	Options  map[string]any  `json:"options,omitempty"`
	Restores int             `json:"restores" doc:"How often it has come back from a crash."`
	Seats    []Sitter        `json:"seats" nullable:"false" doc:"Those that people have."`
	WatchURL string          `json:"watch_url,omitzero" doc:"The page for its spectators, if it takes any and admin has --play-url or is in a region."`
	Reason   string          `json:"reason,omitzero" doc:"Why it ended without a result."`
	Result   *control.Result `json:"result,omitzero"`
}

// A Sitter is a player in a match, with their link's last second.
type Sitter struct {
	ID     string  `json:"id"`
	Name   string  `json:"name"`
	Room   string  `json:"room"`
	Queue  string  `json:"queue"`
	Pod    string  `json:"pod"`
	Seat   int     `json:"seat"`
	Team   int     `json:"team"`
	Link   string  `json:"link" enum:"webrtc,websocket,none"`
	RTTMS  float64 `json:"rtt_ms"`
	Loss   float64 `json:"loss" doc:"The share of their packets that did not come."`
	Missed float64 `json:"missed" doc:"The share of ticks that lacked their input."`
}

// PlayerDetail is all that is known of a player.
type PlayerDetail struct {
	ID      string    `json:"id"`
	Name    string    `json:"name,omitzero" doc:"Known only while they play, or if they have a rating."`
	State   string    `json:"state" enum:"playing,queued,idle"`
	Queue   string    `json:"queue,omitzero"`
	Seat    *Sitter   `json:"seat,omitzero"`
	Ratings []Ranking `json:"ratings" nullable:"false"`
	Ban     *Ban      `json:"ban,omitzero"`

	PastRatings []PastRanking `json:"past_ratings,omitzero"`
	GivenName   string        `json:"given_name,omitzero" doc:"The name that an operator gave them."`

	Region        string   `json:"region,omitzero" doc:"Where they are playing or queued."`
	SilentRegions []string `json:"silent_regions,omitzero" doc:"Those that did not say whether the player is there."`
}

// A Ranking is a player's rating in one queue.
type Ranking struct {
	Queue   string  `json:"queue" pattern:"^[a-z0-9_-]{1,32}$"`
	Player  string  `json:"player" minLength:"1" maxLength:"256"`
	Name    string  `json:"name" maxLength:"256"`
	Mu      float64 `json:"mu" minimum:"-1e6" maximum:"1e6"`
	Sigma   float64 `json:"sigma" exclusiveMinimum:"0" maximum:"1e6"`
	Matches int     `json:"matches" minimum:"0"`
}

// A PastRanking is a player's rating in a season that has ended.
type PastRanking struct {
	Season string `json:"season"`
	Ranking
}

// A Ban keeps a player out.
type Ban struct {
	Player string    `json:"player" minLength:"1" maxLength:"256"`
	Reason string    `json:"reason,omitzero" maxLength:"200"`
	By     string    `json:"by" maxLength:"64"`
	At     time.Time `json:"at"`
	Until  time.Time `json:"until,omitzero" doc:"Absent for ever."`
}

// A Pod is one roomd.
type Pod struct {
	ID         string            `json:"id"`
	State      string            `json:"state" enum:"ready,overloaded,draining,drained,lost"`
	Rooms      int               `json:"rooms"`
	Players    int               `json:"players" doc:"People who are connected."`
	Relayed    int               `json:"relayed" doc:"Those of them who are not on WebRTC."`
	Seats      int               `json:"seats" doc:"Those that its rooms take, out of max_players."`
	MaxPlayers int               `json:"max_players"`
	TickMS     float64           `json:"tick_ms" doc:"How long it takes to step all of its rooms once, on average."`
	SlowestMS  float64           `json:"slowest_ms" doc:"The longest that took in the last second."`
	LatenessMS float64           `json:"lateness_ms" doc:"The latest that it began in the last second."`
	Address    string            `json:"address"`
	AgeS       int               `json:"age_s"`
	Builds     map[string]string `json:"builds" doc:"By game."`
}

// A Decision is what the scaler did, and why.
type Decision struct {
	Since    time.Time `json:"since"`
	At       time.Time `json:"at" doc:"When it was last made. The newest tells whether the scaler is running."`
	Action   string    `json:"action" doc:"hold, grow, drain, mark, shrink or undo."`
	Reason   string    `json:"reason"`
	Message  string    `json:"message"`
	Pod      string    `json:"pod,omitzero"`
	Error    string    `json:"error,omitzero" doc:"Why the action failed."`
	Replicas int       `json:"replicas" doc:"Before the action."`
	Wanted   int       `json:"wanted"`
	Seats    int       `json:"seats" doc:"Of the pods that take rooms."`
	Used     int       `json:"used"`
	Waiting  int       `json:"waiting" doc:"Seats that the queues need."`
}

// A Queue is one kind of match, and who waits for it.
type Queue struct {
	Name       string  `json:"name"`
	Game       string  `json:"game"`
	Waiting    int     `json:"waiting" doc:"Players."`
	Paused     bool    `json:"paused"`
	WaitMS     float64 `json:"wait_ms" doc:"How long the latest tickets waited."`
	UnmetSeats int     `json:"unmet_seats" doc:"Of the matches that no pod has room for."`
	Teams      int     `json:"teams"`
	TeamSize   int     `json:"team_size"`
	MinPlayers int     `json:"min_players"`
	MaxPlayers int     `json:"max_players"`
	Bots       bool    `json:"bots"`
	Rated      bool    `json:"rated"`
	Arena      bool    `json:"arena"`
}

// A Sample is the cluster at one moment.
type Sample struct {
	At         time.Time          `json:"at"`
	Rooms      int                `json:"rooms"`
	Players    int                `json:"players"`
	Relayed    int                `json:"relayed"`
	Waiting    int                `json:"waiting"`
	WaitMS     map[string]float64 `json:"wait_ms" doc:"By queue."`
	TickMS     float64            `json:"tick_ms" doc:"Of the busiest pod."`
	LatenessMS float64            `json:"lateness_ms" doc:"Of the latest pod."`

	RedisAOFDisabled bool `json:"redis_aof_disabled,omitzero" doc:"Redis has no append-only file."`
}

// An AuditEntry is a change that somebody asked for.
type AuditEntry struct {
	Number  int       `json:"number"`
	At      time.Time `json:"at"`
	By      string    `json:"by" doc:"The token's name."`
	Address string    `json:"address"`
	Region  string    `json:"region,omitzero" doc:"The region that it was made in. A change for all regions has none."`
	Action  string    `json:"action" doc:"The operation's id."`
	Target  string    `json:"target,omitzero"`
	Body    string    `json:"body,omitzero" doc:"The start of the request."`
	Status  int       `json:"status" doc:"0 if it has not finished."`
}

// A Holder is who a token belongs to.
type Holder struct {
	Name string `json:"name"`
	Role string `json:"role" enum:"operator,reader"`
}
