package services

import (
	"fmt"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/pkg/client"
)

func TestIdlePlayersAreToldOfABackendsMatchWithOrWithoutNATS(t *testing.T) {
	for name, withNATS := range map[string]bool{"with NATS": true, "without NATS": false} {
		t.Run(name, func(t *testing.T) {
			c, gateway, _ := startCluster(t)
			backend := c.admin()
			players := []*socket{c.socket(gateway, ""), c.socket(c.gateway(""), "")}
			c.solo(gateway, client.Options{}) // By now the cluster has its queues and its pod.
			if !withNATS {
				c.stopNATS()
			}

			order := fmt.Sprintf(`{"queue": "pair", "players": [{"id": %q}, {"id": %q}]}`, players[0].id, players[1].id)
			room := decoded[adminapi.Room](backend.expect(201, "POST", "/v1/matches", order))
			for _, s := range players {
				a := s.expect(control.Assigned).Assignment
				if a.Room != room.ID || !a.Arranged {
					t.Fatalf("assigned %+v, want an arranged seat in %s", a, room.ID)
				}
				if answer := s.insist(a); answer.Type != control.Joined {
					t.Errorf("the join got %s, want joined", answer.Encode())
				}
			}
		})
	}
}
