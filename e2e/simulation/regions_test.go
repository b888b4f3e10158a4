package simulation

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/testenv/virtual/memredis"
)

var (
	homeRegion = regionPlan{name: "eu"}
	nearRegion = regionPlan{"us", 80 * time.Millisecond}
	farRegion  = regionPlan{"asia", 250 * time.Millisecond}
)

// newRegionScripts returns regions that each have a gateway, a matchmaker and a pod.
func newRegionScripts(t *testing.T, duelLength time.Duration, plans ...regionPlan) []*script {
	var trace strings.Builder
	regions := startScripts(t, newRegions(newWorld(t, 1, &trace), smallGame, duelLength, plans...), &trace)
	for _, s := range regions {
		s.addPod(podSettings{})
	}
	return regions
}

func (s *script) ratedMatchesOf(p *player) int {
	return must(s.store.Records.Ratings.Contenders(s.t.Context(), duel, p.id))[0].Matches
}

// resultsToldTo counts the results that a player has heard.
func resultsToldTo(p *player) (count int) {
	for _, st := range p.stays {
		if st.last.Result != nil {
			count++
		}
	}
	return count
}

func TestEveryRegionPlaysOnWhileTheRecordsStoreIsCutOffForAMinute(t *testing.T) {
	regions := newRegionScripts(t, 8*time.Second, regionPlan{"eu", 2 * time.Millisecond}, nearRegion, farRegion)
	eu := regions[0]
	for _, s := range regions {
		s.enqueue(duel, 2, playerSettings{keepsPlaying: true})
	}
	eu.await("a match of each region to be rated", 15*time.Second, func() bool { return eu.ratedMatchesOf(eu.players[0]) == 3 })

	var heals []func()
	for _, s := range regions {
		heals = append(heals, s.cutFromRecords())
	}
	eu.run(30 * time.Second)
	for _, s := range regions { // Nothing needs to have been running before the outage.
		s.crash(s.matchmaker.Process)
		s.stopGateway(s.gateway)
		s.startMatchmaker()
		s.startGateway()
	}
	eu.run(10 * time.Second)
	for _, s := range regions {
		s.awaitSnapshots(time.Second, s.enqueue(duel, 2, playerSettings{})...)
	}
	eu.run(20 * time.Second)
	expect.Equal(t, "the matches that were rated by the outage's end", eu.ratedMatchesOf(eu.players[0]), 3)
	for _, s := range regions {
		expect.AtLeast(t, "the results that a player heard in "+s.region, resultsToldTo(s.players[0]), 7)
	}

	for _, heal := range heals {
		heal()
	}
	eu.finish()
	played := 0
	for _, s := range regions {
		played += len(s.players[0].stays)
	}
	expect.Equal(t, "player1's rated matches", eu.ratedMatchesOf(eu.players[0]), played)
	expect.Equal(t, "the results in player1's profile", len(eu.studio.ledgerOf(eu.players[0]).Results), played)
}

func TestAPlayerWithSeatsInTwoRegionsIsRatedForBothInTurn(t *testing.T) {
	regions := newRegionScripts(t, 5*time.Second, regionPlan{"us", farRegion.roundTrip}, farRegion)
	us, asia := regions[0], regions[1]
	inUS, inAsia := us.enqueue(duel, 2, playerSettings{})[0], asia.enqueue(duel, 2, playerSettings{})[0]
	us.awaitSnapshots(2*time.Second, inUS, inAsia)
	expect.Equal(t, "the player in asia", inAsia.id, inUS.id)

	// Both regions get the store back at once, so each reads the ratings before the other writes them.
	healUS, healAsia := us.cutFromRecords(), asia.cutFromRecords()
	us.awaitLastWord(6*time.Second, inUS)
	asia.awaitLastWord(time.Second, inAsia)
	healUS()
	healAsia()
	us.finish()

	first, second := standingOf(inUS, us.onlyResultOf(inUS)).Rating, standingOf(inAsia, asia.onlyResultOf(inAsia)).Rating
	if first.After != second.Before && second.After != first.Before {
		t.Errorf("the rating changes are %+v and %+v, want one to start where the other ends", *first, *second)
	}
	expect.Equal(t, "their rated matches", us.ratedMatchesOf(inUS), 2)
	expect.Equal(t, "the results in their profile", len(us.studio.ledgerOf(inUS).Results), 2)
}

func TestATicketTakesOneRoundTripToTheRecordsStoreAndNoneWhileItIsAway(t *testing.T) {
	regions := newRegionScripts(t, endless, homeRegion, farRegion)
	eu, asia := regions[0], regions[1]
	timeToPlay := func(s *script) time.Duration {
		began, players := s.Elapsed(), s.enqueue(duel, 2, playerSettings{})
		s.RunUntil(5*time.Second, func() bool { return players[0].snapshotAt > 0 && players[1].snapshotAt > 0 })
		return s.Elapsed() - began
	}
	const tick = 100 * time.Millisecond
	nearby := timeToPlay(eu)
	expect.Between(t, "the time from dialling to playing", timeToPlay(asia), nearby+farRegion.roundTrip-tick, nearby+farRegion.roundTrip+tick)
	heal := asia.cutFromRecords()
	asia.run(3 * time.Second)
	expect.AtMost(t, "that time during an outage", timeToPlay(asia), nearby+tick)
	heal()
	eu.finish()
}

