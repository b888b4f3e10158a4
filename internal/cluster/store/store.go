// Package store keeps the cluster's state in Redis.
//
// Keys fall into groups, each under its own hash tag and each with its own package here. A
// script touches one group only, so the layout suits Redis Cluster. A flow that spans groups
// belongs to the group that it starts in: ending a room is in package rooms, and queueing a
// ticket is in package queues. Each step of such a flow is safe to repeat, as it must be
// anyway, because the client runs a script again after a timeout. Every deadline is read from
// Redis's clock, never from a service's, and every script's work is bounded.
package store

import (
	"context"
	"maps"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/audit"
	"github.com/tickyard/tickyard/internal/cluster/store/bans"
	"github.com/tickyard/tickyard/internal/cluster/store/claims"
	"github.com/tickyard/tickyard/internal/cluster/store/config"
	"github.com/tickyard/tickyard/internal/cluster/store/decisions"
	"github.com/tickyard/tickyard/internal/cluster/store/directory"
	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
	"github.com/tickyard/tickyard/internal/cluster/store/events"
	"github.com/tickyard/tickyard/internal/cluster/store/fleet"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/remote"
	"github.com/tickyard/tickyard/internal/cluster/store/mailbox"
	"github.com/tickyard/tickyard/internal/cluster/store/notices"
	"github.com/tickyard/tickyard/internal/cluster/store/outbox"
	"github.com/tickyard/tickyard/internal/cluster/store/parties"
	"github.com/tickyard/tickyard/internal/cluster/store/players"
	"github.com/tickyard/tickyard/internal/cluster/store/policy"
	"github.com/tickyard/tickyard/internal/cluster/store/profiles"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/cluster/store/region"
	"github.com/tickyard/tickyard/internal/cluster/store/renames"
	"github.com/tickyard/tickyard/internal/cluster/store/replica"
	"github.com/tickyard/tickyard/internal/cluster/store/reports"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/cluster/store/rooms"
	"github.com/tickyard/tickyard/internal/cluster/store/scrub"
)

// Format is the version that every record carries.
const Format = record.Format

// ErrUnreadable is among the causes when the one record that was asked for is damaged, or is
// of a later format. A method that reads many records leaves such a record out instead.
var ErrUnreadable = record.ErrUnreadable

// A Store is a connection to Redis, with one store for each group of keys. It is safe for
// concurrent use.
type Store struct {
	Fleet     *fleet.Store
	Rooms     *rooms.Store
	Queues    *queues.Store
	Players   *players.Store
	Parties   *parties.Store
	Notices   *notices.Store
	Config    *config.Store
	Decisions *decisions.Store
	Policy    *policy.Store
	Region    *region.Store
	Claims    *claims.Store
	Records   Records
	Outbox    Outbox
	// Replica is nil unless the records store is apart.
	Replica *replica.Store
	// AuditBacklog has what waits to go into Records.Audit.
	AuditBacklog *audit.Backlog

	redis   redis.UniversalClient
	link    *remote.Link // It is nil unless the records store is apart.
	skipped *record.Skipped
}

// Records are the stores of what outlives a match. They and the policy are in the records store, which
// a game's regions share. Unless it is given another Redis for that, a cluster uses its own.
type Records struct {
	Results  *results.Store
	Ratings  *ratings.Store
	Bans     *bans.Store
	Audit    *audit.Store
	Profiles *profiles.Store
	Erasures *erasures.Store
	Renames  *renames.Store
	Reports  *reports.Store
	// Events wait for the studio's hooks.
	Events *events.Store
	// Directory is what the regions tell each other.
	Directory *directory.Store
	// Mailbox and Claims are for the admins of different regions.
	Mailbox *mailbox.Store
	Claims  *claims.Store

	redis redis.UniversalClient
}

// The Outbox is where results and events are first stored, in the cluster's own Redis. If that is also
// the records store, they are worked on where they are, and there are no forwarders. Starts always are,
// since their hook changes no record.
type Outbox struct {
	Results *results.Store
	Events  *events.Store

	ResultForwarder, ReportForwarder *outbox.Forwarder
}

