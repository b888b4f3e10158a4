package cluster

import "time"

// GatewayLease is how long a [GatewayHealth] holds.
const GatewayLease = 3 * time.Second

// GatewayHealth is what a gateway reports of its ability to bring players to their rooms.
type GatewayHealth struct {
	// Instance names the gateway's process.
	Instance string
	// RedisFailing is set if its last report got no reply. Redis may still have received that one.
	RedisFailing bool
	// Unreached has the ids of the pods whose links are stalled or cannot be opened.
	Unreached []string
}
