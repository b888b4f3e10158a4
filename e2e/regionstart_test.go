//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestEachMistakeInSettingUpARegionStopsItWithAClearError(t *testing.T) {
	const list = "queues: [{name: bumper}]\nregions: [{name: eu, url: 'http://127.0.0.1:1'}, {name: us, url: 'http://127.0.0.1:2'}"
	config, twice := writeConfig(t, list+"]"), writeConfig(t, list+", {name: eu, url: 'http://127.0.0.1:3'}]")
	running := startBacking(t) // Its Redis is the records store too, as a released cluster's would be.
	_, ops := running.service(t, "matchmaker", "--config", config, "--region", "eu")
	testenv.Await(t, "eu to report", func() bool {
		text, _ := get("http://" + ops + "/metrics")
		return strings.Contains(text, `tickyard_matchmaker_region_up{peer="us",region="eu"} 0`)
	})

	empty := testenv.RealRedis(t)
	otherSecret := strings.Repeat("x", len(secret))
	cases := []struct{ line, redis, secret, want string }{
		{"matchmaker --region us --config " + config, empty, otherSecret, "the region eu has another TICKYARD_SECRET"},
		{"gateway --region us --listen 127.0.0.1:0", empty, otherSecret, "the region eu has another TICKYARD_SECRET"},
		{"matchmaker --region eu --config " + config, empty, secret, "another cluster is already running as the region eu"},
		{"matchmaker --region us --config " + twice, empty, secret, "line 2: the region on line 2 is also named eu"},
		{"matchmaker --region mars --config " + config, empty, secret, "--region is mars, which is missing from its list of regions (eu, us)"},
		{"matchmaker --config " + config, empty, secret, "say with --region which of them this cluster is"},
		{"gateway --region mars --listen 127.0.0.1:0", running.redis, secret, "--region is mars, which is missing from its list"},
		{"admin --region us --listen 127.0.0.1:0", running.redis, secret, "the matchmakers on this --redis are of the region eu"},
		{"roomd --region EU --listen 127.0.0.1:0 --udp-listen 127.0.0.1:0", running.redis, secret, `--region: "EU" is not a region's name`},
	}
	var started []*process
	for _, c := range cases {
		cmd := tickyard(append(strings.Fields(c.line), "--redis", c.redis, "--nats", running.nats, "--records-redis", running.redis)...)
		cmd.Env = append(cmd.Env, "TICKYARD_SECRET="+c.secret)
		started = append(started, start(t, cmd))
	}
	for i, p := range started {
		p.expectFailure(t, 2, cases[i].want)
	}
}
