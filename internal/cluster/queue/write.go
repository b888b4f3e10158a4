package queue

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// The configuration in the file's own terms. Keys that do not apply to a queue
// are left out, since Parse would refuse them.
type (
	writtenConfig struct {
		Placement string         `json:"placement"`
		Results   writtenResults `json:"results"`
		Regions   []Region       `json:"regions,omitempty"`
		Queues    []writtenQueue `json:"queues"`
	}
	writtenResults struct {
		Keep    string `json:"keep"`
		Webhook string `json:"webhook,omitzero"`
	}
	writtenQueue struct {
		Name           string         `json:"name"`
		Game           string         `json:"game"`
		Teams          int            `json:"teams"`
		TeamSize       int            `json:"team_size"`
		MinPlayers     int            `json:"min_players"`
		MaxPlayers     int            `json:"max_players"`
		Wait           string         `json:"wait"`
		LoadWait       string         `json:"load_wait,omitzero"`
		Bots           bool           `json:"bots"`
		SnapshotRate   int            `json:"snapshot_rate"`
		Rated          bool           `json:"rated"`
		SkillWindow    *float64       `json:"skill_window,omitzero"`
		SkillWiden     float64        `json:"skill_widen,omitzero"`
		Backfill       bool           `json:"backfill"`
		BackfillUntil  string         `json:"backfill_until,omitzero"`
		Arena          bool           `json:"arena"`
		Spectators     int            `json:"spectators"`
		SpectatorView  SpectatorView  `json:"spectator_view,omitzero"`
		SpectatorDelay string         `json:"spectator_delay,omitzero"`
		MoveAfter      string         `json:"move_after,omitzero"`
		LatencyCap     string         `json:"latency_cap,omitzero"`
		LatencyWiden   string         `json:"latency_widen,omitzero"`
		LatencyLimit   string         `json:"latency_limit,omitzero"`
		Options        map[string]any `json:"options,omitzero"`
		Host           *writtenHost   `json:"host,omitzero"`
	}
	writtenHost struct {
		Bots    []any          `json:"bots,omitzero"`
		Options writtenChoices `json:"options,omitzero"`
	}
)

// File returns the configuration as a file with every default filled in. It is
// JSON, which [Parse] reads as it does any other YAML.
func (c Config) File() ([]byte, error) {
	file := writtenConfig{Placement: c.Placement(), Results: writtenResults{Spell(c.KeepResults), c.Webhook}, Regions: c.Regions}
	for _, q := range c.Queues {
		w := writtenQueue{
			Name: q.Name, Game: q.Game, Teams: q.Teams, TeamSize: q.TeamSize, MinPlayers: q.MinPlayers, MaxPlayers: q.MaxPlayers,
			Wait: Spell(q.Wait), Bots: q.Bots, SnapshotRate: q.SnapshotRate, Rated: q.Rated, Backfill: q.Backfill, Arena: q.Arena,
			Spectators: q.Spectators, Options: q.Options, Host: writeHost(q.Host),
		}
		if q.Rated {
			w.SkillWindow, w.SkillWiden = &q.SkillWindow, q.SkillWiden
		}
		if q.LoadWait > 0 {
			w.LoadWait = Spell(q.LoadWait)
		}
		if q.BackfillUntil > 0 {
			w.BackfillUntil = Spell(q.BackfillUntil)
		}
		if q.SpectatorView != "" || q.SpectatorDelay > 0 {
			w.SpectatorView, w.SpectatorDelay = q.SpectatorView, Spell(q.SpectatorDelay)
		}
		if len(c.Regions) > 0 {
			w.MoveAfter = Spell(q.Reach.MoveAfter)
			w.LatencyCap, w.LatencyWiden, w.LatencyLimit = Spell(q.Reach.Cap), Spell(q.Reach.Widen), Spell(q.Reach.Limit)
		}
		file.Queues = append(file.Queues, w)
	}
	return json.MarshalIndent(file, "", "  ")
}

func writeHost(host *control.HostChoices) *writtenHost {
	if host == nil {
		return nil
	}
	written := &writtenHost{Options: host.Options}
	if host.Bots != nil {
		written.Bots = host.Bots.Values
	}
	return written
}

// writtenChoices are written as an object whose keys keep their order, which is that of a lobby's menus.
type writtenChoices []control.Choice

func (choices writtenChoices) MarshalJSON() ([]byte, error) {
	var members []string
	for _, choice := range choices {
		member, err := json.Marshal(map[string][]any{choice.Name: choice.Values})
		if err != nil {
			return nil, err
		}
		members = append(members, string(member[1:len(member)-1]))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// Placement returns the file's word for Spread.
func (c Config) Placement() string {
	if c.Spread {
		return "spread"
	}
	return "packed"
}

// Spell writes a duration as a person would: 24h, not 24h0m0s.
func Spell(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
