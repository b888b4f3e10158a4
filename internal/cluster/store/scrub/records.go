package scrub

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/audit"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// noticeGrace is how long gateways and pods get to read a notice before it may be deleted.
const noticeGrace = 2 * time.Second

func (s *sweep) scrubString(ctx context.Context, key string, reply *redis.StringCmd) error {
	text, err := reply.Result()
	if err != nil {
		return lua.Ignore(err, redis.Nil)
	}
	switch keys.KindOf(key) {
	case keys.CheckpointKind: // Its pod would write the player back.
		s.note(s.mentioned(text)...)
		return nil
	case keys.ReportKind: // A bystander loses only their lines of chat.
		report, _ := record.Decode[control.PlayerReport](text) // One that cannot be read names nobody.
		if s.erases(report.Reporter.ID) || s.erases(report.Reported.ID) {
			return cmp.Or(s.redis.ZRem(ctx, keys.ReportIndex, report.ID).Err(), s.redis.Del(ctx, key).Err())
		}
	case keys.AnswerKind:
		answer, _ := record.Decode[audit.Answer](text) // One that cannot be read expires within a day.
		if s.mentioned(string(answer.Body)) == nil {
			return nil
		}
		return s.redis.Del(ctx, key).Err()
	}
	anonymous, players := s.anonymize(text)
	if players == nil {
		return nil
	}
	s.note(players...)
	return replaceStringScript.Run(ctx, s.redis, []string{key}, text, anonymous).Err()
}

// scrubRoom waits for a room to end, since its result can name a player who has left. An arena
// may never end, and gives each player their result as they leave.
func (s *sweep) scrubRoom(ctx context.Context, key string, reply *redis.MapStringStringCmd) error {
	fields, err := reply.Result()
	if err != nil {
		return err
	}
	ended := fields["state"] == string(cluster.Ended)
	for field, value := range fields {
		anonymous, players := s.anonymize(value)
		holdsSeat := strings.HasPrefix(field, "holder:") && s.erases(value)
		s.note(players...)
		switch {
		case holdsSeat && ended:
			s.note(value)
			err = s.redis.HDel(ctx, key, field).Err()
		case holdsSeat:
			s.note(value)
		case players != nil && (ended || (field == "match" && hasLeftArena(fields, players))):
			err = s.replaceField(ctx, key, field, value, anonymous)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hasLeftArena(room map[string]string, players []string) bool {
	match, _ := record.Decode[cluster.Match](room["match"]) // One that cannot be read is no arena.
	seated := func(value string) bool { return slices.Contains(players, value) }
	return match.Queue.Arena && room["saved"] != "" && !slices.ContainsFunc(slices.Collect(maps.Values(room)), seated)
}

func (s *sweep) scrubOther(ctx context.Context, key string) error {
	kind := keys.KindOf(key)
	switch {
	case s.erases(keys.ReceiptOwner(key)):
		return s.redis.Del(ctx, key).Err()
	case key == keys.Notices:
		return s.scrubNotices(ctx)
	case key == keys.Audit("")[1]:
		return s.scrubAudit(ctx, key)
	case kind != keys.WaitingKind && kind != keys.LobbyKind:
		return nil
	}
	return s.eachField(ctx, key, func(field, value string) error {
		anonymous, players := s.anonymize(value)
		s.note(players...)
		if players == nil || kind == keys.LobbyKind { // A ticket or a party lets go of its player within seconds.
			return nil
		}
		return s.replaceField(ctx, key, field, value, anonymous)
	})
}

// scrubAudit keeps who did what to which id. It drops the bodies of requests, which can hold names.
func (s *sweep) scrubAudit(ctx context.Context, key string) error {
	return s.eachField(ctx, key, func(number, value string) error {
		change, _ := record.Decode[audit.Change](value) // One that cannot be read has no body here.
		concerned := s.erases(change.Target) || s.mentioned(change.Body) != nil
		if change.Body == "" || !concerned {
			return nil
		}
		change.Body = ""
		return s.replaceField(ctx, key, number, value, record.Encode(change))
	})
}

func (s *sweep) scrubNotices(ctx context.Context) error {
	now, err := s.redis.Time(ctx).Result()
	if err != nil {
		return err
	}
	entries, err := s.redis.XRange(ctx, keys.Notices, "-", "+").Result() // The stream's length is bounded.
	for _, entry := range entries {
		text, _ := entry.Values["notice"].(string)
		notice, _ := record.Decode[cluster.Notice](text) // One that cannot be read names nobody.
		if !s.erases(notice.Player) {
			continue
		}
		posted, _, _ := strings.Cut(entry.ID, "-")
		if now.Sub(time.UnixMilli(lua.Milliseconds(posted).Milliseconds())) < noticeGrace {
			s.note(notice.Player)
		} else if err := s.redis.XDel(ctx, keys.Notices, entry.ID).Err(); err != nil {
			return err
		}
	}
	return err
}
