// Package policy keeps the rules that operators set for the gateways: the word list, where chat
// is off, and the maintenance message.
package policy

import (
	"context"
	"maps"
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
// A field that is cleared stays, with no value, so that an import does not set it again.
const (
	wordsField       = "words"
	maintenanceField = "maintenance"
	chatOffField     = "chat_off:"
)

const (
	wordSeparator = "\n"
	switchedOff   = "1"
)

// AllowsChat reports whether players may chat in a queue's matches.
func (p Policy) AllowsChat(queue string) bool {
	return !p.ChatOff && !slices.Contains(p.ChatOffQueues, queue)
}

// IsZero reports whether the policy restricts nothing.
func (p Policy) IsZero() bool { return len(p.fields()) == 0 }

// fields returns those fields of the hash that restrict something.
func (p Policy) fields() map[string]string {
	fields := map[string]string{wordsField: strings.Join(p.Words, wordSeparator), maintenanceField: p.Maintenance}
	if p.ChatOff {
		fields[chatOffField] = switchedOff
	}
	for _, queue := range p.ChatOffQueues {
		fields[chatOffField+queue] = switchedOff
	}
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	return fields
}

// Get returns the policy.
func (s *Store) Get(ctx context.Context) (Policy, error) {
	fields, err := s.redis.HGetAll(ctx, keys.Policy).Result()
	p := Policy{ChatOff: fields[chatOffField] == switchedOff, Maintenance: fields[maintenanceField]}
	if words := fields[wordsField]; words != "" {
		p.Words = strings.Split(words, wordSeparator)
	}
	for field, value := range fields {
		queue, isSwitch := strings.CutPrefix(field, chatOffField)
		if isSwitch && queue != "" && value == switchedOff {
			p.ChatOffQueues = append(p.ChatOffQueues, queue)
		}
	}
	slices.Sort(p.ChatOffQueues)
	return p, err
}

// SetWords replaces the word list. No entry may have a line break.
func (s *Store) SetWords(ctx context.Context, words []string) error {
	return s.redis.HSet(ctx, keys.Policy, wordsField, strings.Join(words, wordSeparator)).Err()
}

// SetMaintenance starts maintenance, or ends it if the message is empty.
func (s *Store) SetMaintenance(ctx context.Context, message string) error {
	return s.redis.HSet(ctx, keys.Policy, maintenanceField, message).Err()
}

// SetChat turns chat on or off for a queue. An empty queue stands for the switch that overrides all queues.
func (s *Store) SetChat(ctx context.Context, queue string, on bool) error {
	value := switchedOff
	if on {
		value = ""
	}
	return s.redis.HSet(ctx, keys.Policy, chatOffField+queue, value).Err()
}

// Import takes those parts of a policy that no operator has set here, and reports whether there were any.
func (s *Store) Import(ctx context.Context, p Policy) (added bool, _ error) {
	for field, value := range p.fields() {
		isNew, err := s.redis.HSetNX(ctx, keys.Policy, field, value).Result()
		if err != nil {
			return added, err
		}
		added = added || isNew
	}
	return added, nil
}
