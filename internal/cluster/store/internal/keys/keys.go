// Package keys is the layout of Redis: the name and the content of every key.
package keys

import "strings"

const prefix = "tickyard:"

// The keys that belong to no group.
const (
	Config    = prefix + "config"           // a string
	Paused    = prefix + "paused"           // a set of queues
	Notices   = prefix + "notices"          // a stream
	Decisions = prefix + "scaler:decisions" // sorted by when each was first made
)

const fleetTag = prefix + "{fleet}:"

// The keys of the fleet that are also read outside scripts.
const (
	FleetPods  = fleetTag + "pods"
	FleetMarks = fleetTag + "drains"
	FleetRooms = fleetTag + "rooms"
)

// The keys of the fleet that gateways write.
const (
	FleetGateways  = fleetTag + "gateways"
	FleetUnreached = fleetTag + "unreached"
)

// Ledger holds the seats that each room has reserved on a pod.
func Ledger(pod string) string { return fleetTag + "ledger:" + pod }

// Fleet returns the KEYS of every fleet script:
//
//	pods        hash    pod → Pod, as it registered
//	instances   hash    pod → the process that holds its lease
//	leases      sorted  pod by deadline
//	used        hash    pod → the sum of its ledger
//	ledger:POD  hash    room → seats
//	starts      hash    pod → when its process first reported
//	drains      hash    a mark, such as an order to drain → the process that it is about
//	rooms       sorted  "ROOM POD" for each entry of each ledger, by name
//	states      hash    pod → its PodState
//	edition     string  changes whenever a pod registers or is forgotten
//	memory      hash    pod → the sum of its memory ledger
//	memory:POD  hash    room → bytes, if the pod has a limit
//	gateways    sorted  a gateway's process by the deadline of its lease
//	unreached   sorted  a pod that some gateway cannot reach, by when that report expires
func Fleet(pod string) []string {
	return []string{
		FleetPods, fleetTag + "instances", fleetTag + "leases", fleetTag + "used", Ledger(pod), fleetTag + "starts",
		FleetMarks, FleetRooms, fleetTag + "states", fleetTag + "edition", fleetTag + "memory", fleetTag + "memory:" + pod,
		FleetGateways, FleetUnreached,
	}
}

// Room returns the KEYS of every room script. The second is the room's checkpoint. The first
// is a hash with these fields:
//
//	state, epoch, token, pod, instance   where the room is, and who owns it
//	match, build, bundle, outcome        what is played, and how it ended
//	seats, people, shape, queue, game    copied from the match, so that nobody need decode it
//	restores, crashes, heir              as in cluster.Room
//	placed                               when it was first given to a pod
//	saved, glance                        that it has had a checkpoint; its RoomSummary
//	finished, reported, report_count     as in cluster.Room
//	holder:N                             the player in seat N
//	late:N, due:N                        the MatchSeat of a player who has yet to arrive; until when
func Room(id string) []string {
	key := prefix + "{room:" + id + "}"
	return []string{key, key + ":checkpoint"}
}

// Queue returns the KEYS of every queue script:
//
//	tickets  hash    ticket → Ticket, while it waits
//	waiting  sorted  ticket by when it came
//	leases   sorted  ticket by deadline, waiting or spent
//	spent    hash    ticket → "cancelled", or the room it was matched into
//	matches  hash    match → Match, until its players are seated
//	claims   sorted  match by the deadline of the matchmaker that has it
//	open     sorted  running room that takes people, by when its pod must say so again
//	status   hash    whose turn it is, and the last turn's Status
func Queue(name string) []string {
	tag := queueTag(name)
	return []string{Tickets(name), Waiting(name), tag + "leases", tag + "spent", tag + "matches", tag + "claims", OpenRooms(name), QueueStatus(name)}
}

func queueTag(name string) string { return prefix + "{queue:" + name + "}:" }

// Tickets is the key of [Queue] that has the tickets' bodies.
func Tickets(queue string) string { return queueTag(queue) + "tickets" }

// Waiting is the key of [Queue] that has the tickets' order.
func Waiting(queue string) string { return queueTag(queue) + "waiting" }

// OpenRooms is the key of [Queue] that has the rooms that take people.
func OpenRooms(queue string) string { return queueTag(queue) + "open" }

// QueueStatus is the key of [Queue] that has its status.
func QueueStatus(queue string) string { return queueTag(queue) + "status" }

// Player returns the KEYS of every player script. The only key is a hash that holds one
// ticket (ticket, queue, ask) or one seat (room, seat, ask). Being a single key, it decides
// every race between gateways and matchmakers: whatever else happens, a player is told of
// one seat.
//
// With a ticket, ask identifies what the ticket asks for. With a seat, it is the ticket that
// the seat was given for. They share a field because every release's scripts clear that
// field when they give or take a seat, so it is never left over from an earlier one.
//
// It also names the connection that asked last (asker) and when (asked), and keeps that for a
// while after the rest has gone, so that an older one cannot queue them again.
func Player(player string) []string { return []string{prefix + "{player:" + player + "}"} }

