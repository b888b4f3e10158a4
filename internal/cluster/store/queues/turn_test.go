package queues

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
)

func TestADeadMatchmakersTicketsAreFreeWellWithinFiveSeconds(t *testing.T) {
	if held := turnLease + cluster.ClaimLease; held > 4*time.Second {
		t.Errorf("it can keep them for %v, want at most 4s", held)
	}
}
