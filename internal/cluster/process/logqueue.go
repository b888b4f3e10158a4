package process

import (
	"bytes"
	"io"
	"sync"
	"time"
)

// maxQueuedBytes bounds the log lines that wait for their output. It leaves room for a
// full pod to log every result that it could not record.
const maxQueuedBytes = 4 << 20

// A LogQueue is a writer that never blocks. It passes each line to its output on a
// goroutine of its own. If the output stalls, as a pipe does when nobody reads it, lines
// wait in a bounded queue, and those that do not fit are dropped and counted.
type LogQueue struct {
	out         io.Writer
	reportDrops func(lines int)
	done        chan struct{} // It is closed when the goroutine has ended.

	mu         sync.Mutex
	changed    sync.Cond // It signals a new line, or Close.
	lines      [][]byte
	bytes      int // of lines, and of the one being written
	dropped    int
	unreported int // the drops that reportDrops has not yet been told of
	closed     bool
}

// NewLogQueue returns a queue in front of out. When out accepts lines again after some
// were dropped, the queue's goroutine calls reportDrops, which may write to out directly.
func NewLogQueue(out io.Writer, reportDrops func(lines int)) *LogQueue {
	q := &LogQueue{out: out, reportDrops: reportDrops, done: make(chan struct{})}
	q.changed.L = &q.mu
	go q.run()
	return q
}

// Write queues one line, or drops it. It never fails.
func (q *LogQueue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed || q.bytes+len(line) > maxQueuedBytes {
		q.dropped++
		q.unreported++
		return len(line), nil
	}
	q.lines = append(q.lines, bytes.Clone(line))
	q.bytes += len(line)
	q.changed.Signal()
	return len(line), nil
}

// Dropped returns how many lines have been lost, to a full queue or to a failed write.
func (q *LogQueue) Dropped() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.dropped
}

// Close waits until the queued lines have been written, but for no longer than limit.
// Later lines are dropped.
func (q *LogQueue) Close(limit time.Duration) {
	q.mu.Lock()
	q.closed = true
	q.changed.Signal()
	q.mu.Unlock()

	select {
	case <-q.done:
	case <-time.After(limit):
	}
}

func (q *LogQueue) run() {
	defer close(q.done)
	for {
		line, ok := q.next()
		if !ok {
			return
		}
		// Each line gets a write of its own, so that processes that share a pipe do not mix theirs.
		_, err := q.out.Write(line)
		if drops := q.finish(line, err); drops > 0 {
			q.reportDrops(drops)
		}
	}
}

// next waits for a line. It reports false once the queue is closed and empty.
func (q *LogQueue) next() ([]byte, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.lines) == 0 {
		if q.closed {
			return nil, false
		}
		q.changed.Wait()
	}
	line := q.lines[0]
	q.lines[0] = nil
	q.lines = q.lines[1:]
	return line, true
}

// finish accounts for a write, and returns how many drops to report now.
func (q *LogQueue) finish(line []byte, err error) (drops int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.bytes -= len(line)
	if err != nil {
		q.dropped++
		q.unreported++
		return 0
	}
	drops = q.unreported
	q.unreported = 0
	return drops
}
