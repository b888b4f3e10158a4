package queue

import (
	"cmp"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tickyard/tickyard/internal/engine/sim"
)

// In rating units, where a new player is 25 ± 8.3.
const (
	defaultSkillWindow = 3
	defaultSkillWiden  = 1 // a second
)

const (
	defaultSpectators = 8
	maxSpectators     = 256
	maxSpectatorDelay = 5 * time.Minute
)

// maxLoadWait bounds how long one slow player can keep the others waiting.
const maxLoadWait = time.Minute

// publicView is the default of spectator_view.
const publicView = "public"

var queueKeys = []string{
	"name", "game", "teams", "team_size", "min_players", "max_players", "wait", "bots", "snapshot_rate", "options",
	"rated", "skill_window", "skill_widen", "backfill", "backfill_until", "arena", "spectators",
	"spectator_view", "spectator_delay", "load_wait", "host",
	"move_after", "latency_cap", "latency_widen", "latency_limit",
}

// An entry is one item under queues, on its way to being a Queue for one build.
type entry struct {
	section
	Queue
}

func readQueue(n *yaml.Node, games []Rules) (Queue, error) {
	s := readSection(n, "a queue", queueKeys)
	name := s.text("name", "")
	if !s.has("name") {
		s.fail("name", `this queue has no name; add "name: NAME", or remove the dash if these keys belong to the queue above`)
	} else if !sim.ValidName(name) {
		s.reject("name", "use %s", sim.NameRule)
	}
	s.prefix = "queue " + name + ": "

	game := s.text("game", name)
	builds := buildsOf(games, game)
	if len(builds) == 0 && s.has("game") {
		s.fail("game", "there is no game %.40q; %s", game, suggest(game, gameNames(games)))
	} else if len(builds) == 0 {
		s.fail("name", "no game has this name, so set game; %s", suggest(game, gameNames(games)))
	}
	if s.err != nil {
		return Queue{}, s.err
	}

	var first error
	for _, build := range builds {
		e := entry{s, Default(build)}
		e.Name = name
		e.resolve(build)
		if e.err == nil {
			return e.Queue, nil
		}
		first = cmp.Or(first, e.err)
	}
	return Queue{}, first
}

func (e *entry) resolve(build Rules) {
	e.read(build)
	e.readReach()
	e.checkRated()
	e.checkBackfill()
	e.checkSpectators(build)
	if key, err := e.misfit(build); err != nil {
		e.fail(e.firstOf(key, "team_size"), "%w", err)
	}
	e.checkPlayers()
	if e.has("options") && e.err == nil {
		var options any
		options, e.err = readOption(e.settings["options"].value, build.Options, build.Constants)
		e.Options, _ = options.(map[string]any)
	}
	if e.has("host") && e.err == nil {
		e.Host, e.err = readHost(e.settings["host"].value, e.Queue, build)
	}
}

// read lays the keys over the default queue, each before those whose defaults
// follow from it.
func (e *entry) read(build Rules) {
	e.TeamSize = e.count("team_size", e.TeamSize, sim.MaxSeats)
	e.Teams = e.count("teams", max(1, build.Seats/e.TeamSize), sim.MaxSeats)
	e.MaxPlayers = e.count("max_players", e.Seats(), sim.MaxSeats)
	e.Rated = e.flag("rated", false)
	e.Arena = e.flag("arena", false)
	if e.Rated {
		e.MinPlayers, e.Bots = e.MaxPlayers, false
		e.SkillWindow = e.amount("skill_window", defaultSkillWindow)
		e.SkillWiden = e.amount("skill_widen", defaultSkillWiden)
	}
	if e.Arena {
		e.Backfill, e.Wait, e.Bots = true, 0, false
	}
	e.MinPlayers = e.count("min_players", e.MinPlayers, sim.MaxSeats)
	e.Wait = e.duration("wait", e.Wait, "s")
	e.Bots = e.flag("bots", e.Bots)
	e.Backfill = e.flag("backfill", e.Backfill)
	e.BackfillUntil = e.duration("backfill_until", 0, "s")
	e.SnapshotRate = e.count("snapshot_rate", e.SnapshotRate, build.TickRate)
	e.Spectators = e.between("spectators", e.Spectators, 0, maxSpectators)
	if view := e.text("spectator_view", publicView); view != publicView {
		e.SpectatorView = SpectatorView(view)
	}
	e.SpectatorDelay = e.duration("spectator_delay", 0, "s")
	e.LoadWait = e.duration("load_wait", 0, "s")
	if e.LoadWait > maxLoadWait {
		e.reject("load_wait", "the most is 60s")
	}
}

