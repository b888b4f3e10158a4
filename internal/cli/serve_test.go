package cli

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
	"github.com/tickyard/tickyard/matchmaker"
)

// resolveServe only reads flags. It starts nothing.
func resolveServe(t *testing.T, flags string) (*serveCommand, error) {
	t.Helper()
	var c serveCommand
	if _, err := (Program{}).parse("serve", "", &c, strings.Fields("--data d "+flags)); err != nil {
		t.Fatal(err)
	}
	return &c, c.resolveFlags()
}

func TestServesAddressesFollowFromTheDomain(t *testing.T) {
	for flags, want := range map[string][2]string{
		"":                                        {"127.0.0.1:8080", ""},
		"--domain Play.Example.com.":              {":443", ":80"},
		"--domain a.test --listen [::1]:8443":     {"[::1]:8443", "[::1]:80"},
		"--domain a.test --http-listen off":       {":443", ""},
		"--listen :80 --trusted-proxy 10.0.0.0/8": {":80", ""},
	} {
		c, err := resolveServe(t, flags)
		if got := [2]string{c.Listen, c.HTTPListen}; err != nil || got != want {
			t.Errorf("%q gave %q and %v, want %q", flags, got, err, want)
		}
	}
}

func TestServeNamesTheFlagThatIsWrong(t *testing.T) {
	for flags, want := range map[string]string{
		"--domain https://a.test":           "--domain",
		"--domain 192.0.2.1":                "--domain",
		"--listen 0.0.0.0:8080":             "without TLS",
		"--listen nowhere":                  "--listen",
		"--http-listen :80":                 "needs --domain",
		"--acme-directory http://127.0.0.1": "--acme-directory",
		"--loops 4 --udp-ports 7000-7006":   "needs 8 ports",
		"--max-players=-1":                  "--max-players",
		"--backup-every 1ms":                "--backup-every",
		"--region EU":                       "--region",
		"--backup-keep 0":                   "--backup-keep",
	} {
		_, err := resolveServe(t, flags)
		if !errors.As(err, &usageError{}) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want a usage error with %q", flags, err, want)
		}
	}
}

func TestServesSeatsGrowWithItsLoops(t *testing.T) {
	for flags, want := range map[string]int{"--loops 1": 500, "--loops 8": 4000, "--loops 8 --max-players 100": 100} {
		if c, err := resolveServe(t, flags); err != nil || c.MaxPlayers != want {
			t.Errorf("%q gave %d seats and %v, want %d", flags, c.MaxPlayers, err, want)
		}
	}
}

func TestServeWarnsOfARegionThatSharesItsRecordsWithNoOther(t *testing.T) {
	const regions = `regions: [{name: eu, url: "https://eu.test"}, {name: us, url: "https://us.test"}]`
	for _, c := range []struct {
		list, flags string
		warns       bool
	}{
		{regions, "--region eu", true},
		{regions, "--region eu --records-redis redis://records.test", false},
		{regions, "--region eu --redis redis://records.test", false},
		{"", "--region eu", false},
	} {
		flags, err := resolveServe(t, c.flags)
		if err != nil {
			t.Fatal(err)
		}
		w := &serveWorker{flags: flags, matchmaker: matchmaker.Settings{
			Games:      []queue.Rules{queue.RulesOf(fixtures.Game)},
			ReadConfig: func() ([]byte, error) { return []byte("queues: [{name: " + fixtures.Game.Name + "}]\n" + c.list), nil },
		}}
		var log strings.Builder
		if err := w.configureRegion(slog.New(slog.NewTextHandler(&log, nil))); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(log.String(), "the same --records-redis") != c.warns {
			t.Errorf("with %q and %q it logged %q, want a warning: %t", c.flags, c.list, log.String(), c.warns)
		}
	}
}