// New returns the store that is reached through a client. [Open] makes the client too.
func New(client redis.UniversalClient) *Store { return newStore(client, nil, "") }

// newStore keeps the records at the end of a link, or with all else if that is nil.
func newStore(client redis.UniversalClient, link *remote.Link, regionName string) *Store {
	records := client
	if link != nil {
		records = link.Client()
	}
	skipped := new(record.Skipped)
	s := &Store{
		Fleet:     fleet.New(client, skipped),
		Players:   players.New(client),
		Parties:   parties.New(client, skipped),
		Notices:   notices.New(client, skipped),
		Config:    config.New(client),
		Decisions: decisions.New(client, skipped),
		Policy:    policy.New(records),
		Region:    region.New(client),
		Claims:    claims.New(client),
		Records: Records{
			redis: records,

			Results:   results.New(records, skipped),
			Ratings:   ratings.New(records, skipped),
			Bans:      bans.New(records, skipped),
			Audit:     audit.New(records, skipped),
			Profiles:  profiles.New(records, skipped),
			Erasures:  erasures.New(records, skipped),
			Renames:   renames.New(records),
			Reports:   reports.New(records, skipped),
			Events:    events.New(records, skipped),
			Directory: directory.New(records, skipped),
			Mailbox:   mailbox.New(records, skipped),
			Claims:    claims.New(records),
		},
		AuditBacklog: audit.NewBacklog(client, skipped),

		link:    link,
		redis:   client,
		skipped: skipped,
	}
	s.Outbox = Outbox{Results: results.New(client, skipped), Events: events.New(client, skipped)}
	if link != nil {
		s.Records.Results = results.NewRegional(records, regionName, skipped)
		s.Records.Events = events.NewRegional(records, regionName, skipped)
		s.Outbox.ResultForwarder = outbox.ForResults(client, records, regionName, skipped)
		s.Outbox.ReportForwarder = outbox.ForReports(client, records, regionName, skipped)
		s.Replica = replica.New(client, records, regionName, skipped)
		s.Notices = s.Notices.SharedThrough(records, regionName)
	}
	s.Rooms = rooms.New(client, skipped, s.Fleet, s.Players, s.Outbox.Results, s.Outbox.Events)
	s.Queues = queues.New(client, skipped, s.Players, s.Rooms)
	return s
}

// Close ends the connections.
func (s *Store) Close() {
	_ = s.redis.Close()
	if s.link != nil {
		s.link.Close()
	}
}

// Scrub removes some players from the records that they share with others, and returns those whom
// it found. A player is gone once it no longer finds them, and neither does [Store.ScrubOwn] in any
// other region. Ask those first, since results travel from the regions to the records store.
func (s *Store) Scrub(ctx context.Context, players []string) (found map[string]bool, err error) {
	found, err = s.ScrubOwn(ctx, players)
	if err != nil || !s.RecordsApart() {
		return found, err
	}
	records, err := s.recordsRedis()
	if err != nil {
		return found, err
	}
	inRecords, err := scrub.New(records).Sweep(ctx, players)
	maps.Copy(found, inRecords)
	return found, err
}

// ScrubOwn is like [Store.Scrub], but for the cluster's own Redis alone.
func (s *Store) ScrubOwn(ctx context.Context, players []string) (found map[string]bool, err error) {
	return scrub.New(s.redis).Sweep(ctx, players)
}

// Skipped returns how many times a record has been left out, because it could not be read or
// was a result too old to count, and what was wrong with the latest.
func (s *Store) Skipped() (count int, latest error) { return s.skipped.Total() }

// SkipCounter returns the count of [Store.Skipped] as a metric.
func (s *Store) SkipCounter() prometheus.Collector {
	options := prometheus.CounterOpts{Name: "tickyard_store_skipped_records_total", Help: "Times that a record in Redis was left out because it could not be used."}
	return prometheus.NewCounterFunc(options, func() float64 {
		count, _ := s.Skipped()
		return float64(count)
	})
}
