package queue

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Region is one entry of the configuration's list of regions.
type Region struct {
	Name string `json:"name"`
	URL  string `json:"url"` // where players reach its gateways, with no slash at the end
}

// Region returns the region of a name, and whether the list has one.
func (c Config) Region(name string) (Region, bool) {
	if i := slices.IndexFunc(c.Regions, func(r Region) bool { return r.Name == name }); i >= 0 {
		return c.Regions[i], true
	}
	return Region{}, false
}

// RegionNames returns the regions' names, in the order of the list.
func (c Config) RegionNames() (names []string) {
	for _, r := range c.Regions {
		names = append(names, r.Name)
	}
	return names
}

// WithoutRegions returns the configuration as a single cluster uses it.
func (c Config) WithoutRegions() Config {
	c.Regions = nil
	c.Queues = slices.Clone(c.Queues)
	for i := range c.Queues {
		c.Queues[i].Reach = Reach{}
	}
	return c
}

// A Reach says when a queue's tickets may be moved to another region to be matched, and how far.
type Reach struct {
	MoveAfter time.Duration `json:"move_after_ns"`
	// The round trip that a ticket accepts starts at Cap, and grows by Widen for each second that
	// it has waited, up to Limit.
	Cap   time.Duration `json:"cap_ns"`
	Widen time.Duration `json:"widen_ns"`
	Limit time.Duration `json:"limit_ns"`
}

var defaultReach = Reach{
	MoveAfter: 5 * time.Second,
	Cap:       100 * time.Millisecond,
	Widen:     10 * time.Millisecond,
	Limit:     300 * time.Millisecond,
}

// maxLatency is far above any round trip on Earth. It catches a value that was meant as milliseconds.
const maxLatency = 2 * time.Second

// CapAfter returns the longest round trip that a ticket accepts once it has waited.
func (r Reach) CapAfter(waited time.Duration) time.Duration {
	return min(r.Limit, r.Cap+time.Duration(float64(r.Widen)*waited.Seconds()))
}

var regionKeys = []string{"name", "url"}

// readReach reads a queue's keys about regions. They are checked even if no regions are listed.
func (e *entry) readReach() {
	r := &e.Reach
	r.MoveAfter = e.duration("move_after", defaultReach.MoveAfter, "s")
	r.Widen = e.latency("latency_widen", defaultReach.Widen)
	r.Limit = e.latency("latency_limit", defaultReach.Limit)
	r.Cap = e.latency("latency_cap", min(defaultReach.Cap, r.Limit))
	if !e.has("latency_limit") {
		r.Limit = max(r.Limit, r.Cap)
	}
	if r.Cap > r.Limit {
		e.reject("latency_cap", "the cap widens up to latency_limit, which is %s; lower the cap or raise the limit", Spell(r.Limit))
	}
}

func (e *entry) latency(key string, otherwise time.Duration) time.Duration {
	d := e.duration(key, otherwise, "ms")
	if d > maxLatency {
		e.reject(key, "the most is %s; write milliseconds as in 150ms", Spell(maxLatency))
	}
	return d
}

func readRegions(top *section) ([]Region, error) {
	list := top.settings["regions"].value
	switch {
	case list == nil:
		return nil, nil
	case list.Kind != yaml.SequenceNode:
		top.reject("regions", `make it a list, in which each region starts with "- name: NAME"`)
	case len(list.Content) > control.MaxRegions:
		top.fail("regions", "there are %d regions; list at most %d", len(list.Content), control.MaxRegions)
	}
	if top.err != nil {
		return nil, top.err
	}
	var regions []Region
	for _, n := range list.Content {
		region, err := readRegion(n)
		if err != nil {
			return nil, err
		}
		for i, earlier := range regions {
			if clash := region.clashWith(earlier); clash != "" {
				return nil, errorAt(n.Line, "the region on line %d %s", list.Content[i].Line, clash)
			}
		}
		regions = append(regions, region)
	}
	return regions, nil
}

// clashWith says why two regions cannot be in one list, or returns "".
func (r Region) clashWith(earlier Region) string {
	switch {
	case r.Name == earlier.Name:
		return "is also named " + r.Name + "; rename one of them"
	case strings.ReplaceAll(r.Name, "-", "") == strings.ReplaceAll(earlier.Name, "-", ""):
		return "is named " + earlier.Name + ", and a party's code could not tell that from " + r.Name + "; rename one of them"
	case r.URL == earlier.URL:
		return "also has the url " + r.URL + "; each region needs an address of its own"
	}
	return ""
}

func readRegion(n *yaml.Node) (Region, error) {
	s := readSection(n, "a region", regionKeys)
	name := s.text("name", "")
	if !s.has("name") {
		s.fail("name", `this region has no name; add "name: NAME", or remove the dash if these keys belong to the region above`)
	} else if !control.ValidRegionName(name) {
		s.reject("name", "use %s", control.RegionNameRule)
	}
	s.prefix = "region " + name + ": "

	origin, ok := originOf(s.text("url", ""))
	if !s.has("url") {
		s.fail("url", `there is no url; add the address at which players reach it, as "url: https://%s.example.com"`, name)
	} else if !ok {
		s.reject("url", "write it as https://HOST or http://HOST:PORT, with no path")
	}
	return Region{Name: name, URL: origin}, s.err
}

// originOf returns a URL as a browser spells its origin, if the URL is no more than that. The
// result goes into a content security policy, so a host may have only a host's characters.
func originOf(text string) (origin string, ok bool) {
	u, err := url.Parse(strings.ToLower(text))
	if err != nil || !isWebURL(u.String()) {
		return "", false
	}
	origin = u.Scheme + "://" + u.Host
	ok = strings.TrimRight(u.String(), "/") == origin && strings.Trim(u.Host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:[]") == ""
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return strings.TrimSuffix(origin, defaultPort), ok
}
