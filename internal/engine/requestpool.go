package engine

import (
	"iter"
	"slices"
	"time"
)

// A requestPool keeps requests for reuse, so that steady traffic allocates nothing.
//
// Those in use are found by a scan of listed, since a list of their own would slow every call. After a burst most of
// the listed ones are free. They are then shelved: taken out of listed until their next use, and dropped if none comes.
type requestPool struct {
	spare     *request   // a stack
	listed    []*request // those in use, and the free ones that are not shelved
	inUse     int
	shelvedAt time.Duration // 0 while none is
}

const (
	// A scan passes over at most requestsScanned more free requests than it finds in use.
	// Between scans a rank lists more, so that a program with many requests at a time does not shelve them in each round.
	requestsScanned, requestsKept = 64, 4096
	shelfLife                     = time.Second
)

func (e *Engine) newRequest(role role, op string, c *Comm) *request {
	r := e.spare
	if r == nil {
		r = &request{engine: e}
	}
	if r.entry.Owner == nil {
		r.entry.Owner, e.listed = r, append(e.listed, r)
	}
	e.spare, r.next = r.next, nil
	r.setState(fresh)
	r.role, r.op, r.comm = role, op, c
	e.inUse++
	return r
}

// recycle frees a request that is done. Handles on it are then inactive.
func (r *request) recycle() {
	e := r.engine
	r.setState(free)
	r.task = task{}
	r.generation++
	r.next, e.spare = e.spare, r
	e.inUse--
}

// dispose is recycle for one of the engine's own requests, whose buffer is from Engine.buffers.
func (r *request) dispose() {
	if r.role == teamSend {
		r.comm.unsent--
	}
	r.engine.buffers.put(r.buf)
	r.recycle()
}

// shelveRequests shelves all free requests if they outnumber those in use by more than most.
func (e *Engine) shelveRequests(most int) {
	if len(e.listed) <= 2*e.inUse+most {
		return
	}
	// Those that have been used since the last time are on top of the stack.
	for r := e.spare; r != nil && r.entry.Owner != nil; r = r.next {
		r.entry.Owner = nil
	}
	e.listed, e.shelvedAt = slices.DeleteFunc(e.listed, func(r *request) bool { return r.entry.Owner == nil }), e.system.Now()
}

// dropShelved leaves the requests that have been on the shelf for long to the collector.
func (e *Engine) dropShelved() {
	if e.shelvedAt == 0 || e.system.Now()-e.shelvedAt < shelfLife {
		return
	}
	end := &e.spare
	for *end != nil && (*end).entry.Owner != nil {
		end = &(*end).next
	}
	for r := *end; r != nil; r = *end { // one by one, because a stale handle would keep all that follow its own
		*end, r.next = r.next, nil
	}
	e.listed, e.shelvedAt = slices.Clone(e.listed), 0
}

// requestsInUse yields them all. The loop may end and make requests, but must not scan in turn.
func (e *Engine) requestsInUse() iter.Seq[*request] {
	return func(yield func(*request) bool) {
		e.shelveRequests(requestsScanned)
		for _, r := range e.listed {
			if r.state != free && !yield(r) {
				return
			}
		}
	}
}

// pendingCalls yields the requests of callers that are not done.
func (e *Engine) pendingCalls() iter.Seq[*request] {
	return func(yield func(*request) bool) {
		for r := range e.requestsInUse() {
			if r.role < unexpected && r.state != done && !yield(r) {
				return
			}
		}
	}
}
