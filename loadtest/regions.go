package loadtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
)

// avoidLostFor is how long new guests keep away from a region after a bot has lost it.
const avoidLostFor = time.Minute

// An atlas is what a crowd knows of the game's regions. Its bots are all on one machine, so one
// measurement serves them all. It is safe for concurrent use.
type atlas struct {
	measured []gatewayclient.Region

	mu     sync.Mutex
	lostAt map[string]time.Time
}

func newAtlas(m *gatewayclient.Measurement) *atlas {
	return &atlas{measured: m.Regions, lostAt: map[string]time.Time{}}
}

func (a *atlas) markLost(region string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lostAt[region] = time.Now()
}

// measurement returns what a new guest should take for its own.
func (a *atlas) measurement() *gatewayclient.Measurement {
	a.mu.Lock()
	defer a.mu.Unlock()
	regions := slices.Clone(a.measured)
	for i, r := range regions {
		if time.Since(a.lostAt[r.Name]) < avoidLostFor {
			regions[i] = gatewayclient.Region{Name: r.Name, URL: r.URL}
		}
	}
	return &gatewayclient.Measurement{Regions: regions}
}

// regionCounts say where bots played. They are zero for a cluster with no regions.
type regionCounts struct {
	// Regions counts the bots that played in each. A bot that played in two is counted in both.
	Regions   map[string]int `json:"regions"`
	Redirects int            `json:"redirects"`
	Failovers int            `json:"failovers"`
	// LongestFailoverMS runs from a bot's last snapshot in a lost region to its first in another.
	LongestFailoverMS int `json:"longest_failover_ms"`
}

func (c *regionCounts) addBots(region string, n int) {
	if c.Regions == nil {
		c.Regions = map[string]int{}
	}
	c.Regions[region] += n
}

// addArrival counts a bot's arrival in a region, unless it went there of its own accord.
func (c *regionCounts) addArrival(reason gatewayclient.Reason) {
	switch reason {
	case gatewayclient.Nearest, gatewayclient.Chosen, gatewayclient.Returned:
	case gatewayclient.Lost:
		c.Failovers++
	default:
		c.Redirects++
	}
}

func (c *regionCounts) merge(other regionCounts) {
	for region, n := range other.Regions {
		c.addBots(region, n)
	}
	c.Redirects += other.Redirects
	c.Failovers += other.Failovers
	c.LongestFailoverMS = max(c.LongestFailoverMS, other.LongestFailoverMS)
}

func (c *regionCounts) summary() string {
	var played []string
	for _, region := range slices.Sorted(maps.Keys(c.Regions)) {
		played = append(played, fmt.Sprintf("%d played in %s", c.Regions[region], region))
	}
	text := fmt.Sprintf("%s; %d redirects, %d failovers", strings.Join(played, ", "), c.Redirects, c.Failovers)
	if c.LongestFailoverMS > 0 {
		text += fmt.Sprintf(", the longest with %d ms out of play", c.LongestFailoverMS)
	}
	return text
}
