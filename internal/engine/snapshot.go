package engine

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shmpi/shmpi/internal/observe/stall"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A snapshot lists this many calls, and this many envelopes of unexpected messages.
const mostCalls, mostEnvelopes = 256, 1024

// jobRank is p's rank in the world of this job, or a stall.Outsider.
func (p *Peer) jobRank() int {
	if !p.inThisJob() {
		return stall.Outsider(p.endpoint.Job, int(p.endpoint.Rank))
	}
	return int(p.endpoint.Rank)
}

// Snapshot says what this rank waits for. It changes nothing, and gives up if the lock stays held for that long.
func (e *Engine) Snapshot(patience time.Duration) stall.Snapshot {
	taken := make(chan stall.Snapshot, 1)
	go func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		taken <- e.snapshot()
	}()
	select {
	case s := <-taken:
		return s
	case <-time.After(patience):
		return stall.Snapshot{State: stall.Busy}
	}
}

func (e *Engine) snapshot() stall.Snapshot {
	if e.phase == finalized {
		return stall.Snapshot{State: stall.Finalized}
	}
	s := stall.Snapshot{State: stall.Running}
	var awaited, started []*request
	for r := range e.pendingCalls() {
		switch {
		case r.op == "": // of a goroutine of the library's own
		case len(r.waiters) > 0:
			awaited = append(awaited, r)
		default:
			started = append(started, r)
		}
	}
	named := map[*Comm]bool{}
	for _, r := range append(awaited, started...) {
		if len(s.Calls) == mostCalls {
			s.MoreCalls++
			continue
		}
		named[r.comm.visible()] = true
		s.Calls = append(s.Calls, r.snapshot())
	}
	for c := range e.contexts.all() {
		if c.visible().all == nil {
			continue // still being made
		}
		if !c.unexpected.Empty() {
			named[c.visible()] = true
			s.Messages = c.appendUnexpected(s.Messages)
		}
	}
	for c := range e.contexts.all() {
		if c.all != nil {
			s.Comms = append(s.Comms, c.snapshot(named[c]))
		}
	}
	return s
}

// visible is the communicator that the user knows: c, or the one whose shadow it is.
func (c *Comm) visible() *Comm {
	if c.isShadow() {
		if parent := c.engine.contexts.find(c.context &^ shadowBit); parent != nil {
			return parent
		}
	}
	return c
}

// id is the same on every member: the first of them, and its context.
func (c *Comm) id() stall.CommID {
	if c = c.visible(); c.all == nil {
		return stall.CommID{}
	}
	return stall.CommID{First: c.all[0].Peer.jobRank(), Context: c.all[0].Context}
}

func (c *Comm) snapshot(withRanks bool) stall.Comm {
	s := stall.Comm{ID: c.id(), Entered: c.team.Entered()}
	if c == &c.engine.self {
		s.Name = "Self"
	} else if c.permanent {
		s.Name = "the world"
	}
	if withRanks {
		s.Local = c.jobRanks(c.local)
		if c.IsInter() {
			s.Remote = c.jobRanks(c.members)
		}
	}
	return s
}

func (*Comm) jobRanks(members []member) []int {
	ranks := make([]int, len(members))
	for i, m := range members {
		ranks[i] = m.Peer.jobRank()
	}
	return ranks
}

func (r *request) snapshot() stall.Call {
	c := r.comm
	s := stall.Call{Op: r.op, Kind: stall.Receive, Comm: c.id(), Internal: c.isShadow(), Peer: sentinel.AnySource, Tag: r.tag}
	if r.peer != nil {
		s.Peer = r.peer.jobRank()
	}
	switch r.role {
	case sending:
		s.Kind = stall.Send
	case locking:
		if s.Kind = stall.Lock; r.mutexQueue.holder != nil {
			s.Peer = r.mutexQueue.holder.jobRank()
		}
	case external:
		s.Kind = stall.Meeting
	case collective:
		s.Kind, s.Peer, s.Tag, s.Number = stall.Collective, sentinel.Undefined, sentinel.Undefined, c.team.Entered()
		for ahead := c.calls.first; ahead != nil && ahead != r; ahead = ahead.next {
			s.Number++
		}
		if root := r.arguments().RootMember(); root >= 0 {
			s.Peer = c.all[root].Peer.jobRank()
		}
	}
	if s.Awaited = len(r.waiters) > 0; s.Awaited {
		w := r.waiters[max(slices.IndexFunc(r.waiters, func(w *waiter) bool { return w.done == nil }), 0)]
		if s.Slept, s.Site = w.trail.depth > 0, w.trail.site(r.engine.noCallSites); w.done != nil {
			s.Slept, s.Site.Wait = false, "Done" // the program may be doing anything meanwhile
		}
	}
	return s
}

// appendUnexpected lists each envelope once, with its oldest message.
func (c *Comm) appendUnexpected(list []stall.Message) []stall.Message {
	type envelope struct{ source, tag int }
	places := map[envelope]int{}
	for m := range c.unexpected.All() {
		key := envelope{m.peer.jobRank(), int(m.frame.Tag)}
		if i, listed := places[key]; listed {
			list[i].Count++
		} else if len(list) < mostEnvelopes {
			places[key] = len(list)
			list = append(list, stall.Message{
				Comm: c.id(), Internal: c.isShadow(), Source: key.source, Tag: key.tag, Amount: m.frame.Type.Amount(m.length), Count: 1,
			})
		}
	}
	return list
}

// A trail is the stack of a waiter that has gone to sleep, deep enough to get out of the library.
type trail struct {
	depth   int // 0 until marked
	callers [24]uintptr
}

// mark costs far less than the sleep that follows it.
func (t *trail) mark() {
	const inside = 4 // Callers, mark, and at least two more of the library
	if t.depth == 0 {
		t.depth = runtime.Callers(inside, t.callers[:])
	}
}

// site is where the user's code called the library.
func (t *trail) site(noCallSites bool) (site stall.Site) {
	module := strings.TrimSuffix(reflect.TypeFor[Engine]().PkgPath(), "internal/engine")
	library := []string{
		module + "internal/engine.", module + "internal/construct.", module + "internal/rma.",
		module + "comm.", module + "comm/commio.", module + "collectives.", "runtime.",
	}
	frames := runtime.CallersFrames(t.callers[:t.depth])
	for more := t.depth > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if !slices.ContainsFunc(library, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) }) {
			if !noCallSites { // Go's stack does not reach into C
				site.File, site.Line = f.File, f.Line
			}
			break
		}
		if name := f.Function[strings.LastIndexByte(f.Function, '.')+1:]; strings.HasPrefix(name, "Wait") && strings.HasPrefix(f.Function, module+"comm.") {
			site.Wait = name
		}
	}
	return site
}
