package notices

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// The records store's stream is how notices pass between regions. If that Redis is also a region's
// own, its gateways and pods read the stream as they would anyway. Package replica brings the notices
// to each other region.

// SharedThrough returns a view of the store that also posts to the records store, in a region's name.
func (s *Store) SharedThrough(records redis.UniversalClient, region string) *Store {
	view := *s
	view.records, view.region = records, region
	return &view
}

// PostInLua defines post(stream, notice, region) for a script.
var PostInLua = fmt.Sprintf(`
	local function post(stream, notice, region)
		redis.call('XADD', stream, 'MAXLEN', '~', %d, '*', 'notice', notice, 'region', region)
		redis.call('PEXPIRE', stream, %d)
	end
`, maxNotices, noticeLife.Milliseconds())

// An Entry is a notice with its place in the stream.
type Entry struct {
	ID     string
	Notice *cluster.Notice // It is nil if it cannot be read.
	Age    time.Duration

	region any // It is nil if the notice was posted to this Redis alone.
}

// IsFrom reports whether a region has posted the notice, and so has it in its own stream already.
func (e Entry) IsFrom(region string) bool { return e.region == region }

// Entries returns the first entries after the one with an id. An empty id stands for the start.
func (s *Store) Entries(ctx context.Context, after string, limit int) (entries []Entry, _ error) {
	pipe := s.redis.Pipeline()
	now, messages := pipe.Time(ctx), pipe.XRangeN(ctx, keys.Notices, "("+cmp.Or(after, "0-0"), "+", int64(limit))
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	for _, m := range messages.Val() {
		text, _ := m.Values["notice"].(string)
		notice, _ := record.DecodeOrSkip[*cluster.Notice](s.skipped, text)
		posted, _, _ := strings.Cut(m.ID, "-")
		age := now.Val().Sub(time.UnixMilli(lua.Milliseconds(posted).Milliseconds()))
		entries = append(entries, Entry{ID: m.ID, Notice: notice, Age: age, region: m.Values["region"]})
	}
	return entries, nil
}
