// Package mailbox carries requests and replies between the admins of different regions, through
// the records store. It cannot read them, since they are sealed.
//
// Each region has a mailbox for requests, and each admin process has one for replies. A letter is
// delivered to one admin at most, and is lost if that admin's connection breaks.
package mailbox

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

const (
	// MaxSealed is the most bytes that a letter may hold.
	MaxSealed = 1 << 20
	// CallLife is how long a call stays open unless it is renewed, and how long an idle mailbox is kept.
	CallLife = 30 * time.Second
	// ReceiveWait is how long [Store.Receive] waits for a letter. It is below the client's timeout.
	ReceiveWait = time.Second

	maxLetters = 128 // in one mailbox
)

// Why a letter is not posted.
var (
	ErrTooLarge = errors.New("the letter is too large")
	ErrFull     = errors.New("the mailbox is full")
	ErrClosed   = errors.New("the caller is no longer waiting")
)

// A Letter is a request, or one part of the reply to it.
type Letter struct {
	Call    string `json:"call"`              // a random id, which a request and its reply share
	ReplyTo string `json:"reply_to,omitzero"` // the admin that sent a request; a reply has none
	Sealed  []byte `json:"sealed"`
}

// A Store keeps the mailboxes. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

// postScript makes a script that has a function to post a letter.
func postScript(body string) *redis.Script {
	return lua.Script(`
		local mailbox, call = unpack(KEYS)
		local letter, life, maxLetters = unpack(ARGV)
		local function post()
			if redis.call('LLEN', mailbox) >= tonumber(maxLetters) then return 'full' end
			redis.call('RPUSH', mailbox, letter)
			redis.call('PEXPIRE', mailbox, life)
			return 'posted'
		end
	` + body)
}

func (s *Store) post(ctx context.Context, script *redis.Script, mailbox string, l Letter) error {
	if len(l.Sealed) > MaxSealed {
		return ErrTooLarge
	}
	outcome, err := script.Run(ctx, s.redis, []string{mailbox, keys.OpenCall(l.Call)}, record.Encode(l), CallLife.Milliseconds(), maxLetters).Text()
	switch outcome {
	case "full":
		return ErrFull
	case "closed":
		return ErrClosed
	}
	return err
}

var sendScript = postScript(`
	if redis.call('EXISTS', call) == 1 then return 'posted' end
	local outcome = post()
	if outcome == 'posted' then redis.call('SET', call, 1, 'PX', life) end
	return outcome`)

// Send posts a request to a region, and opens its call.
func (s *Store) Send(ctx context.Context, region string, request Letter) error {
	return s.post(ctx, sendScript, keys.RegionMailbox(region), request)
}

// Withdraw takes back a request, and reports false if an admin has already received it.
func (s *Store) Withdraw(ctx context.Context, region string, request Letter) (bool, error) {
	removed, err := s.redis.LRem(ctx, keys.RegionMailbox(region), 0, record.Encode(request)).Result()
	return removed > 0, err
}

// Renew keeps a call open for another [CallLife].
func (s *Store) Renew(ctx context.Context, call string) error {
	return s.redis.PExpire(ctx, keys.OpenCall(call), CallLife).Err()
}

var replyScript = postScript(`
	if redis.call('EXISTS', call) == 0 then return 'closed' end
	return post()`)

// Reply posts a part of a reply to the admin that asked. That admin may receive it twice.
func (s *Store) Reply(ctx context.Context, admin string, reply Letter) error {
	return s.post(ctx, replyScript, keys.AdminMailbox(admin), reply)
}

// Receive takes the replies for an admin and the requests for its region, each in the order in
// which they were posted. If there are none, it waits up to [ReceiveWait] for the first.
func (s *Store) Receive(ctx context.Context, region, admin string) ([]Letter, error) {
	replies, requests := keys.AdminMailbox(admin), keys.RegionMailbox(region)
	pipe := s.redis.Pipeline()
	first := pipe.BLPop(ctx, ReceiveWait, replies, requests)
	moreReplies := pipe.LPopCount(ctx, replies, maxLetters)
	moreRequests := pipe.LPopCount(ctx, requests, maxLetters)
	_, err := pipe.Exec(ctx)

	var texts []string
	if keyAndText := first.Val(); len(keyAndText) == 2 {
		texts = append(texts, keyAndText[1])
	}
	texts = append(texts, moreReplies.Val()...)
	texts = append(texts, moreRequests.Val()...)
	return record.DecodeAll[Letter](s.skipped, texts), lua.Ignore(err, redis.Nil)
}
