package erasures

import (
	"maps"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// AnonymousName stands for an erased player in the records that they shared with others. Such a
// player has no id there.
const AnonymousName = "Erased player"

// ByPlayer is the erasures of some players. Whoever stores a record that was made earlier, in a
// backup or in a service's memory, first applies them to it.
type ByPlayer map[string]Erasure

// Players returns those who are erased, in no order.
func (erased ByPlayer) Players() []string { return slices.Collect(maps.Keys(erased)) }

// Merge takes each of the others' erasures that is later than its player's own, or has finished
// since. It reports whether there were any.
func (erased ByPlayer) Merge(others ByPlayer) (changed bool) {
	for player, other := range others {
		own, has := erased[player]
		hasFinishedSince := other.At.Equal(own.At) && other.FinishedAt.After(own.FinishedAt)
		if !has || other.At.After(own.At) || hasFinishedSince {
			erased[player] = other
			changed = true
		}
	}
	return changed
}

// Covers reports whether what a player did at some time is erased. An erased player may come back,
// and keeps what they do after their erasure has finished.
func (erased ByPlayer) Covers(player string, at time.Time) bool {
	e, found := erased[player]
	return found && (e.FinishedAt.IsZero() || !at.After(e.FinishedAt))
}

// AnonymizeResult takes the erased players' ids and names out of a result.
func (erased ByPlayer) AnonymizeResult(r *control.Result) {
	for _, standings := range [][]control.Standing{r.Standings, r.Finishers} {
		for i := range standings {
			if s := &standings[i]; erased.Covers(s.Player, r.EndedAt) {
				s.Player = ""
				s.Name = AnonymousName
			}
		}
	}
}

// AnonymizeChat takes the erased players' ids, names and words out of a report's chat.
func (erased ByPlayer) AnonymizeChat(chat []control.ChatLine) {
	for i, line := range chat {
		if erased.Covers(line.Player, line.At) {
			chat[i] = control.ChatLine{At: line.At, Name: AnonymousName}
		}
	}
}
