package keys

import "strings"

// Erasures returns the KEYS of every erasure script:
//
//	records   hash    player → Erasure
//	players   sorted  player, by id
//	pending   set     the players whose erasures have yet to finish
//	revision  string  random, and new after each change
func Erasures() []string {
	const tag = prefix + "{erasures}:"
	return []string{tag + "records", tag + "players", tag + "pending", tag + "revision"}
}

// Policy is a hash of the operators' rules for the gateways.
const Policy = prefix + "policy"

// Renames is a hash of the name that an operator gave to each player.
const Renames = prefix + "renames"

// ReportIndex is the players' reports, sorted by when each was made.
const ReportIndex = prefix + "{reports}:index"

// Report holds one player's report about another.
func Report(id string) string { return prefix + "{reports}:report:" + id }

// All matches every key, for SCAN.
const All = prefix + "*"

// A Kind says how a key can hold something about a player.
type Kind int

// The kinds of key that an erasure has to find by scanning.
const (
	Other          Kind = iota
	ResultKind          // a string that holds a result
	WaitingKind         // a hash of results or events that wait for a matchmaker
	RoomKind            // the first key of [Room]
	CheckpointKind      // the second key of [Room]
	LobbyKind           // a hash of tickets, of matches that are starting, or of a party's members
	ReportKind          // a [Report]
	AnswerKind          // an answer of [Audit]
)

// KindOf classifies a key. The patterns are anchored at the start, since a player's id can be any text.
func KindOf(key string) Kind {
	is := func(start, end string) bool {
		return strings.HasPrefix(key, prefix+start) && strings.HasSuffix(key, end)
	}
	switch {
	case is("result:", ""), is("{ladder:", "") && strings.Contains(key, "}:rated:"):
		return ResultKind
	case key == Results()[1], is("{results}:events:", ":bodies"), is("{results}:region:", ":bodies"):
		return WaitingKind
	case is("{room:", "}"):
		return RoomKind
	case is("{room:", "}:checkpoint"):
		return CheckpointKind
	case is("{queue:", "}:tickets"), is("{queue:", "}:matches"), is("{party:", "}:members"):
		return LobbyKind
	case is("{reports}:report:", ""):
		return ReportKind
	case is("{audit}:answer:", ""):
		return AnswerKind
	}
	return Other
}

// ReceiptOwner returns the player in the name of a [ProfileReceipt] or a [ReportedStay], or "".
func ReceiptOwner(key string) string {
	if rest, found := strings.CutPrefix(key, resultsTag+"stay:"); found {
		if parts := strings.SplitN(rest, ":", 3); len(parts) == 3 {
			return parts[2]
		}
	}
	rest, found := strings.CutPrefix(key, prefix+"{profile:")
	if end := strings.LastIndex(rest, "}:made:"); found && end >= 0 && !strings.HasSuffix(rest, "}") {
		return rest[:end]
	}
	return ""
}
