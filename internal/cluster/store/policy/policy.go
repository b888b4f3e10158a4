// Package policy keeps the rules that operators set for the gateways: the word list, where chat
// is off, and the maintenance message.
package policy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
)

// A Store keeps the policy. It is safe for concurrent use.
type Store struct {
	redis redis.UniversalClient
	key   string
}

// New returns the store on a connection.
func New(client redis.UniversalClient) *Store { return &Store{redis: client, key: keys.Policy} }

// NewCopy returns the store of a region's copy of the policy.
func NewCopy(client redis.UniversalClient) *Store {
	return &Store{redis: client, key: keys.ReplicaPolicy}
}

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
	digestField      = "words_digest"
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

// Equal reports whether two policies have the same rules.
func (p Policy) Equal(other Policy) bool { return maps.Equal(p.fields(), other.fields()) }

// Get returns the policy.
func (s *Store) Get(ctx context.Context) (Policy, error) {
	snapshot, err := s.Refresh(ctx, Snapshot{})
	return snapshot.Policy, err
}

// A Snapshot is the policy as it was once read.
type Snapshot struct {
	Policy
	wordsDigest string
}

var readScript = lua.Script(`
	local wordsField, digestField, known = unpack(ARGV)
	local hasWords, reply = redis.call('HGET', KEYS[1], digestField) == known, {}
	for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
		if field ~= wordsField or not hasWords then
			table.insert(reply, field)
			table.insert(reply, redis.call('HGET', KEYS[1], field))
		end
	end
	return reply`)

// Refresh returns the policy. It reads the word list only if that has changed since an earlier snapshot.
func (s *Store) Refresh(ctx context.Context, last Snapshot) (Snapshot, error) {
	reply, err := readScript.Run(ctx, s.redis, []string{s.key}, wordsField, digestField, last.wordsDigest).Result()
	if err != nil {
		return Snapshot{}, err
	}
	fields := lua.Pairs(reply)
	snapshot := Snapshot{Policy: parse(fields), wordsDigest: fields[digestField]}
	if snapshot.wordsDigest != "" && snapshot.wordsDigest == last.wordsDigest {
		snapshot.Words = last.Words
	}
	return snapshot, nil
}

func parse(fields map[string]string) Policy {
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
	return p
}

func digest(words string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(words))) }

// SetWords replaces the word list. No entry may have a line break.
func (s *Store) SetWords(ctx context.Context, words []string) error {
	text := strings.Join(words, wordSeparator)
	return s.redis.HSet(ctx, s.key, wordsField, text, digestField, digest(text)).Err()
}

// SetMaintenance starts maintenance, or ends it if the message is empty.
func (s *Store) SetMaintenance(ctx context.Context, message string) error {
	return s.redis.HSet(ctx, s.key, maintenanceField, message).Err()
}

// SetChat turns chat on or off for a queue. An empty queue stands for the switch that overrides all queues.
func (s *Store) SetChat(ctx context.Context, queue string, on bool) error {
	value := switchedOff
	if on {
		value = ""
	}
	return s.redis.HSet(ctx, s.key, chatOffField+queue, value).Err()
}

// Import takes those parts of a policy that no operator has set here, and reports whether there were any.
func (s *Store) Import(ctx context.Context, p Policy) (added bool, _ error) {
	for field, value := range p.fields() {
		isNew, err := s.redis.HSetNX(ctx, s.key, field, value).Result()
		if isNew && field == wordsField {
			err = s.redis.HSetNX(ctx, s.key, digestField, digest(value)).Err()
		}
		if err != nil {
			return added, err
		}
		added = added || isNew
	}
	return added, nil
}

var replaceScript = lua.Script(`
	redis.call('DEL', KEYS[1])
	return redis.call('HSET', KEYS[1], unpack(ARGV))`)

// Replace stores a whole policy in one step.
func (s *Store) Replace(ctx context.Context, p Policy) error {
	fields := p.fields()
	args := []any{digestField, digest(fields[wordsField])}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		args = append(args, field, fields[field])
	}
	return replaceScript.Run(ctx, s.redis, []string{s.key}, args...).Err()
}
