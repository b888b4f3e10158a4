package cli

import (
	"strings"
	"testing"
)

func TestBadTURNFlags(t *testing.T) {
	t.Setenv(turnSecretVariable, "short\n")
	for urls, want := range map[string]string{
		"turn:a turn://b":                    `--turn is "turn://b"`,
		"turn:ada:hunter2@a":                 "takes no user or password",
		"turn:a turn:b turn:c turn:d turn:e": "the most is 4",
		"turn:a":                             "TICKYARD_TURN_SECRET, which has 5 bytes",
	} {
		_, err := turnFlag{strings.Fields(urls)}.turnServers()
		wantUsageError(t, err, want)
	}
}
