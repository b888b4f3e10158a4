// Package queue defines queues, and reads the configuration that lists them.
package queue

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Config is all that the configuration file says.
type Config struct {
	Queues []Queue `json:"queues"`
	// Spread puts each room on the emptiest pod. Otherwise it goes on the fullest
	// that has room, so that the others empty out.
	Spread      bool          `json:"spread,omitzero"`
	KeepResults time.Duration `json:"keep_results_ns"`
	Webhook     string        `json:"webhook,omitzero"` // the URL that results are posted to
	Regions     []Region      `json:"regions,omitempty"`
}

// A Queue is one kind of match that players can ask for.
type Queue struct {
	Name     string `json:"name"`
	Game     string `json:"game"`
	Teams    int    `json:"teams"`
	TeamSize int    `json:"team_size"`
	// A match starts when it has MaxPlayers people, or when it has MinPlayers and
	// one of them has waited for Wait.
	MinPlayers   int            `json:"min_players"`
	MaxPlayers   int            `json:"max_players"`
	Wait         time.Duration  `json:"wait_ns"`
	Bots         bool           `json:"bots"` // fill the seats that people do not
	SnapshotRate int            `json:"snapshot_rate"`
	Options      map[string]any `json:"options,omitzero"`

	// LoadWait is the longest that a match holds its start for players who are still loading the game.
	LoadWait time.Duration `json:"load_wait_ns,omitzero"`
	// Host is what the host of a private room may choose, or nil.
	Host *control.HostChoices `json:"host,omitzero"`
	// MaxBots is the most bots that a host has chosen to have, or 0 for no limit.
	MaxBots int `json:"max_bots,omitzero"`

	// In a rated queue, a ticket takes others whose skill is within SkillWindow of
	// its own, and SkillWiden more for each second that it has waited.
	Rated       bool    `json:"rated,omitzero"`
	SkillWindow float64 `json:"skill_window,omitzero"`
	SkillWiden  float64 `json:"skill_widen,omitzero"`

	// With Backfill, people join running matches: for BackfillUntil after the
	// start, or at any time if that is 0.
	Backfill      bool          `json:"backfill,omitzero"`
	BackfillUntil time.Duration `json:"backfill_until_ns,omitzero"`
	// An Arena starts with one player and always backfills. Each player who
	// leaves gets a result of their own.
	Arena bool `json:"arena,omitzero"`
	// Spectators is the most who may watch one match.
	Spectators int `json:"spectators,omitzero"`
	// In a game with secrets, spectators get SpectatorView, and see the match SpectatorDelay late.
	SpectatorView  SpectatorView `json:"spectator_view,omitzero"`
	SpectatorDelay time.Duration `json:"spectator_delay_ns,omitzero"`

	// Reach is zero if the configuration lists no regions.
	Reach Reach `json:"reach,omitzero"`
}

// A SpectatorView says which secrets a spectator sees. Any but these two means none.
type SpectatorView string

// The views that show secrets.
const (
	SeatView SpectatorView = "seat" // what the player whom they follow sees
	FullView SpectatorView = "all"
)

// DelayTicks returns SpectatorDelay in ticks, rounded up.
func (q Queue) DelayTicks(tickRate int) int {
	return int((min(q.SpectatorDelay, maxSpectatorDelay)*time.Duration(tickRate) + time.Second - 1) / time.Second)
}

// Seats returns the size of a full match. Seat n is on team n % Teams.
func (q Queue) Seats() int { return q.Teams * q.TeamSize }

// NeedsOpponents reports whether one party alone cannot make a match, even if it
// makes up the numbers.
func (q Queue) NeedsOpponents() bool { return q.Teams > 1 && !q.Bots && q.MinPlayers > 1 }

// Shape is equal for two queues whose matches a player could not tell apart.
func (q Queue) Shape() string {
	text, _ := json.Marshal([]any{q.Game, q.Teams, q.TeamSize, q.MaxPlayers, q.Bots, q.SnapshotRate, q.Arena, q.Options}) // they came from JSON
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE(text)), 36)
}

// Rules are what the services need to know of one build of a game. Pods
// publish them, since no other service has game code.
type Rules struct {
	Game       string     `json:"game"`
	Build      string     `json:"build"`
	TickRate   int        `json:"tick_rate"`
	Seats      int        `json:"seats"`
	HasBot     bool       `json:"has_bot"`
	HasSecrets bool       `json:"has_secrets,omitzero"`
	Options    sim.Schema `json:"options"`
	PlayerData sim.Schema `json:"player_data"`
	// These have the fields that are numbers, booleans or named values.
	DefaultOptions map[string]any `json:"default_options,omitzero"`
	Constants      map[string]any `json:"constants,omitzero"`
}

// RulesOf describes a game.
func RulesOf(g *sim.Game) Rules {
	options, _ := g.Defaults()
	return Rules{
		Game: g.Name, Build: g.Build, TickRate: g.TickRate, Seats: g.Seats, HasBot: g.HasBot, HasSecrets: g.Secrets != nil,
		Options: g.Options.Schema(), PlayerData: g.PlayerData.Schema(),
		DefaultOptions: scalarsOf(g.Options.JSON(options)), Constants: scalarsOf(g.ConstantsJSON()),
	}
}

// Check reports why a build of the queue's game cannot run its matches.
func (q Queue) Check(r Rules) error {
	if _, err := q.misfit(r); err != nil {
		return err
	}
	return r.Options.Check(q.Options)
}

// misfit is Check without the options, and names the key at fault.
func (q Queue) misfit(r Rules) (key string, err error) {
	switch {
	case q.Seats() > r.Seats:
		return "teams", fmt.Errorf("teams × team_size is %d × %d = %d seats, and %s has %d; lower one of them",
			q.Teams, q.TeamSize, q.Seats(), r.Game, r.Seats)
	case q.Bots && !r.HasBot:
		return "bots", fmt.Errorf("%s has no Bot, so set bots: false", r.Game)
	case q.SnapshotRate < 1 || r.TickRate%q.SnapshotRate != 0:
		below := max(1, min(q.SnapshotRate, r.TickRate))
		for r.TickRate%below != 0 {
			below--
		}
		return "snapshot_rate", fmt.Errorf("snapshot_rate is %d, which does not divide %s's tick rate of %d; try %d",
			q.SnapshotRate, r.Game, r.TickRate, below)
	}
	return "", nil
}

// Default returns a queue named after a game, in which each plays for
// themselves. It also gives the values of keys that a configuration leaves out.
func Default(r Rules) Queue {
	return Queue{
		Name: r.Game, Game: r.Game, Teams: r.Seats, TeamSize: 1, MinPlayers: 1, MaxPlayers: r.Seats, Wait: 5 * time.Second, Bots: r.HasBot,
		SnapshotRate: netcode.SnapshotRate(r.TickRate), Spectators: defaultSpectators,
	}
}
