//go:build e2e && unix

package e2e

import (
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// upgradeQueues has long matches for the witnesses to hold throughout, and short
// ones that keep the matchmakers at work on every pod.
const upgradeQueues = `placement: spread
queues:
  - {name: brawl, teams: 8, rated: true, options: {seconds: 180, score: 99}}
  - {name: quick, game: bumper, teams: 2, min_players: 2, options: {seconds: 1}}`

// Today's client holds matches of brawl, and the release's bots play match after match, while
// each service is replaced. On the way, each old service works with each new one.
func TestReleaseRollingUpgradeDropsNobody(t *testing.T) {
	g := chaosBrawl
	g.name = "upgrade"
	g.build = released(t)
	g.config = upgradeQueues
	c, oldPod := startChaos(t, g)
	admin := testenv.FreeAddress(t)
	c.proxied.service(t, "admin", "--listen", admin)
	// Rooms go to the emptier pod. With more bots than witnesses, the pod that holds brawl gets some too.
	bots := start(t, loadtestOf(g.build, c.front.address, 32, "--queue", "quick", "--websocket-share", "25%", "--duration", "10m"))

	replaceGateway := func(i int) {
		c.gateways[i].terminate(t)
		c.gateways[i], _ = c.proxied.service(t, "gateway", "--listen", c.addresses[i])
	}
	replaceMatchmaker := func(i int) {
		c.matchmakers[i].terminate(t)
		c.matchmakers[i], _ = c.proxied.service(t, "matchmaker", "--config", c.config)
	}
	drainAndUndrain := func(p chaosPod) {
		ctl(t, admin, "pods", "drain", p.id)
		c.awaitRooms(p, 0)
		ctl(t, admin, "pods", "undrain", p.id)
	}

	newPod := c.podOf(stock)
	c.survive("a new pod among old services", 0, func() { c.awaitResultsOn(oldPod, newPod) })
	c.survive("mixed gateways and matchmakers", 0, func() {
		replaceMatchmaker(0)
		replaceGateway(0)
		c.front.setCut(false) // everybody reconnects, and so both gateways get players
		c.awaitResultsOn(oldPod, newPod)
	})
	c.survive("a move to the new pod", 0, func() { drainAndUndrain(oldPod) })
	c.survive("only new matchmakers", 0, func() {
		replaceMatchmaker(1)
		c.awaitResultsOn(oldPod, newPod)
	})
	c.survive("a move back to the old pod", 0, func() { drainAndUndrain(newPod) })
	c.survive("the last old pod and gateway stop", 0, func() {
		oldPod.terminate(t)
		replaceGateway(1)
		c.awaitResultsOn(newPod)
	})

	interrupt(t, bots)
	finishLoadtest(t, bots)
	c.finish()
}

// awaitResultsOn waits until each pod has played some more matches to their results.
func (c *chaos) awaitResultsOn(pods ...chaosPod) {
	c.t.Helper()
	const ended, withResult = "tickyard_roomd_ended_rooms_total", `"result"`
	wanted := make([]float64, len(pods))
	for i, p := range pods {
		// These are more than were running, so some of them are yet to be formed.
		wanted[i] = metric(c.t, p.ops, ended, withResult) + metric(c.t, p.ops, "tickyard_roomd_rooms") + 1
	}
	for i, p := range pods {
		awaitMetric(c.t, p.ops, wanted[i], ended, withResult)
	}
}
