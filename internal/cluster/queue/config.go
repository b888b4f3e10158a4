package queue

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const (
	maxQueues = 256

	// How long results stay readable.
	defaultKeep = 24 * time.Hour
	minKeep     = time.Minute
	maxKeep     = 720 * time.Hour
)

var (
	topKeys     = []string{"queues", "placement", "results", "regions"}
	resultsKeys = []string{"keep", "webhook"}
	placements  = []string{"packed", "spread"}
)

// DefaultConfig returns the configuration of a program that has none: the
// [Default] queue of each game's first build.
func DefaultConfig(games []Rules) Config {
	c := Config{KeepResults: defaultKeep}
	for _, name := range gameNames(games) {
		c.Queues = append(c.Queues, Default(buildsOf(games, name)[0]))
	}
	return c
}

// Parse reads a YAML configuration. An error is one line that gives the line at
// fault, the cause and the likely fix.
//
// games may list several builds of a game. A queue takes its defaults from the
// first that it fits. If it fits none, the error is about the first.
func Parse(text []byte, games []Rules) (Config, error) {
	root, err := parseYAML(text)
	if err != nil {
		return Config{}, err
	}
	if root.Kind == yaml.SequenceNode {
		return Config{}, errorAt(root.Line, `the file starts with a list; put "queues:" above it`)
	}
	settings, err := settingsOf(root, "the configuration")
	if err != nil {
		return Config{}, err
	}
	settings = slices.DeleteFunc(settings, func(s setting) bool { return strings.HasPrefix(s.key, "x-") })
	top := newSection(root.Line, settings, topKeys)

	var c Config
	placement := strings.ToLower(top.text("placement", "packed"))
	if !slices.Contains(placements, placement) {
		top.reject("placement", "%s", suggest(placement, placements))
	}
	c.Spread = placement == "spread"
	resultsErr := c.readResults(top.settings["results"].value)
	c.Queues, err = readQueues(&top, games)
	if err := cmp.Or(top.err, resultsErr, err); err != nil {
		return Config{}, err
	}
	c.Regions, err = readRegions(&top)
	if err != nil {
		return Config{}, err
	}
	if len(c.Regions) == 0 {
		return c.WithoutRegions(), nil
	}
	return c, nil
}

func (c *Config) readResults(n *yaml.Node) error {
	var s section
	if n != nil {
		s = readSection(n, "results", resultsKeys)
	}
	c.KeepResults = s.duration("keep", defaultKeep, "h")
	if c.KeepResults < minKeep || c.KeepResults > maxKeep {
		s.reject("keep", "it must be from %s to %s", Spell(minKeep), Spell(maxKeep))
	}
	c.Webhook = s.text("webhook", "")
	if c.Webhook != "" && !isWebURL(c.Webhook) {
		// Errors are logged, and the value may hold a secret.
		s.fail("webhook", "webhook is not an http or https URL; write it as https://HOST/PATH")
	}
	return s.err
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && !strings.ContainsAny(text, " \ufffd")
}

func readQueues(top *section, games []Rules) ([]Queue, error) {
	switch list := top.settings["queues"].value; {
	case list != nil && list.Kind != yaml.SequenceNode:
		top.reject("queues", `make it a list, in which each queue starts with "- name: NAME"`)
	case list == nil || len(list.Content) == 0:
		top.fail("queues", `there are no queues; list one under "queues:", as "- name: NAME"`)
	case len(list.Content) > maxQueues:
		top.fail("queues", "there are %d queues; list at most %d", len(list.Content), maxQueues)
	}
	if top.err != nil {
		return nil, top.err
	}
	var queues []Queue
	lines := map[string]int{}
	for _, n := range top.settings["queues"].value.Content {
		q, err := readQueue(n, games)
		if err != nil {
			return nil, err
		}
		if line := lines[q.Name]; line != 0 {
			return nil, errorAt(n.Line, "the queue on line %d is also named %s; rename one of them", line, q.Name)
		}
		queues, lines[q.Name] = append(queues, q), n.Line
	}
	return queues, nil
}

func gameNames(games []Rules) []string {
	var names []string
	for _, r := range games {
		if !slices.Contains(names, r.Game) {
			names = append(names, r.Game)
		}
	}
	return names
}

func buildsOf(games []Rules, name string) []Rules {
	return slices.DeleteFunc(slices.Clone(games), func(r Rules) bool { return r.Game != name })
}
