package queue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/tickyard/tickyard/internal/sim"
)

// MaxConfig is the largest configuration, in bytes.
const MaxConfig = 1 << 20

// entry is a queue as it is written. A nil field was left out.
type entry struct {
	Name         string         `yaml:"name"`
	Game         *string        `yaml:"game"`
	Teams        *int           `yaml:"teams"`
	TeamSize     *int           `yaml:"team_size"`
	MinPlayers   *int           `yaml:"min_players"`
	Wait         *string        `yaml:"wait"`
	Bots         *bool          `yaml:"bots"`
	SnapshotRate *int           `yaml:"snapshot_rate"`
	Options      map[string]any `yaml:"options"`
}

// Parse reads a YAML configuration, and checks it against the games.
func Parse(text []byte, games []Rules) ([]Queue, error) {
	if len(text) > MaxConfig {
		return nil, fmt.Errorf("it is larger than %d bytes", MaxConfig)
	}
	var file struct {
		Queues []entry `yaml:"queues"`
	}
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	if err := yaml.UnmarshalWithOptions(text, &file, yaml.Strict()); err != nil {
		if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
			return nil, fmt.Errorf("line %d: %s", located.GetToken().Position.Line, located.GetMessage())
		}
		return nil, err
	}
	if len(file.Queues) == 0 {
		return nil, errors.New("it lists nothing under the key queues")
	}
	var queues []Queue
	for _, e := range file.Queues {
		q, err := e.resolve(games)
		if err == nil && slices.ContainsFunc(queues, func(other Queue) bool { return other.Name == q.Name }) {
			err = errors.New("another queue has the same name")
		}
		if err != nil {
			return nil, fmt.Errorf("queue %q: %w", e.Name, err)
		}
		queues = append(queues, q)
	}
	return queues, nil
}

func (e entry) resolve(games []Rules) (Queue, error) {
	if !sim.ValidName(e.Name) {
		return Queue{}, fmt.Errorf("name must be %s", sim.NameRule)
	}
	rules, err := findGame(games, or(e.Game, e.Name))
	if err != nil {
		return Queue{}, err
	}
	q := Default(rules)
	q.Name = e.Name
	q.TeamSize = or(e.TeamSize, q.TeamSize)
	q.Teams = or(e.Teams, max(1, rules.Seats/max(1, q.TeamSize)))
	q.MinPlayers = or(e.MinPlayers, q.MinPlayers)
	q.Bots = or(e.Bots, q.Bots)
	q.SnapshotRate = or(e.SnapshotRate, q.SnapshotRate)
	if q.Wait, err = time.ParseDuration(or(e.Wait, q.Wait.String())); err != nil || q.Wait < 0 {
		return q, fmt.Errorf("wait is %q; write a length of time such as 5s", *e.Wait)
	}
	if min(q.Teams, q.TeamSize) < 1 || max(q.Teams, q.TeamSize) > sim.MaxSeats {
		return q, fmt.Errorf("teams is %d and team_size is %d; each must be from 1 to %d", q.Teams, q.TeamSize, sim.MaxSeats)
	}
	if q.MinPlayers < 1 || q.MinPlayers > q.Seats() {
		return q, fmt.Errorf("min_players is %d; it must be from 1 to the %d of a full match", q.MinPlayers, q.Seats())
	}
	// Options reach the pods as JSON, so check them as they will arrive.
	options, err := json.Marshal(e.Options)
	if err == nil {
		err = json.Unmarshal(options, &q.Options)
	}
	if err != nil {
		return q, fmt.Errorf("options: %w", err)
	}
	return q, q.Check(rules)
}

func findGame(games []Rules, name string) (Rules, error) {
	var names []string
	for _, r := range games {
		if r.Game == name {
			return r, nil
		}
		names = append(names, r.Game)
	}
	return Rules{}, fmt.Errorf("there is no game %q; set game to one of: %s", name, strings.Join(names, ", "))
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}
