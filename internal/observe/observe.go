// Package observe tells those who ask about each call that finishes in this process.
package observe

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shmpi/shmpi/internal/sentinel"
)

// An Event is a finished call or region.
type Event struct {
	Op               string
	Peer, Tag, Bytes int
	Start            time.Time
	Duration         time.Duration
	Region           bool // a stretch of the program's own work, whose name is Op
}

type observer struct{ see func(Event) }

var (
	observers atomic.Pointer[[]*observer] // nil if there is none; a list never changes once it is stored
	changing  sync.Mutex
)

// On reports whether anyone observes.
func On() bool { return observers.Load() != nil }

func current() []*observer {
	if list := observers.Load(); list != nil {
		return *list
	}
	return nil
}

// Add has see called for each event, until stop.
func Add(see func(Event)) (stop func()) {
	o := &observer{see}
	change(func(list []*observer) []*observer { return append(list, o) })
	return func() {
		change(func(list []*observer) []*observer {
			return slices.DeleteFunc(list, func(other *observer) bool { return other == o })
		})
	}
}

func change(edit func([]*observer) []*observer) {
	changing.Lock()
	defer changing.Unlock()
	if list := edit(slices.Clone(current())); len(list) > 0 {
		observers.Store(&list)
	} else {
		observers.Store(nil)
	}
}

// A Span is a call under way. The zero Span is one that nobody observes.
type Span struct{ start time.Time }

// Begin starts a call.
func Begin() Span {
	if !On() {
		return Span{}
	}
	return Span{time.Now()}
}

// End reports a call that has no peer and no data. See Moved.
func (s Span) End(op string) { s.Moved(op, sentinel.Undefined, sentinel.Undefined, 0) }

// Moved reports the call. The caller holds no lock, because observers may call the library.
func (s Span) Moved(op string, peer, tag, bytes int) {
	if !s.start.IsZero() {
		s.report(Event{Op: op, Peer: peer, Tag: tag, Bytes: bytes})
	}
}

// EndRegion is End for a region.
func (s Span) EndRegion(name string) {
	if !s.start.IsZero() {
		s.report(Event{Op: name, Peer: sentinel.Undefined, Tag: sentinel.Undefined, Region: true})
	}
}

func (s Span) report(event Event) {
	event.Start, event.Duration = s.start, time.Since(s.start)
	for _, o := range current() {
		o.see(event)
	}
}
