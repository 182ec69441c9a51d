// Package match pairs messages with receives in the order that MPI requires. It has no clock, lock or I/O.
package match

import (
	"iter"

	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Key is a message's envelope or, with wildcards, a receive's pattern.
type Key struct{ Source, Tag int32 }

// Takes reports whether a receive with pattern k accepts the message.
func (k Key) Takes(message Key) bool {
	return (k.Source == message.Source || k.Source == sentinel.AnySource) && (k.Tag == message.Tag || k.Tag == sentinel.AnyTag)
}

// A view groups a queue's entries by all or part of their keys.
type view int

const (
	byKey view = iota
	bySource
	byTag
	ungrouped
)

func (v view) of(k Key) Key {
	if v == byTag || v == ungrouped {
		k.Source = sentinel.AnySource
	}
	if v == bySource || v == ungrouped {
		k.Tag = sentinel.AnyTag
	}
	return k
}

// An Entry is in at most one Queue. It is part of its owner, so queuing allocates nothing.
type Entry[T any] struct {
	Key     Key
	Owner   T
	arrival uint64
	links   [ungrouped + 1]struct{ prev, next *Entry[T] }
}

// A chain lists entries oldest first, through the links of one view.
type chain[T any] struct{ first, last *Entry[T] }

func (c *chain[T]) append(e *Entry[T], v view) {
	e.links[v].prev, e.links[v].next = c.last, nil
	if c.last == nil {
		c.first = e
	} else {
		c.last.links[v].next = e
	}
	c.last = e
}

func (c *chain[T]) unlink(e *Entry[T], v view) {
	prev, next := e.links[v].prev, e.links[v].next
	if prev == nil {
		c.first = next
	} else {
		prev.links[v].next = next
	}
	if next == nil {
		c.last = prev
	} else {
		next.links[v].prev = prev
	}
}

// An index holds the entries whose arrival is at most upTo.
type index[T any] struct {
	chains map[Key]chain[T]
	upTo   uint64
}

// A search looks at this many of the oldest entries before it turns to an index.
const linearSearch = 4

// A Queue holds either messages or receives. The zero value is empty.
//
// Nearly every search ends at the oldest entry, so the indexes are brought up to date only when a search gets
// further. An entry joins each at most once, which keeps every operation O(1), amortised.
type Queue[T any] struct {
	all      chain[T]
	arrivals uint64
	indexes  *[ungrouped]index[T]
}

// Empty reports whether the queue has no entry.
func (q *Queue[T]) Empty() bool { return q.all.first == nil }

// Oldest is the owner of the oldest entry, which exists.
func (q *Queue[T]) Oldest() T { return q.all.first.Owner }

// Push adds e as the newest entry.
func (q *Queue[T]) Push(e *Entry[T]) {
	q.arrivals++
	e.arrival = q.arrivals
	q.all.append(e, ungrouped)
}

// Remove takes e out.
func (q *Queue[T]) Remove(e *Entry[T]) {
	q.all.unlink(e, ungrouped)
	if q.indexes != nil {
		q.unindex(e)
	}
}

func (q *Queue[T]) unindex(e *Entry[T]) {
	for v := range ungrouped {
		if x := &q.indexes[v]; e.arrival <= x.upTo {
			key := v.of(e.Key)
			c := x.chains[key]
			if c.unlink(e, v); c.first == nil {
				delete(x.chains, key)
			} else {
				x.chains[key] = c
			}
		}
	}
}

// Message returns the oldest message that a receive with this pattern takes, or nil.
func (q *Queue[T]) Message(pattern Key) *Entry[T] {
	e := q.all.first
	for range linearSearch {
		if e == nil || pattern.Takes(e.Key) {
			return e
		}
		e = e.links[ungrouped].next
	}
	v := byKey
	if pattern.Source == sentinel.AnySource {
		v = byTag
	} else if pattern.Tag == sentinel.AnyTag {
		v = bySource
	}
	return q.chains(v)[pattern].first
}

// Receive returns the oldest receive that takes a message with this envelope, or nil.
func (q *Queue[T]) Receive(message Key) *Entry[T] {
	e := q.all.first
	for range linearSearch {
		if e == nil || e.Key.Takes(message) {
			return e
		}
		e = e.links[ungrouped].next
	}
	var oldest *Entry[T]
	chains := q.chains(byKey)
	for v := range ungrouped + 1 {
		if e := chains[v.of(message)].first; e != nil && (oldest == nil || e.arrival < oldest.arrival) {
			oldest = e
		}
	}
	return oldest
}

// chains brings an index up to date.
func (q *Queue[T]) chains(v view) map[Key]chain[T] {
	if q.indexes == nil {
		q.indexes = new([ungrouped]index[T])
	}
	x := &q.indexes[v]
	if x.chains == nil {
		x.chains = map[Key]chain[T]{}
	}
	var oldestNew *Entry[T]
	for e := q.all.last; e != nil && e.arrival > x.upTo; e = e.links[ungrouped].prev {
		oldestNew = e
	}
	for e := oldestNew; e != nil; e = e.links[ungrouped].next {
		c := x.chains[v.of(e.Key)]
		c.append(e, v)
		x.chains[v.of(e.Key)] = c
	}
	x.upTo = q.arrivals
	return x.chains
}

// All yields the owners, oldest first. The loop may remove the entry that it is at.
func (q *Queue[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for e := q.all.first; e != nil; {
			next := e.links[ungrouped].next
			if !yield(e.Owner) {
				return
			}
			e = next
		}
	}
}
