package simulation

import (
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/virtual"
)

// stormLasts is how long a seed's faults go on.
const stormLasts = 30 * time.Second

// A storm builds a cluster from its seed, and brings seeded faults down on it.
type storm struct {
	*testCluster
	director *virtual.Process // It has the storm's timers.

	podSettings podSettings // for the next pod
	builds      []string    // that pods have had
	kinds       []func(*storm)
	endings     []func() // of each fault so far
}

// faultKinds are all that a storm can do. Each seed draws only from a few, so that some seeds
// dwell on one kind, and others mix kinds that seldom meet.
var faultKinds = []func(*storm){
	(*storm).crashAPod,
	(*storm).loseAPodsMachine,
	(*storm).freezeAPod,
	(*storm).cutAPodFromRedis,
	(*storm).drainAPod,
	(*storm).deploy,
	(*storm).replaceAGateway,
	(*storm).crashAMatchmaker,
	(*storm).freezeAService,
	(*storm).isolateAService,
	(*storm).partitionTwoServices,
	(*storm).slowAPath,
	(*storm).loseReplies,
	(*storm).restartRedis,
	(*storm).rollRedisBack,
	(*storm).restartNATS,
}

// recordsFaultKinds strike a region whose records store is apart, on top of the others.
var recordsFaultKinds = []func(*storm){
	(*storm).cutTheRegionFromRecords,
	(*storm).loseRecordsReplies,
	(*storm).slowTheRecords,
	(*storm).rollRecordsBack,
}

// runStorm plays one seed through in each of a game's clusters at once, and makes every check.
func runStorm(d *deployment) {
	var storms []*storm
	for _, c := range d.clusters {
		s := &storm{testCluster: c, director: c.NewProcess("director")}
		s.build()
		storms = append(storms, s)
	}
	for _, s := range storms {
		s.plan()
	}
	d.clusters[0].run(stormLasts)
	for _, s := range storms {
		s.clearUp()
	}
	for _, c := range d.clusters {
		c.awaitRecovery()
	}
	d.finish()
}

// finish sends the players home, and makes the checks that need empty clusters.
func (d *deployment) finish() {
	for _, c := range d.clusters {
		c.awaitEmpty()
	}
	for _, c := range d.clusters {
		c.results.checkAll()
	}
}

func (s *storm) build() {
	s.Shuffle = true
	s.config.Spread = s.Chance(0.5)
	s.podSettings = podSettings{build: s.game.Build, maxSeats: 100, drainFor: s.Between(2*time.Second, 15*time.Second)}
	s.builds = []string{s.game.Build}
	if s.Chance(0.4) {
		s.podSettings.maxSeats = 4 + 2*s.Rand.IntN(2) // Seats are scarce.
	}
	for range 2 + s.Rand.IntN(2) {
		s.startPod(s.podSettings)
	}
	for range 1 + s.Rand.IntN(2) {
		s.startGateway()
	}
	s.startMatchmaker()
	if s.Chance(0.3) {
		s.startMatchmaker()
	}
	s.run(time.Second)

	for range 2 + 2*s.Rand.IntN(2) {
		s.invite(duel)
	}
	for range 1 + s.Rand.IntN(4) {
		s.invite(arena)
	}
	for range 2 + s.Rand.IntN(5) {
		s.kinds = append(s.kinds, faultKinds[s.Rand.IntN(len(faultKinds))])
	}
}

func (s *storm) invite(queue string) {
	settings := playerSettings{
		kind: browser, webRTC: s.Chance(0.5), latency: s.Between(5*time.Millisecond, 60*time.Millisecond),
		loadTime: s.Between(0, time.Second), keepsPlaying: true,
	}
	if s.Chance(0.4) {
		settings.kind, settings.loadTime = goClient, 0
	}
	if s.game.HasLifecycle {
		settings.knowsFinishing = s.Chance(0.8)
		settings.watchesFor = s.Between(0, s.Between(0, 15*time.Second))
	}
	s.addPlayer(settings).play(queue)
}

