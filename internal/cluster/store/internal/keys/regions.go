package keys

// Closed exists while an operator has the region closed to new matches.
const Closed = prefix + "closed"

const regionTag = prefix + "{region}:"

// The keys of a region that are also read outside scripts.
const (
	RegionIdentity = regionTag + "identity"
	RegionName     = regionTag + "name"
	RegionOutlook  = regionTag + "outlook"
)

// Region returns the KEYS of every script about the region itself, which are in its own Redis:
//
//	identity  string  a random id
//	name      string  the matchmakers' --region, while one runs
//	turn      string  the matchmaker that speaks for the region
//	outlook   string  an Outlook
func Region() []string {
	return []string{RegionIdentity, RegionName, regionTag + "turn", RegionOutlook}
}

// Directory returns the KEYS of every directory script, which are in the records store:
//
//	statuses   hash    region → RegionStatus
//	clusters   hash    region → the identity of the cluster that has its name
//	published  sorted  region by when it last published its status
//	meetings   hash    "QUEUE OWNER" → "REGION TICKET", where that ticket is to be matched
//	deadlines  sorted  "QUEUE OWNER" by when its meeting expires
func Directory() []string {
	const tag = prefix + "{directory}:"
	return []string{tag + "statuses", tag + "clusters", tag + "published", tag + "meetings", tag + "deadlines"}
}

// PartyForward is a hash about a party that has left for another region. Its move is the PartyMove,
// and its number counts the party's moves.
func PartyForward(code string) string { return Party(code)[0] + ":forward" }
