package store

import (
	"context"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/directory"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func TestOfManyPlansForOneTicketOnlyOneIsKept(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		ada, bo := cluster.WaitingTicket{ID: "a,1", Owner: "ada"}, cluster.WaitingTicket{ID: "b,1", Owner: "bo"}
		arrange := func(i int) bool {
			meeting := cluster.Meeting{Queue: "duel", Region: []string{"eu", "us"}[i%2], Tickets: []cluster.WaitingTicket{ada, bo}}
			return must(f.Records.Directory.Arrange(ctx, meeting))[0]
		}
		f.expect("plans kept", race(20, arrange), 1)
		meetings := must(f.Records.Directory.Read(ctx)).Meetings
		forAda, forBo := meetings[directory.Attendee{Queue: "duel", Owner: "ada"}], meetings[directory.Attendee{Queue: "duel", Owner: "bo"}]
		f.expect("Bo's invitation", forBo, directory.Invitation{Region: forAda.Region, Ticket: bo.ID})

		f.expire(keys.Directory()[4])
		f.expect("meetings once they have expired", len(must(f.Records.Directory.Read(ctx)).Meetings), 0)
		ok(f.Records.Directory.Publish(ctx, cluster.RegionStatus{Name: "eu"}))
		f.expect("what is left of them", must(f.redis.Exists(ctx, keys.Directory()[3:]...).Result()), int64(0))
		f.expect("a new plan", arrange(0), true)
	})
}

func TestARegionsNameIsOneClustersWhileItsLeaseHolds(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		first, second := cluster.RegionStatus{Name: "eu", Cluster: "first"}, cluster.RegionStatus{Name: "eu", Cluster: "second"}
		ok(f.Records.Directory.Publish(ctx, first))
		ok(f.Records.Directory.Publish(ctx, first))
		f.expectError("another cluster's status", f.Records.Directory.Publish(ctx, second), directory.ErrNameTaken)
		f.expect("whether it is live", must(f.Records.Directory.Read(ctx)).Regions[0].Live(), true)

		f.expire(keys.Directory()[2])
		f.expect("whether it is live after its lease", must(f.Records.Directory.Read(ctx)).Regions[0].Live(), false)
		ok(f.Records.Directory.Publish(ctx, second))
		f.expect("whose it is", must(f.Records.Directory.Read(ctx)).Regions[0].Cluster, "second")
	})
}

func TestOneMatchmakerSpeaksForARegion(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		for _, c := range []struct {
			matchmaker string
			want       bool
		}{{"a", true}, {"b", false}, {"a", true}} {
			identity, granted, err := f.Region.TakeTurn(ctx, c.matchmaker, "eu")
			ok(err)
			f.expect("the turn of "+c.matchmaker, granted, c.want)
			f.expect("the identity", identity, must(f.Region.Identity(ctx)))
		}
		f.expect("the name", must(f.Region.Name(ctx)), "eu")
	})
}

// The party moves to the Redis that it leaves, as one does that comes back soon.
func TestAPartyIsPutTogetherAgainFromItsMembersPlaces(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		code := must(f.Parties.Create(ctx, "eu", member("zed"), "q", 3)).Code
		must(f.Parties.Join(ctx, code, member("ada")))
		before := must(f.Parties.Join(ctx, code, member("left behind")))
		ok(f.Parties.Move(ctx, code, cluster.PartyMove{Region: "us", Reason: control.FromClosed, Expect: 2}))
		ok(f.Parties.Move(ctx, code, cluster.PartyMove{Region: "too late"}))
		f.expect("where it went", must(f.Parties.MovedTo(ctx, code)), "us")
		f.expect("whether a member is told", must(f.Parties.Renew(ctx, "ada")).Moved, true)
		zed, ada := must(f.Parties.Depart(ctx, code, "zed")), must(f.Parties.Depart(ctx, code, "ada"))
		_, err := f.Parties.Join(ctx, code, member("newcomer"))
		f.expectError("joining where it was", err, cluster.ErrNoParty)

		// The record has a later move than the one that took it away.
		zed.Number, ada.Number = 2, 2
		for _, place := range []cluster.PartyPlace{ada, zed, ada} {
			ok(f.Parties.Arrive(ctx, place))
		}
		before.Members = before.Members[:2]
		f.expect("the party", must(f.Parties.Renew(ctx, "ada")), before)
		f.expect("where its code leads", must(f.Parties.MovedTo(ctx, code)), "")
		f.expect("the last to join", must(f.Parties.Join(ctx, code, member("al"))).Members[2].ID, "al")
		ada.Number = 1
		f.expectError("an arrival from an earlier move", f.Parties.Arrive(ctx, ada), cluster.ErrNoParty)
	})
}

func TestATicketKeepsItsWaitAcrossRegionsAndNewMeasurements(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		first, again := ticketOf("ada"), ticketOf("ada")
		first.Waited = time.Hour
		again.LatencyMS = control.Latencies{"us": 80}
		must(f.Queues.Enqueue(ctx, first, asking))
		held := must(f.Queues.Enqueue(ctx, again, asking))
		if waited := must(f.Queues.Waited(ctx, held)); waited < time.Hour {
			t.Errorf("the ticket has waited %v, want the hour that it brought", waited)
		}
		bodies := must(must(f.Queues.Peek(ctx, "q")).Tickets(ctx, []cluster.TicketID{first.ID}))
		f.expect("its latencies", bodies[first.ID].LatencyMS, again.LatencyMS)
	})
}
