package lobby

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
)

const (
	// gatherTimeout is how long a party that has moved here waits for its members. It is shorter
	// than a heartbeat, since nothing may be sent before a welcome.
	gatherTimeout = 4 * time.Second
	gatherPoll    = 50 * time.Millisecond
)

// arrive reads the transfer in the player's hello, and gives them their place in a party that has
// moved here. It then waits for the other members, so that each one's welcome has the whole party.
// A transfer that is not valid counts as none: the player only starts afresh.
func (v traveller) arrive(ctx context.Context) (transfer cluster.Transfer) {
	if v.Transfer == "" {
		return cluster.Transfer{}
	}
	player, payload, err := v.Keys.CheckTransfer(v.Transfer)
	if err != nil || player != v.Member.ID || json.Unmarshal(payload, &transfer) != nil {
		v.Report.Drop("bad_transfer")
		return cluster.Transfer{}
	}
	place := transfer.Party
	if place == nil || place.Region != v.Region {
		return transfer
	}
	ctx, cancel := v.Scheduler.WithTimeout(ctx, gatherTimeout)
	defer cancel()
	if err := v.Store.Parties.Arrive(ctx, *place); err != nil {
		if !errors.Is(err, cluster.ErrNoParty) {
			v.Report.Failure("move a party here", err)
		}
		return transfer
	}
	for {
		size, err := v.Store.Parties.Size(ctx, place.Code)
		if err != nil || size >= place.Expect || !v.Scheduler.Sleep(ctx, gatherPoll) {
			return transfer
		}
	}
}
