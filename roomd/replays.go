package roomd

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/files/blobstore"
	"github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/roomd/internal/match"
)

// lastReplaysTimeout is how long a stopping pod waits for its last replays to be stored. The
// chart's grace period leaves 30 s after the drain.
const lastReplaysTimeout = 20 * time.Second

// replays is where a pod's recordings go.
type replays struct {
	log *slog.Logger
	// queue is nil and limit is 0 unless the pod records.
	queue                *blobstore.Queue
	limit                int
	stored, capped, lost prometheus.Counter
}

func newReplays(metrics prometheus.Registerer, log *slog.Logger, settings Settings) *replays {
	r := &replays{
		log:    log,
		stored: metric.Counter(metrics, "roomd_replays_total", "Replays stored."),
		capped: metric.Counter(metrics, "roomd_capped_replays_total", "Those of them that stop before their match did, at --replay-max-size."),
		lost:   metric.Counter(metrics, "roomd_lost_replays_total", "Replays that could not be stored."),
	}
	if settings.Replays != nil {
		r.queue = blobstore.NewQueue(settings.Replays)
		r.limit = cmp.Or(settings.MaxReplay, replay.MaxFile)
	}
	return r
}

// store sends an ended match's recording on its way, and does not wait.
func (r *replays) store(recording *match.Replay) {
	file := recording.File
	done := func(err error) {
		if err != nil {
			r.lost.Inc()
			r.log.Error("could not store the replay", "room", file.Room, "error", err)
			return
		}
		r.stored.Inc()
		if file.Capped {
			r.capped.Inc()
			r.log.Warn("the replay stops before the match did, since it was full", "room", file.Room, "ticks", file.Ticks)
		}
	}
	r.queue.Add(blobstore.Item{Name: file.Room + replay.Extension, Size: recording.Size, Encode: file.Encode, Done: done})
}

// finish waits for the last replays, once the loops have stopped.
func (r *replays) finish() {
	if r.queue != nil {
		r.queue.Close(lastReplaysTimeout)
	}
}