// plan sets a seeded time for each fault, and for each of the players' own doings.
func (s *storm) plan() {
	for range 3 + s.Rand.IntN(8) {
		fault := s.kinds[s.Rand.IntN(len(s.kinds))]
		s.sometime(func() { s.strike(fault) })
	}
	for range s.Rand.IntN(10) {
		s.sometime(s.disturbAPlayer)
	}
	if !s.recordsApart() {
		return
	}
	for range 1 + s.Rand.IntN(4) {
		fault := recordsFaultKinds[s.Rand.IntN(len(recordsFaultKinds))]
		s.sometime(func() { s.strike(fault) })
	}
}

func (s *storm) sometime(act func()) { s.director.AfterFunc(s.Between(time.Second, stormLasts), act) }

// strike causes a fault now, or within a round trip of the next critical moment.
func (s *storm) strike(fault func(*storm)) {
	if s.Chance(0.7) {
		fault(s)
		return
	}
	struck := false
	for _, m := range moments {
		if s.Chance(0.5) {
			s.at(m, func() {
				if !struck {
					struck = true
					s.director.AfterFunc(s.Between(0, 2*time.Millisecond), func() { fault(s) })
				}
			})
		}
	}
}

// clearUp ends every fault, and adds seats enough for every room of every build.
func (s *storm) clearUp() {
	s.director.Kill()
	s.traps = nil
	for _, end := range s.endings {
		end()
	}
	for _, build := range s.builds {
		s.startPod(podSettings{build: build})
	}
	s.Tracef("the faults have stopped")
	s.calmSince = max(s.calmSince, s.Elapsed())
}

// later ends a fault after a seeded time, or when the storm is over. Short faults are likelier.
func (s *storm) later(end func()) {
	ended := false
	once := func() {
		if !ended {
			ended = true
			end()
		}
	}
	s.endings = append(s.endings, once)
	s.director.AfterFunc(s.Between(0, s.Between(time.Second, 25*time.Second)), once)
}

func (s *storm) disturbAPlayer() {
	p := pick(s.testCluster, s.players, func(p *player) bool { return !p.absent() })
	if p == nil {
		return
	}
	switch s.Rand.IntN(6) {
	case 0:
		s.later(p.closePage())
	case 1:
		s.later(p.goOffline())
	case 2, 3:
		p.reload()
	default:
		p.leave()
	}
}

// withAPod acts on a live pod, if there is one. It prefers those that have rooms.
func (s *storm) withAPod(act func(*pod)) {
	p := pick(s.testCluster, s.pods, func(p *pod) bool { return len(p.rooms()) > 0 })
	if p == nil || s.Chance(0.2) {
		p = pick(s.testCluster, s.pods, func(p *pod) bool { return !p.Dead() })
	}
	if p != nil {
		act(p)
	}
}

// anyService returns Redis, or the process of a live pod, gateway or matchmaker.
func (s *storm) anyService() *virtual.Process {
	services := []*virtual.Process{s.redis.Process}
	for _, p := range s.pods {
		services = append(services, p.Process)
	}
	for _, g := range s.gateways {
		services = append(services, g.Process)
	}
	for _, m := range s.matchmakers {
		services = append(services, m.Process)
	}
	return pick(s.testCluster, services, func(p *virtual.Process) bool { return !p.Dead() })
}

// twoServices returns a pair that is likely to talk: a service, and Redis or a pod.
func (s *storm) twoServices() (client, server *virtual.Process) {
	client, server = s.anyService(), s.redis.Process
	if client == server || s.Chance(0.5) {
		s.withAPod(func(p *pod) { server = p.Process })
	}
	return client, server
}

// replace starts another pod in the place of one that is dead, with the same id or a new one.
func (s *storm) replace(dead *pod) {
	settings := s.podSettings
	taken := slices.ContainsFunc(s.pods, func(p *pod) bool { return p.id == dead.id && !p.Dead() })
	if !taken && s.Chance(0.5) {
		settings.id = dead.id
	}
	s.startPod(settings)
}

func (s *storm) crashAPod() {
	s.withAPod(func(p *pod) {
		s.crashPod(p)
		s.later(func() { s.replace(p) })
	})
}

// loseAPodsMachine kills a pod so that nothing resets or refuses its connections.
func (s *storm) loseAPodsMachine() {
	s.withAPod(func(p *pod) {
		s.later(s.isolate(p.Process))
		s.crashPod(p)
		s.later(func() { s.startPod(s.podSettings) })
	})
}