func (e *entry) checkRated() {
	if !e.Rated {
		for _, key := range []string{"skill_window", "skill_widen"} {
			if e.has(key) {
				e.fail(key, "%s is only for a rated queue; add rated: true, or remove it", key)
			}
		}
		return
	}
	switch {
	case e.Arena:
		e.fail("arena", "an arena cannot be rated, since its players come and go; remove arena or rated")
	case e.Bots:
		e.fail("bots", "a rated queue cannot have bots, since they have no rating; remove bots or rated")
	case e.Backfill:
		e.fail("backfill", "a rated queue cannot backfill, since a rating is for a whole match; remove backfill or rated")
	case e.Teams < 2:
		e.fail(e.firstOf("teams", "team_size", "rated"), "a rated match needs rivals, and this has one team; set teams to 2 or more")
	case e.MinPlayers < 2:
		key := e.firstOf("min_players", "max_players")
		e.fail(key, "a rated match needs rivals; set %s to 2 or more", key)
	case e.SkillWiden == 0:
		e.reject("skill_widen", "make it more than 0, or a player with no equal would wait for ever")
	}
}

func (e *entry) checkBackfill() {
	switch {
	case e.Arena && !e.Backfill:
		e.fail("backfill", "an arena always backfills; remove backfill or arena")
	case e.Arena && e.has("backfill_until"):
		e.fail("backfill_until", "an arena takes players at any time; remove backfill_until or arena")
	case e.Arena && e.MinPlayers > 1:
		e.fail("min_players", "an arena starts with one player; remove min_players or arena")
	case e.Arena && e.Wait > 0:
		e.fail("wait", "an arena starts at once; remove wait or arena")
	case !e.Backfill && e.has("backfill_until"):
		e.fail("backfill_until", "backfill_until is only for a queue that backfills; add backfill: true, or remove it")
	}
}

func (e *entry) checkSpectators(build Rules) {
	switch {
	case e.SpectatorView != "" && e.SpectatorView != SeatView && e.SpectatorView != FullView:
		e.reject("spectator_view", "write %s, %s or %s", publicView, SeatView, FullView)
	case !build.HasSecrets && (e.SpectatorView != "" || e.SpectatorDelay > 0):
		key := e.firstOf("spectator_delay", "spectator_view")
		e.fail(key, "%s is only for a game with secrets, and %s has none; remove it", key, build.Game)
	case e.SpectatorDelay > maxSpectatorDelay:
		e.reject("spectator_delay", "the most is 5m")
	case e.SpectatorView != "" && !e.has("spectator_delay"):
		e.fail("spectator_view", "a spectator who sees secrets could tell a player, or be one; add spectator_delay, such as 60s, or 0s if you trust them")
	}
}

func (e *entry) checkPlayers() {
	switch {
	case e.MaxPlayers > e.Seats():
		e.fail("max_players", "max_players is %d, and a match has %d seats; lower it, or raise teams or team_size", e.MaxPlayers, e.Seats())
	case e.MinPlayers > e.MaxPlayers:
		e.fail("min_players", "min_players is %d, and a match has at most %d; lower it", e.MinPlayers, e.MaxPlayers)
	}
}
