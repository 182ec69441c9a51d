package mpi

import (
	"slices"
	"sync"
)

// An orphanage has the requests that were freed while they were active.
type orphanage struct {
	mu       sync.Mutex
	requests []*request
}

var orphans orphanage

func (o *orphanage) add(r *request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.requests) == cap(o.requests) { // so that each is looked at only a few times
		o.requests = slices.DeleteFunc(o.requests, func(r *request) bool {
			if r.done() {
				r.settle()
			}
			return r.settled
		})
		o.requests = slices.Grow(o.requests, len(o.requests))
	}
	o.requests = append(o.requests, r)
}

// finish waits for all but the receives that nothing has matched.
func (o *orphanage) finish() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, r := range o.requests {
		r.main.Cancel()
		r.settle()
	}
	o.requests = nil
}
