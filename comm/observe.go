package comm

import (
	"sync"
	"time"

	"github.com/shmpi/shmpi/internal/observe"
)

// An Event is a call that has returned, with or without an error. A nonblocking call
// is one event when it has started, and the wait for it is another.
type Event struct {
	// Op is the name of the function or method, such as "Send", "AllreduceOne" or "WaitAll", or that of a [Region].
	Op string
	// Peer and Tag are those of the message, as matched if it has been; Sendrecv gives those of its send.
	// A collective has its root as Peer. Either is Undefined where the call has none.
	//
	// Bytes is what was sent or received: both for Sendrecv, and the whole buffer for Irecv. For a collective
	// it is the rank's own source or, in a broadcast or scatter, its destination. Waits and probes have none.
	Peer, Tag, Bytes int
	Start            time.Time
	Duration         time.Duration
}

// Observe calls f after each call, here or in collectives, that communicates, waits, or makes or frees
// something shared. Queries such as [Comm.Rank] are left out. Unused, it costs a call one load.
//
// f runs on the goroutine that made the call, so on several at once. It may call the library, and
// then sees those calls too. Calls that are under way when stop is called may still reach it.
func Observe(f func(Event)) (stop func()) {
	if f == nil {
		return func() {}
	}
	return observe.Add(func(e observe.Event) { f(Event{e.Op, e.Peer, e.Tag, e.Bytes, e.Start, e.Duration}) })
}

// Region names a stretch of the program's own work, from this call to the first call of end. It gets a row in shmrun's
// profile and a bar in its trace, and [Observe] reports it with name as Op. Regions may nest. Unobserved, one costs a load.
func Region(name string) (end func()) {
	if !observe.On() {
		return func() {}
	}
	span := observe.Begin()
	return sync.OnceFunc(func() { span.EndRegion(name) })
}

// endWait reports a call that took, or tried to take, the result of one request.
func endWait(span observe.Span, op string, s Status) {
	if s.Source == AnySource {
		span.End(op)
	} else {
		span.Moved(op, s.Source, s.Tag, 0)
	}
}