// Party returns the KEYS of the party script:
//
//	party    hash    v, queue, most, count, said, and playing:PLAYER for each member in a match
//	members  hash    player → Member
//	order    sorted  player by when they joined
//	leases   sorted  player by deadline
func Party(code string) []string {
	tag := prefix + "{party:" + code + "}"
	return []string{tag, tag + ":members", tag + ":order", tag + ":leases"}
}

// PartyChat lists a party's latest chat messages, the oldest first.
func PartyChat(code string) string { return Party(code)[0] + ":chat" }

// PartyOf holds the code of a player's party. A player is in a party only if
// both name each other.
func PartyOf(player string) string { return Player(player)[0] + ":party" }

const resultsTag = prefix + "{results}:"

// ResultIndex is the one key of [Results] that is also used outside scripts.
const ResultIndex = resultsTag + "index"

// Results returns the KEYS of every results script:
//
//	index        sorted  result by when it was reported, until it is pruned
//	bodies       hash    result → Result, while there is work to do on it
//	unrecorded   sorted  result by when it ended, or by when to try it again
//	undelivered  sorted  result by when to post it to the webhook
//	progress     hash    whose turn it is to record and until when, how many results have
//	                     been recorded, and up to when they have been pruned
//
// unrecorded:v2 and undelivered:v2 are like their namesakes, for the results that a matchmaker of
// the first release must not take.
func Results() []string { return resultsUnder(resultsTag) }

func resultsUnder(tag string) []string {
	return []string{
		ResultIndex, tag + "bodies", tag + "unrecorded", tag + "undelivered", tag + "progress", tag + "unrecorded:v2", tag + "undelivered:v2",
	}
}

// ReportedStay holds the id of the result that was reported for one player's stay in a seat. The ticket
// alone would not name it: a party shares one, and a Redis that has lost writes can seat one in two rooms.
func ReportedStay(room, ticket, player string) string {
	return resultsTag + "stay:" + room + ":" + ticket + ":" + player
}

// Events returns the KEYS of every script on the events that wait for one of a studio's hooks:
//
//	due     sorted  event by when to call the hook, or by the deadline of the matchmaker that has it
//	bodies  hash    event → Event
func Events(kind string) []string { return eventsUnder(resultsTag, kind) }

func eventsUnder(tag, kind string) []string {
	tag += "events:" + kind
	return []string{tag + ":due", tag + ":bodies"}
}

// EventMark holds the number of the last event of a kind that a room has added.
func EventMark(kind, room string) string { return resultsTag + "events:" + kind + ":mark:" + room }

// Result holds one result that has been recorded.
func Result(id string) string { return prefix + "result:" + id }

// Ladder returns the KEYS of every ladder script. A ladder is the ratings of one season of one queue.
//
//	players       hash    player → Contender
//	board         sorted  player by score
//	rated:RESULT  string  a [Receipt], which all the queue's seasons share
//	hidden        sorted  the players who are off the board, by when they come back
//	began         string  when the season before ended, if this one is being played
func Ladder(ladder, result string) []string {
	queue, _, _ := strings.Cut(ladder, SeasonSeparator)
	tag := ladderTag(ladder)
	return []string{Contenders(ladder), Board(ladder), Receipt(queue, result), tag + "hidden", tag + "began"}
}

// A past season shares its queue's hash tag, so that one script can end it.
func ladderTag(ladder string) string {
	queue, season, isPast := strings.Cut(ladder, SeasonSeparator)
	if isPast {
		return prefix + "{ladder:" + queue + "}:season:" + season + ":"
	}
	return prefix + "{ladder:" + queue + "}:"
}

// SeasonSeparator stands between a queue and a season in the name of a past season's ladder.
const SeasonSeparator = "@"

// Seasons is the ladders of past seasons, sorted by when each ended.
const Seasons = prefix + "seasons"

// Contenders is a hash of each player's Contender.
func Contenders(queue string) string { return ladderTag(queue) + "players" }

// Board is the players, sorted by score.
func Board(queue string) string { return ladderTag(queue) + "board" }

// Receipt holds a result that has been counted, with what it changed.
func Receipt(queue, result string) string { return ladderTag(queue) + "rated:" + result }

// Ladders is the set of queues that have ratings, removed ones too.
const Ladders = prefix + "ladders"

// Profile holds a player's Profile.
func Profile(player string) string { return prefix + "{profile:" + player + "}" }

// ProfileReceipt says that one change has been made to a player's profile.
func ProfileReceipt(player, change string) string { return Profile(player) + ":made:" + change }

// ProfileIndex is the players who have profiles, sorted by id.
const ProfileIndex = prefix + "profiles"

// Bans returns the KEYS of every ban script:
//
//	records  hash    player → Ban
//	players  sorted  player, by name
//	ends     sorted  player by when their ban ends, if it does
func Bans() []string {
	const tag = prefix + "{bans}:"
	return []string{tag + "records", tag + "players", tag + "ends"}
}

// Audit returns the KEYS of every audit script:
//
//	last        string  the number of the last change
//	entries     hash    number → Change
//	answer:KEY  string  an Answer
func Audit(key string) []string {
	const tag = prefix + "{audit}:"
	return []string{tag + "last", tag + "entries", tag + "answer:" + key}
}
