package match

import "github.com/tickyard/tickyard/internal/engine/netcode"

// maxKeptAway is how long the cluster may keep a player from a rated match, in all, before
// the match is no longer rated.
const maxKeptAway = 5 * netcode.Second

// An attendance tells a player's own absence from one that the cluster caused.
type attendance struct {
	// joined is set once the player has had a session, on any pod.
	joined bool
	// unconfirmed is set while the player may have been told that the match is over, by
	// another copy of it or by a gateway that could not find it. Only a client that is still
	// playing resumes and sends input, so that confirms them. Its join alone does not, since
	// that may have crossed the result.
	unconfirmed bool
	// cutOff is set if the cluster closed the player's last stream, or has been in the way since
	// it closed. It lasts until they are back, since their client waits longer after each failure.
	cutOff bool
	// lastStream is their latest stream, even after it has closed.
	lastStream *Stream
	// keptAwayFor is how much of the match the player has missed because of the cluster.
	keptAwayFor netcode.Time
}

// startSession notes a new session. It reports false if the player can no longer be
// confirmed, since the client that might have heard a result has been replaced.
func (a *attendance) startSession(resumed bool) bool {
	a.joined = true
	if resumed {
		return true
	}
	confirmed := !a.unconfirmed
	a.unconfirmed = false
	return confirmed
}

func (a *attendance) attached(stream *Stream) {
	a.lastStream, a.cutOff = stream, false
}

// toldOfMatch notes how old the match was when the player was told of it. The time until then is
// the cluster's, and the time that they take to load the game is their own.
func (a *attendance) toldOfMatch(age netcode.Time) {
	a.keptAwayFor = max(a.keptAwayFor, age)
}

// keepAway counts some time of the match as missed because of the cluster.
func (a *attendance) keepAway(missed netcode.Time) { a.keptAwayFor += missed }

func (a *attendance) keptAwayTooLong() bool { return a.keptAwayFor >= maxKeptAway }

// keptAway reports whether the seat's player could not play just now if they tried.
func (a *attendance) keptAway(s *seat) bool {
	switch {
	case s.link() == linkWebRTC && s.match.authority.HeardLately(s.Seat):
		return false
	case a.lastStream != nil && a.lastStream.link.Stalled():
		return true
	case s.stream != nil:
		return false
	}
	return a.cutOff || a.unconfirmed
}
