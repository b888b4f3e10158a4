package matchmaker

import (
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/webhook"
)

// Settings are a matchmaker's settings.
type Settings struct {
	// ReadConfig returns the configuration's text as it is now, or nil for a queue
	// named after each of Games.
	ReadConfig func() ([]byte, error)
	ConfigName string
	Games      []queue.Rules   // the program's own
	Webhook    *webhook.Sender // nil without a secret
	// MayRunAlone has a matchmaker with no region ignore the list of regions, where it would refuse to start.
	MayRunAlone bool
	// Studio is the program's own hooks.
	Studio hooks.Studio
}
