package mpi

import (
	"slices"
	"sync"
	"sync/atomic"
)

// An orphanage has the requests that were freed while they were active. What
// one receives must be in place when the call returns that lets the program know of it.
type orphanage struct {
	count    atomic.Int32 // of receives
	mu       sync.Mutex
	receives []*request // with something to finish
	others   []*request
}

var orphans orphanage

func (o *orphanage) add(r *request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if r.finish != nil {
		o.receives = append(o.receives, r)
		o.count.Add(1)
		return
	}
	if len(o.others) == cap(o.others) { // so that each is looked at only a few times
		o.others = settleDone(o.others)
		o.others = slices.Grow(o.others, len(o.others))
	}
	o.others = append(o.others, r)
}

func settleDone(list []*request) []*request {
	return slices.DeleteFunc(list, func(r *request) bool {
		if r.done() {
			r.settle()
		}
		return r.settled
	})
}

func (o *orphanage) collect() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.receives = settleDone(o.receives)
	o.count.Store(int32(len(o.receives)))
}

// finish waits for all but the receives that nothing has matched.
func (o *orphanage) finish() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, r := range slices.Concat(o.receives, o.others) {
		r.main.Cancel()
		r.settle()
	}
	o.receives, o.others = nil, nil
	o.count.Store(0)
}
