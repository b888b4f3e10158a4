package adminapi

// The states of a [Region].
const (
	RegionOpen      = "open"
	RegionClosed    = "closed"
	RegionFull      = "full"
	RegionSilent    = "not_answering"
	RegionNeverSeen = "never_seen"
	RegionUnlisted  = "unlisted"
	RegionUnknown   = "unknown"
)

// Regions are all of a game's regions.
type Regions struct {
	Items   []Region `json:"items" nullable:"false" doc:"In the order of the configuration. A cluster with no regions has none."`
	Warning string   `json:"warning,omitzero" doc:"Why the other regions' states are unknown."`
}

// A Region is one of a game's clusters.
type Region struct {
	Name    string      `json:"name"`
	URL     string      `json:"url,omitzero" doc:"Where players reach it. An unlisted region has none."`
	State   string      `json:"state" enum:"open,closed,full,not_answering,never_seen,unlisted,unknown" doc:"An unlisted region runs, but is missing from this region's list. One that has been silent for a day counts as never seen."`
	Own     bool        `json:"own,omitzero" doc:"It is the region of the admin that answers."`
	SilentS int         `json:"silent_s,omitzero" doc:"How long it has not answered."`
	Load    *RegionLoad `json:"load,omitzero" doc:"Known only while it answers."`
}

// A RegionLoad sums up a region's live pods and its queues.
type RegionLoad struct {
	Pods      int `json:"pods"`
	Seats     int `json:"seats" doc:"Of the pods that take rooms."`
	UsedSeats int `json:"used_seats"`
	Rooms     int `json:"rooms"`
	Players   int `json:"players" doc:"People in matches."`
	Waiting   int `json:"waiting" doc:"People in queues."`
}

// A RegionChange answers the closing or opening of a region.
type RegionChange struct {
	Region
	Warning string `json:"warning,omitzero" doc:"Set if the region's players may have nowhere to go."`
}
