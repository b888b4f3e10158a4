package parties

import (
	"context"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// maxMessages bounds the chat messages that are kept for members who have yet to read them.
const maxMessages = 50

var sayScript = script(`
	local player, message, most, life = unpack(ARGV)
	if redis.call('HEXISTS', members, player) == 0 then return 0 end
	redis.call('RPUSH', chat, message)
	redis.call('LTRIM', chat, -tonumber(most), -1)
	redis.call('PEXPIRE', chat, life)
	return redis.call('HINCRBY', party, 'said', 1)`)

// Say adds a message to a party's chat, and returns its number. The error is [cluster.ErrNoParty] if
// its sender is not a member.
func (s *Store) Say(ctx context.Context, code string, m cluster.PartyMessage) (int, error) {
	number, err := sayScript.Run(ctx, s.redis, scriptKeys(code), m.From.ID, record.Encode(m), maxMessages, cluster.PartyLease.Milliseconds()).Int()
	if err == nil && number == 0 {
		return 0, cluster.ErrNoParty
	}
	return number, err
}

// chatScript answers with the number of the latest message, followed by the messages after a number.
var chatScript = script(`
	local said = redis.call('HGET', party, 'said') or '0'
	local unread = tonumber(said) - tonumber(ARGV[1])
	if unread <= 0 then return {said} end
	return {said, unpack(redis.call('LRANGE', chat, -math.min(unread, redis.call('LLEN', chat)), -1))}`)

// Chat returns those of a party's messages after some number that are still kept, and the number of the latest.
func (s *Store) Chat(ctx context.Context, code string, after int) (messages []cluster.PartyMessage, latest int, _ error) {
	reply, err := chatScript.Run(ctx, s.redis, scriptKeys(code), after).StringSlice()
	if err != nil {
		return nil, 0, err
	}
	latest, texts := lua.Number(reply[0]), reply[1:]
	for i, text := range texts {
		if m, readable := record.DecodeOrSkip[cluster.PartyMessage](s.skipped, text); readable {
			m.Number = latest - len(texts) + i + 1
			messages = append(messages, m)
		}
	}
	return messages, latest, nil
}