// ban does what a region's admin does.
func (s *script) ban(id string) {
	ban := cluster.Ban{Player: id, By: "test", At: s.Now()}
	must(s.store.Records.Bans.Set(s.t.Context(), ban, true))
	must(0, s.store.Notices.Post(s.t.Context(), cluster.Notice{Ban: &ban, Player: id}))
}

func (s *script) isBanned(id string) bool { return must(s.store.BanInForce(s.t.Context(), id)) != nil }

// hasSeated reports whether any of the region's pods has a player in a room.
func (s *script) hasSeated(id string) bool {
	for _, p := range s.pods {
		for _, room := range p.rooms() {
			if slices.Contains(room.Players, id) {
				return true
			}
		}
	}
	return false
}

// seatWithoutGateway seats a player who then needs only their pod, and whom only it can remove.
func (s *script) seatWithoutGateway() *player {
	p := s.seatPlayers(arena, 1, playerSettings{webRTC: true})[0]
	s.crash(s.gateway.Process)
	return p
}

func TestABanReachesEveryRegionsPodsWithinThreeSeconds(t *testing.T) {
	for i, origin := range []regionPlan{homeRegion, nearRegion, farRegion} {
		t.Run("from "+origin.name, func(t *testing.T) {
			regions := newRegionScripts(t, endless, homeRegion, nearRegion, farRegion)
			for _, s := range regions {
				s.seatWithoutGateway()
				expect.Equal(t, "whether player1 has a seat in "+s.region, s.hasSeated("player1"), true)
			}
			regions[i].ban("player1")
			regions[i].run(3 * time.Second)
			for _, s := range regions {
				expect.Equal(t, "whether player1 still has it in "+s.region, s.hasSeated("player1"), false)
			}
		})
	}
}

func TestABanFromWhileARegionWasCutOffHoldsThereOnceItIsBack(t *testing.T) {
	regions := newRegionScripts(t, endless, homeRegion, farRegion)
	eu, asia := regions[0], regions[1]
	p := asia.seatWithoutGateway()
	heal := asia.cutFromRecords()
	eu.ban(p.id)
	eu.run(10 * time.Second)
	eu.directory.redis.Del(t.Context(), "tickyard:notices") // It expires in a long outage.
	expect.Equal(t, "whether the player has a seat during the outage", asia.hasSeated(p.id), true)
	heal()
	asia.await("the player to lose their seat", 3*time.Second, func() bool { return !asia.hasSeated(p.id) })

	asia.cutFromRecords()
	asia.run(10 * time.Second)
	copied := asia.directory.redis.HExists(t.Context(), "tickyard:replica:{tickyard:notices}:bans", p.id).Val()
	expect.Equal(t, "whether the region has the ban in the next outage", copied && asia.isBanned(p.id), true)
}

// playOneDuel returns a player whose duel has been rated, and has changed their profile.
func (s *script) playOneDuel() *player {
	s.t.Helper()
	p := s.enqueue(duel, 2, playerSettings{})[0]
	s.await("the result to be counted", 20*time.Second, func() bool { return len(s.studio.ledgerOf(p).Results) == 1 })
	s.run(2 * time.Second)
	return p
}

func TestARecordsStoreThatLosesWritesGetsTheResultsAndReportsAgain(t *testing.T) {
	asia := newRegionScripts(t, 5*time.Second, farRegion)[0]
	began := asia.Elapsed()
	p := asia.playOneDuel()
	milestones := len(asia.studio.ledgerOf(p).Milestones[p.stay().room])
	expect.Above(t, "the reports in the profile", milestones, 0)

	asia.crashRecords(asia.Elapsed() - began)()
	expect.Equal(t, "the rated matches after the loss", asia.ratedMatchesOf(p), 0)
	asia.run(10 * time.Second)
	asia.finish()
	expect.Equal(t, "the rated matches", asia.ratedMatchesOf(p), 1)
	expect.Equal(t, "the reports in the profile", len(asia.studio.ledgerOf(p).Milestones[p.stay().room]), milestones)
}

func TestAProfileChangeThatIsLostDuringAnotherPlayersCallIsMadeAgain(t *testing.T) {
	asia := newRegionScripts(t, 5*time.Second, farRegion)[0]
	calls := 0
	asia.studio.mischief = func(ctx context.Context, p *virtual.Process, hook string) error {
		if hook != "result" {
			return nil
		}
		calls++
		if calls == 2 {
			const hookTakes = 3 * time.Second
			p.Sleep(ctx, hookTakes)
			asia.crashRecords(hookTakes)()
		}
		return nil
	}
	players := asia.enqueue(duel, 2, playerSettings{})
	asia.awaitLastWord(10*time.Second, players[0])
	asia.finish()
	expect.Equal(t, "the calls of the Result hook", calls, 3)
}

