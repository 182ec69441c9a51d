package engine

import "iter"

// A queue lists requests oldest first, through their own prev and next fields. A request is in at most one.
type queue struct{ first, last *request }

func (q *queue) empty() bool { return q.first == nil }

func (q *queue) push(r *request) {
	if r.prev = q.last; q.last == nil {
		q.first = r
	} else {
		q.last.next = r
	}
	q.last = r
}

func (q *queue) insertAfter(at, r *request) {
	if r.prev, r.next = at, at.next; at.next == nil {
		q.last = r
	} else {
		at.next.prev = r
	}
	at.next = r
}

func (q *queue) remove(r *request) {
	if r.prev == nil {
		q.first = r.next
	} else {
		r.prev.next = r.next
	}
	if r.next == nil {
		q.last = r.prev
	} else {
		r.next.prev = r.prev
	}
	r.prev, r.next = nil, nil
}

// all yields the requests. The loop may remove the one that it is at.
func (q *queue) all() iter.Seq[*request] {
	return func(yield func(*request) bool) {
		for r := q.first; r != nil; {
			next := r.next
			if !yield(r) {
				return
			}
			r = next
		}
	}
}
