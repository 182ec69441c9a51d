package engine

import (
	"iter"
	"slices"
	"sync"
)

// Pending requests are found by a scan of engine.made, since a list of their own would slow every call.
// After a burst most of those are free. They then go to the shelf, where no scan meets them and the collector may take them.
var shelf = sync.Pool{New: func() any { return new(request) }}

// A scan passes over at most requestsScanned more free requests than it finds open ones.
// Between scans a rank keeps more, so that a program with wide windows does not shelve them in each round.
const requestsScanned, requestsKept = 64, 4096

func (e *engine) unshelveRequest() *request {
	r := shelf.Get().(*request)
	r.entry.Owner, r.shelved, e.made = r, false, append(e.made, r)
	return r
}

// shelveRequests shelves all free requests if they outnumber the open ones by more than so many.
func (e *engine) shelveRequests(most int) {
	if len(e.made) <= 2*e.open+most {
		return
	}
	for r := e.requests; r != nil; r = e.requests {
		e.requests, r.next, r.shelved = r.next, nil, true
		shelf.Put(r)
	}
	e.made = slices.DeleteFunc(e.made, func(r *request) bool { return r.shelved })
}

// pendingRequests yields those of callers' that are not done.
func (e *engine) pendingRequests() iter.Seq[*request] {
	return func(yield func(*request) bool) {
		e.shelveRequests(requestsScanned)
		for _, r := range e.made {
			if r.op != "" && !r.done && !yield(r) {
				return
			}
		}
	}
}