// withoutMatchmaker lets a long time pass cheaply, and then starts another matchmaker.
func (s *script) withoutMatchmaker(d time.Duration) {
	s.crash(s.matchmaker.Process)
	s.crash(s.gateway.Process)
	s.crashPod(s.pods[0])
	s.run(d)
	s.matchmaker = s.startMatchmaker()
	s.run(10 * time.Second)
}

// The region's Redis loses its note that the result was forwarded. By the time it is back, the records
// store has pruned the result from its index, and the receipts have expired.
func TestARegionThatIsDownForLongAndLosesWritesCountsNoResultAgain(t *testing.T) {
	asia := newRegionScripts(t, 5*time.Second, farRegion)[0]
	heal := asia.cutFromRecords()
	p := asia.enqueue(duel, 2, playerSettings{})[0]
	asia.awaitLastWord(10*time.Second, p)
	asia.run(time.Second)
	snapshot := asia.Elapsed()
	heal()
	asia.await("the result to be counted", 20*time.Second, func() bool { return len(asia.studio.ledgerOf(p).Results) == 1 })
	asia.run(2 * time.Second)
	profile := asia.studio.ledgerOf(p)
	for _, p := range asia.players {
		p.closePage()
	}

	start := asia.crashRedis(asia.Elapsed() - snapshot)
	asia.withoutMatchmaker(20 * time.Minute)
	must(asia.store.Records.Results.Prune(t.Context(), 15*time.Minute))
	start()
	expect.Equal(t, "the results that wait again", must(asia.store.Outbox.ResultForwarder.Backlog(t.Context())).Count, 1)
	asia.run(15 * time.Second)
	expect.Equal(t, "what waits in the end", asia.results.pending()+asia.studio.pending(), "")
	expect.Equal(t, "the rated matches", asia.ratedMatchesOf(p), 1)
	after := asia.studio.ledgerOf(p)
	expect.Equal(t, "the results in the profile", len(after.Results), 1)
	expect.Equal(t, "the reports in the profile", len(after.Milestones[p.stay().room]), len(profile.Milestones[p.stay().room]))
}

// Meanwhile the other regions prune results that are newer than the one that waits.
func TestAResultCountsAfterAnOutageThatOutlastsResultsKeep(t *testing.T) {
	regions := newRegionScripts(t, 5*time.Second, homeRegion, farRegion)
	eu, asia := regions[0], regions[1]
	heal := asia.cutFromRecords()
	p := asia.enqueue(duel, 2, playerSettings{})[0]
	result := asia.awaitLastWord(10*time.Second, p).Result
	eu.playOneDuel()
	for _, p := range slices.Concat(eu.players, asia.players) {
		p.closePage()
	}
	eu.crash(eu.matchmaker.Process)
	eu.crash(eu.gateway.Process)
	eu.crashPod(eu.pods[0])
	asia.withoutMatchmaker(asia.config.KeepResults + time.Minute)
	must(eu.store.Records.Results.Prune(t.Context(), eu.config.KeepResults))
	expect.Equal(t, "the results in the index", eu.directory.redis.ZCard(t.Context(), resultIndexKey).Val(), 0)

	heal()
	asia.run(15 * time.Second)
	expect.Equal(t, "the rated matches in both regions", asia.ratedMatchesOf(p), 2)
	expect.Equal(t, "the results in the profile", len(asia.studio.ledgerOf(p).Results), 2)
	expect.Equal(t, "deliveries to the webhook", asia.results.byID[result.ID].deliveries, 1)
}

// The fault that is put back is an inbox that forgets what it has received.
func TestTheChecksNoticeAResultThatIsReceivedTwice(t *testing.T) {
	asia := newRegionScripts(t, 5*time.Second, farRegion)[0]
	records, watch := asia.records.redis, asia.records.redis.OnWrite
	records.OnWrite = func(from *virtual.Process, writes []memredis.Write) {
		watch(from, writes)
		if from != nil {
			asia.records.direct.Del(context.Background(), asia.recordsTag()+"inbox:results:seen", resultIndexKey)
		}
	}
	p := asia.playOneDuel()
	id := asia.onlyResultOf(p).ID
	asia.directory.redis.ZAdd(t.Context(), resultsTag+"unrecorded:v2", redis.Z{Member: id}) // as if the reply had been lost
	asia.run(10 * time.Second)
	if asia.violation == nil || !strings.Contains(asia.violation.Error(), "announced twice") {
		t.Errorf("the checks found %v, want a result that was announced twice", asia.violation)
	}
	asia.violation = nil
}
