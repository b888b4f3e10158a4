// Package policy keeps the rules that operators set for the gateways: the word list, where chat
// is off, and the maintenance message.
package policy

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
)

// A Store keeps the policy. It is safe for concurrent use.
type Store struct{ redis redis.UniversalClient }

// New returns the store on a connection.
func New(client redis.UniversalClient) *Store { return &Store{redis: client} }

// A Policy is the operators' rules. The zero value restricts nothing.
type Policy struct {
	Words         []string
	ChatOff       bool // in every queue
	ChatOffQueues []string
	Maintenance   string // what players are told while they cannot queue, or empty
}

// The fields of the policy's hash. A queue's name follows chatOffField, unless it is for all.
const (
	wordsField       = "words"
	maintenanceField = "maintenance"
	chatOffField     = "chat_off:"
)

// AllowsChat reports whether players may chat in a queue's matches.
func (p Policy) AllowsChat(queue string) bool {
	return !p.ChatOff && !slices.Contains(p.ChatOffQueues, queue)
}

// Get returns the policy.
func (s *Store) Get(ctx context.Context) (Policy, error) {
	fields, err := s.redis.HGetAll(ctx, keys.Policy).Result()
	p := Policy{Words: strings.Fields(fields[wordsField]), ChatOff: fields[chatOffField] != "", Maintenance: fields[maintenanceField]}
	for field := range fields {
		if queue, found := strings.CutPrefix(field, chatOffField); found && queue != "" {
			p.ChatOffQueues = append(p.ChatOffQueues, queue)
		}
	}
	slices.Sort(p.ChatOffQueues)
	return p, err
}

// SetWords replaces the word list. No word may have a space.
func (s *Store) SetWords(ctx context.Context, words []string) error {
	return s.set(ctx, wordsField, strings.Join(words, " "))
}

// SetMaintenance starts maintenance, or ends it if the message is empty.
func (s *Store) SetMaintenance(ctx context.Context, message string) error {
	return s.set(ctx, maintenanceField, message)
}

// SetChat turns chat on or off for a queue. An empty queue stands for the switch that overrides all queues.
func (s *Store) SetChat(ctx context.Context, queue string, on bool) error {
	if on {
		return s.set(ctx, chatOffField+queue, "")
	}
	return s.set(ctx, chatOffField+queue, "1")
}

func (s *Store) set(ctx context.Context, field, value string) error {
	if value == "" {
		return s.redis.HDel(ctx, keys.Policy, field).Err()
	}
	return s.redis.HSet(ctx, keys.Policy, field, value).Err()
}
