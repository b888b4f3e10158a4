package lab

import "github.com/tickyard/tickyard/pkg/fixed"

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
	// Means, in ticks: from an input to the first frame that shows it, and from
	// its arrival to its tick.
	InputDelay, Margin fixed.Num
	SnapshotBytes      fixed.Num
}

// Figures returns the results so far.
func (l *Lab) Figures() Figures {
	t := &l.totals
	c := t.past.plus(l.match.watch.counts())
	f := Figures{
		Ticks: t.ticks, Hash: t.hash,
		Issued: uint32(c.issued), Acked: t.acked, Missed: t.missed, Misconfirmed: t.misconfirmed,
		Corrections: uint32(c.corrections), Snaps: uint32(c.snaps), Replays: uint32(c.replays), Desyncs: uint32(c.desyncs),
		InputDelay: t.inputDelay.mean(), Margin: t.margin.mean(),
		SnapshotBytes: series{count: int64(c.snapshots), sum: c.snapshotBytes * int64(fixed.One)}.mean(),
	}
	f.Divergence.Now, f.Divergence.Avg, f.Divergence.Peak = t.divergence.last, t.divergence.mean(), t.divergence.peak
	return f
}

type totals struct {
	ticks, hash                    uint32
	acked, missed, misconfirmed    uint32
	divergence, inputDelay, margin series
	past                           counts // of the matches that are over
}

// mix is a step of FNV-1a. Each is one to one, so no later frame can undo a
// difference except by chance.
func (t *totals) mix(hash uint32) { t.hash = (t.hash ^ hash) * 16777619 }

type counts struct {
	issued, corrections, snaps, replays, desyncs, snapshots int
	snapshotBytes                                           int64
}

func (c counts) plus(d counts) counts {
	return counts{
		c.issued + d.issued, c.corrections + d.corrections, c.snaps + d.snaps, c.replays + d.replays,
		c.desyncs + d.desyncs, c.snapshots + d.snapshots, c.snapshotBytes + d.snapshotBytes,
	}
}

type series struct {
	count, sum int64
	last, peak fixed.Num
}

func (s *series) add(n fixed.Num) { *s = series{s.count + 1, s.sum + int64(n), n, max(s.peak, n)} }

func (s series) mean() fixed.Num { return fixed.Num(min(s.sum/max(s.count, 1), int64(fixed.MaxNum))) }
