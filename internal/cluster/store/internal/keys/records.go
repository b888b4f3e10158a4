package keys

// The keys by which a region's services find whether they use the same records store.
const (
	RecordsID    = prefix + "records:id"     // in the records store: a random id
	RecordsInUse = prefix + "records:in-use" // in a region's own Redis: the id that a service saw last
)

// Probe is written for a moment, to find whether two connections lead to the same Redis.
func Probe(id string) string { return prefix + "probe:" + id }

func regionResultsTag(region string) string { return resultsTag + "region:" + region + ":" }

// RegionResults is like [Results], for the results that a region has forwarded to the records store.
// All regions share the index.
func RegionResults(region string) []string { return resultsUnder(regionResultsTag(region)) }

// RegionEvents is like [Events], for a region's events in the records store.
func RegionEvents(region, kind string) []string { return eventsUnder(regionResultsTag(region), kind) }

// Outbox returns the keys, in a region's own Redis, that are about forwarding one kind of item:
//
//	progress  hash    whose turn it is and until when, and the count of [Inbox] as it was last seen
//	sent      sorted  "SCORE ID" by when it was forwarded, with the score that it had while it waited
func Outbox(kind string) []string {
	tag := resultsTag + "outbox:" + kind
	return []string{tag + ":progress", tag + ":sent"}
}

// Inbox returns the keys, in the records store, that are about one kind of item from one region:
//
//	progress  hash    how many items have been received, and when the newest of them happened
//	seen      sorted  the newest items by when they happened
func Inbox(region, kind string) []string {
	tag := regionResultsTag(region) + "inbox:" + kind
	return []string{tag + ":progress", tag + ":seen"}
}

// Replica returns the KEYS of every replica script. Their hash tag is the whole name of the
// notices, which puts all three in one slot.
//
//	notices   stream  the region's own [Notices]
//	bans      hash    player → Ban, as the records store has it
//	progress  hash    how far the copy has got
func Replica() []string {
	const tag = prefix + "replica:{" + Notices + "}:"
	return []string{Notices, tag + "bans", tag + "progress"}
}

// ReplicaPolicy is a region's copy of [Policy].
const ReplicaPolicy = prefix + "replica:policy"
