package virtual

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"
)

const (
	// A healthy path takes between these times.
	minLatency = 100 * time.Microsecond
	maxLatency = time.Millisecond
	// retransmitEvery is how often a sender tries a path that is cut.
	retransmitEvery = 200 * time.Millisecond
)

// The errors of a connection, as package net would wrap them.
var (
	errRefused = fmt.Errorf("dial: %w", syscall.ECONNREFUSED)
	errReset   = fmt.Errorf("read: %w", syscall.ECONNRESET)
	errTimeout = fmt.Errorf("read: %w", os.ErrDeadlineExceeded)
)

// A Path is the network in one direction between two processes. Its zero value is healthy.
//
// Faults on the way back give slow and lost replies to requests that took effect. A Jitter
// longer than a caller's timeout gives requests that land after the caller has given up.
type Path struct {
	// Cut stops everything. What is sent meanwhile arrives once the path is whole again,
	// if its sender still waits.
	Cut bool
	// Delay is added to every message, and so is a seeded part of Jitter.
	Delay, Jitter time.Duration
	// Loss is the share of requests, replies and hints that vanish. A link loses nothing.
	Loss float64
}

// Path returns the path from one process to another, for a test to change.
func (w *World) Path(from, to *Process) *Path {
	key := [2]*Process{from, to}
	if w.paths[key] == nil {
		w.paths[key] = &Path{}
	}
	return w.paths[key]
}

// Partition cuts the paths between a process and some others, until heal is called.
func (w *World) Partition(p *Process, others ...*Process) (heal func()) {
	setCut := func(cut bool) {
		for _, other := range others {
			w.Path(p, other).Cut = cut
			w.Path(other, p).Cut = cut
		}
	}
	setCut(true)
	return func() { setCut(false) }
}

// HealPaths makes every path healthy.
func (w *World) HealPaths() {
	for _, path := range w.paths {
		*path = Path{}
	}
}

func (w *World) latency(path *Path) time.Duration {
	return path.Delay + w.Between(minLatency, maxLatency+path.Jitter)
}

// transmit calls arrive at the far end of a path, unless the message is lost. While the
// path is cut it tries again, until the sender has given up.
func (w *World) transmit(path *Path, gaveUp *bool, arrive func()) {
	switch {
	case path.Cut:
		w.after(retransmitEvery, nil, func() {
			if !*gaveUp {
				w.transmit(path, gaveUp, arrive)
			}
		})
	case !w.Chance(path.Loss):
		w.after(w.latency(path), nil, arrive)
	}
}

// Ask has one process call another, and waits up to timeout for the reply. answer runs as
// a task of the other process, with a context that ends when the caller hangs up.
//
// A dead process refuses the call, one that dies meanwhile resets it, and one that is
// frozen or cut off lets it time out.
func Ask[T any](ctx context.Context, from, to *Process, timeout time.Duration, answer func(context.Context) T) (T, error) {
	w := from.world
	var reply T
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	caller := w.newWaiter()
	err := errTimeout
	gaveUp := false
	respond := func(value T, failure error) {
		w.transmit(w.Path(to, from), &gaveUp, func() {
			if !gaveUp {
				reply, err = value, failure
				caller.wake()
			}
		})
	}
	serving := w.newContext(context.Background())
	arrive := func() {
		var none T
		if to.dead {
			respond(none, errRefused)
			return
		}
		conn := to.open(func() { respond(none, errReset) })
		to.Go(func() {
			value := answer(serving)
			if !to.dead {
				to.close(conn)
				respond(value, nil)
			}
		})
	}
	if !from.dead {
		w.transmit(w.Path(from, to), &gaveUp, arrive)
	}
	conn := from.open(func() { gaveUp = true })
	caller.wait(ctx, timeout)
	from.close(conn)
	gaveUp = true
	if err != errTimeout { //nolint:errorlint // This asks whether the variable was set.
		return reply, err
	}
	w.transmit(w.Path(from, to), &gaveUp, func() { w.after(0, to, serving.cancel) })
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	return reply, errTimeout
}
