package control

import "strings"

const (
	// MaxRegions is the most regions that one game may have.
	MaxRegions = 32
	// MaxRegionName is the most characters in a region's name.
	MaxRegionName = 20
	// RegionNameRule says what [ValidRegionName] accepts.
	RegionNameRule = "a lower-case letter and then up to 19 lower-case letters, digits and hyphens, as in eu or us-east-1"
)

// ValidRegionName reports whether a region may be called name.
func ValidRegionName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return name != "" && len(name) <= MaxRegionName &&
		strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789-") == ""
}

// A Region is one of a game's clusters, as players see it.
type Region struct {
	Name string `json:"name"`
	URL  string `json:"url"` // of its gateways, with no slash at the end
	// Open says that it takes new matches, as far as the gateway that answers knows.
	Open bool `json:"open"`
}

// A RegionList answers GET /v1/regions. A cluster with no regions has no items.
type RegionList struct {
	Items  []Region `json:"items"`
	Region string   `json:"region,omitzero"` // the one that answers
}

// A LatencyProbe answers GET /v1/latency, which clients time.
type LatencyProbe struct {
	Region string `json:"region,omitzero"`
	Open   bool   `json:"open"`
}

// Latencies are a player's round trips in milliseconds, by region. A region that did not answer
// them is left out.
type Latencies map[string]int

// A RedirectReason says why a gateway sends a player to another region.
type RedirectReason string

// The reasons for a redirect.
const (
	ToBestRegion   RedirectReason = "best"    // It is the one that they chose, or the nearest to them or their party.
	ToOtherPlayers RedirectReason = "players" // They can be matched there.
	FromClosed     RedirectReason = "closed"  // An operator has closed this region.
	FromFull       RedirectReason = "full"    // This region has no seats for their match.
	FromDown       RedirectReason = "down"    // This region has lost its Redis or its matchmakers.
)

// RoomInRegion returns the id of a room in a region, so that the id alone leads to the room. The
// id has no hyphen, because one starts the suffix of a result's id.
func RoomInRegion(region, random string) string {
	if region == "" {
		return random
	}
	return strings.ReplaceAll(region, "-", "_") + "_" + random
}

// RegionOfRoom returns the region that a room's id names, or "" if it names none.
func RegionOfRoom(room string) string {
	end := max(strings.LastIndex(room, "_"), 0)
	return strings.ReplaceAll(room[:end], "_", "-")
}