func (s *storm) freezeAPod() { s.withAPod(func(p *pod) { s.later(s.freeze(p.Process)) }) }

func (s *storm) cutAPodFromRedis() {
	s.withAPod(func(p *pod) { s.later(s.partition(p.Process, s.redis.Process)) })
}

func (s *storm) drainAPod() {
	s.withAPod(func(p *pod) {
		if !s.redis.Down() {
			s.orderDrain(p, true)
			s.later(func() { s.director.Go(func() { s.orderDrain(p, false) }) })
		}
	})
}

// deploy replaces the pods one after another, and sometimes with another build.
func (s *storm) deploy() {
	s.podSettings.revision = fmt.Sprint("deployed at ", s.Elapsed())
	if s.Chance(0.25) {
		s.podSettings.build = fmt.Sprint("build", len(s.builds)+1)
		s.builds = append(s.builds, s.podSettings.build)
	}
	var delay time.Duration
	for _, old := range s.pods {
		if old.Dead() || old.exitBy != 0 {
			continue
		}
		s.director.AfterFunc(delay+s.Between(0, 2*time.Second), func() { s.stopPod(old) })
		s.director.AfterFunc(delay+s.Between(0, 2*time.Second), func() { s.startPod(s.podSettings) })
		delay += s.Between(0, 5*time.Second)
	}
}

func (s *storm) replaceAGateway() {
	g := s.pickGateway()
	switch {
	case g == nil:
		return
	case s.Chance(0.5):
		s.crash(g.Process)
	default:
		s.stopGateway(g)
	}
	s.later(s.beginFault(func() { s.startGateway() }, "%v is missing", g))
}

func (s *storm) crashAMatchmaker() {
	if m := pick(s.testCluster, s.matchmakers, func(m *matchmaker) bool { return !m.Dead() }); m != nil {
		s.crash(m.Process)
		s.later(s.beginFault(func() { s.startMatchmaker() }, "%v is missing", m))
	}
}

func (s *storm) freezeAService() { s.later(s.freeze(s.anyService())) }

func (s *storm) isolateAService() { s.later(s.isolate(s.anyService())) }

func (s *storm) partitionTwoServices() {
	client, server := s.twoServices()
	s.later(s.partition(client, server))
}

func (s *storm) slowAPath() {
	from, to := s.twoServices()
	if s.Chance(0.5) {
		from, to = to, from
	}
	s.later(s.slow(from, to, s.Between(50*time.Millisecond, 5*time.Second)))
}

func (s *storm) loseReplies() {
	client, server := s.twoServices()
	s.later(s.lose(server, client, min(1, 0.2+s.Rand.Float64())))
}

func (s *storm) restartRedis() {
	if !s.redis.Down() {
		s.later(s.stopRedis())
	}
}

// rollRedisBack loses the last few seconds of writes, or sometimes all that there have been.
func (s *storm) rollRedisBack() {
	if !s.redis.Down() {
		s.later(s.crashRedis(s.Between(0, s.Between(time.Second, stormLasts))))
	}
}

func (s *storm) restartNATS() { s.later(s.stopNATS()) }

func (s *storm) cutTheRegionFromRecords() { s.later(s.cutFromRecords()) }

func (s *storm) loseRecordsReplies() {
	if m := pick(s.testCluster, s.matchmakers, func(m *matchmaker) bool { return !m.Dead() }); m != nil {
		s.later(s.lose(s.records.redis.Process, m.Process, 0.1+s.Rand.Float64()/2))
	}
}

// slowTheRecords has some of a matchmaker's writes land after it has given up on them.
func (s *storm) slowTheRecords() {
	if m := pick(s.testCluster, s.matchmakers, func(m *matchmaker) bool { return !m.Dead() }); m != nil {
		s.later(s.slow(m.Process, s.records.redis.Process, s.Between(time.Second, 4*time.Second)))
	}
}

// rollRecordsBack leaves a records store that is some region's own Redis to that region's storm.
func (s *storm) rollRecordsBack() {
	isARegions := slices.ContainsFunc(s.clusters, func(c *testCluster) bool { return !c.recordsApart() })
	if !isARegions && !s.records.redis.Down() {
		s.later(s.crashRecords(s.Between(0, s.Between(time.Second, stormLasts))))
	}
}
