package engine

import (
	"iter"
	"slices"
	"time"
)

// Pending requests are found by a scan of engine.made, since a list of their own would slow every call. After a burst most
// of those are free. They are then shelved: taken out of engine.made until their next use, and dropped if none comes.
const (
	// A scan passes over at most requestsScanned more free requests than it finds open ones.
	// Between scans a rank lists more, so that a program with wide windows does not shelve them in each round.
	requestsScanned, requestsKept = 64, 4096
	shelfLife                     = time.Second
)

// shelveRequests shelves all free requests if they outnumber the open ones by more than so many.
func (e *Engine) shelveRequests(most int) {
	if len(e.made) <= 2*e.open+most {
		return
	}
	// The free list is a stack, so those that have been used since the last time come first.
	for r := e.requests; r != nil && r.entry.Owner != nil; r = r.next {
		r.entry.Owner = nil
	}
	e.made, e.shelvedAt = slices.DeleteFunc(e.made, func(r *request) bool { return r.entry.Owner == nil }), e.system.Now()
}

// dropShelved leaves the requests that have been on the shelf for long to the collector.
func (e *Engine) dropShelved() {
	if e.shelvedAt == 0 || e.system.Now()-e.shelvedAt < shelfLife {
		return
	}
	end := &e.requests
	for *end != nil && (*end).entry.Owner != nil {
		end = &(*end).next
	}
	for r := *end; r != nil; r = *end { // one by one, because a stale handle would keep all that follow its own
		*end, r.next = r.next, nil
	}
	e.made, e.shelvedAt = slices.Clone(e.made), 0
}

// pendingRequests yields those of callers' that are not done.
func (e *Engine) pendingRequests() iter.Seq[*request] {
	return func(yield func(*request) bool) {
		e.shelveRequests(requestsScanned)
		for _, r := range e.made {
			if r.op != "" && !r.done && !yield(r) {
				return
			}
		}
	}
}
