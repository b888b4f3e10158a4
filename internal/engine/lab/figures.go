package lab

import (
	"github.com/tickyard/tickyard/internal/engine/presentation"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// Figures are a run's results so far, for its first player. They are a plain
// type, which JavaScript reads in place.
type Figures struct {
	Ticks uint32
	// Hash covers every frame of the room and every frame that was drawn.
	Hash uint32

	// Inputs. One is missed if the room went without it, and misconfirmed if the
	// client then took it as applied.
	Issued, Acked, Missed, Misconfirmed uint32
	Corrections, Snaps, Replays         uint32
	Desyncs                             uint32

	// Divergence is how far from its true place the client had its pawn, tick for tick.
	Divergence struct{ Now, Avg, Peak fixed.Num }
	// InputDelay is the mean number of ticks from an input to the first frame that shows it.
	// Margin is the mean number of ticks by which an input reaches the room early.
	InputDelay, Margin fixed.Num
	SnapshotBytes      fixed.Num
}

// Figures returns the results so far.
func (l *Lab) Figures() Figures {
	t := &l.totals
	f := t.Figures
	f.InputDelay = t.inputDelay.mean()
	f.Margin = t.margin.mean()
	f.SnapshotBytes = t.snapshots.mean()
	f.Divergence.Now = t.divergence.last
	f.Divergence.Avg = t.divergence.mean()
	f.Divergence.Peak = t.divergence.peak
	return f
}

type totals struct {
	Figures                                   // all but the means
	divergence, inputDelay, margin, snapshots series
}

// A Recent is the mean of a figure's latest samples. It means nothing while there are none.
type Recent struct {
	Mean    fixed.Num
	Samples uint8
}

// recentSamples is how many samples a [Recent] covers. Each input gives one.
const recentSamples = 30

// mixHash is one step of FNV-1a. Each step is a bijection, so a later frame can undo a
// difference only by chance.
func (t *totals) mixHash(hash uint32) { t.Hash = (t.Hash ^ hash) * 16777619 }

// count adds what a predictor has done between two readings. The naive modes ignore its
// replays and corrections, so those count only in the Real mode.
func (t *totals) count(was, is *presentation.Stats, mode Mode) {
	t.Issued += uint32(is.Issued - was.Issued)
	t.Desyncs += uint32(is.Desyncs - was.Desyncs)
	t.snapshots.count += int64(is.Snapshots - was.Snapshots)
	t.snapshots.sum += int64(is.SnapshotBytes-was.SnapshotBytes) * int64(fixed.One)
	if mode == Real {
		t.Corrections += uint32(is.Corrections - was.Corrections)
		t.Snaps += uint32(is.Snaps - was.Snaps)
		t.Replays += uint32(is.Replays - was.Replays)
	}
}

type series struct {
	count, sum int64
	last, peak fixed.Num
	latest     [recentSamples]fixed.Num // a ring
}

func (s *series) add(n fixed.Num) {
	s.latest[s.count%recentSamples] = n
	s.count++
	s.sum += int64(n)
	s.last = n
	s.peak = max(s.peak, n)
}

func (s *series) mean() fixed.Num { return fixed.Num(min(s.sum/max(s.count, 1), int64(fixed.MaxNum))) }

func (s *series) recent() Recent {
	samples := min(s.count, recentSamples)
	var sum int64
	for _, n := range s.latest {
		sum += int64(n)
	}
	return Recent{fixed.Num(sum / max(samples, 1)), uint8(samples)}
}
