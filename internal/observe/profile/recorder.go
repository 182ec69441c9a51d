// Package profile records a rank's calls, and turns the records of all ranks into a table or a timeline.
//
// A rank sends what it has recorded in batches, which are plain values that can travel between hosts.
package profile

import (
	"sync"
	"time"

	"github.com/shmpi/shmpi/internal/observe"
)

// A Batch is what one rank has done since its last one.
type Batch struct {
	Totals  map[string]Total // by operation
	Regions map[string]Total // by name
	Spans   []Span           // only for a trace
	Elapsed time.Duration    // since Init
	Last    bool
}

// A Total sums calls.
type Total struct {
	Calls, Bytes int64
	Time         time.Duration
}

func (t Total) plus(other Total) Total {
	return Total{t.Calls + other.Calls, t.Bytes + other.Bytes, t.Time + other.Time}
}

// A Span is one call or region.
type Span struct {
	Op               string
	Peer, Tag, Bytes int
	Start            int64 // in nanoseconds of Unix time
	Duration         time.Duration
}

const (
	spansPerBatch = 2048
	// flushDelay bounds what is lost with a rank that is killed. It is less than the grace
	// that a launcher gives the other ranks when one fails.
	flushDelay = 100 * time.Millisecond
)

// A Recorder collects one rank's calls. Any goroutine may call its methods.
type Recorder struct {
	send  func(*Batch)
	trace bool
	epoch time.Time

	mu    sync.Mutex
	batch Batch
	timer *time.Timer // runs while the batch is not empty
}

// NewRecorder keeps each call if trace is set, and only totals if not. send must not keep the batch.
// While it blocks, so do the rank's calls, which is what bounds the memory.
func NewRecorder(trace bool, send func(*Batch)) *Recorder {
	r := &Recorder{send: send, trace: trace, epoch: time.Now(), batch: Batch{Totals: map[string]Total{}, Regions: map[string]Total{}}}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.timer = time.AfterFunc(flushDelay, r.Flush)
	return r
}

// Record adds a call or a region.
func (r *Recorder) Record(e observe.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := &r.batch
	if b.Last {
		return
	}
	if len(b.Totals)+len(b.Regions) == 0 {
		r.timer.Reset(flushDelay)
	}
	totals := b.Totals
	if e.Region {
		totals = b.Regions
	}
	totals[e.Op] = totals[e.Op].plus(Total{1, int64(e.Bytes), e.Duration})
	if r.trace {
		start := r.epoch.UnixNano() + int64(e.Start.Sub(r.epoch)) // which setting the clock does not disturb
		if b.Spans = append(b.Spans, Span{e.Op, e.Peer, e.Tag, e.Bytes, start, e.Duration}); len(b.Spans) == spansPerBatch {
			r.flush(false)
		}
	}
}

// Flush sends what there is.
func (r *Recorder) Flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flush(false)
}

// Close sends the last batch.
func (r *Recorder) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flush(true)
}

func (r *Recorder) flush(last bool) {
	b := &r.batch
	if b.Last {
		return
	}
	r.timer.Stop()
	b.Elapsed, b.Last = time.Since(r.epoch), last
	r.send(b)
	clear(b.Totals)
	clear(b.Regions)
	b.Spans = b.Spans[:0]
}
