package rma

import "sync/atomic"

// A lockTable is the lock of one target: shared or exclusive, and granted in the order of asking, so that nobody starves.
//
// Each origin has a claim in it. One that meets no conflicting claim in the lock's word has the lock at once. Any other
// has a ticket, and waits for its blockers: the conflicting claims that are ahead, or have older tickets. So a waiter always
// knows one rank that it waits for, and the wait is a receive from that rank, which sleeps, shows in the stall report, and
// fails if the rank dies. Whoever changes a claim in a way that may unblock its sleepers sends each an empty message:
//
//	waiter:  store the blocker in its own sleepsOn, load the blocker's state, receive
//	blocker: store its state, load each sleepsOn, send
//
// Either sees the other's store. Both may, so they swap sleepsOn back to 0, and the message is sent only if the blocker wins.
//
// No method waits, so a server can call them for its origins.
type lockTable struct {
	word   *atomic.Uint64 // | the next ticket (32 bits) | exclusive claims (16) | shared claims (16) |
	claims []claim        // by the origin's rank
}

type claim struct {
	state    atomic.Uint64 // 0, or a mode and either ahead or a ticket; only its origin stores
	sleepsOn atomic.Uint64 // 0, or the blocker's rank plus 1
}

const claimSize = 16

// A mode is also what a claim adds to the word.
type mode uint64

const (
	sharedMode    mode = 1
	exclusiveMode mode = 1 << 16

	ahead       = 1 << 1 // a claim that holds the lock, or has yet to learn its ticket
	ticketShift = 32

	granted = -1 // in place of a blocker
)

// conflicts reports whether a word or a state has a claim that cannot hold the lock together with one of mode m.
func (m mode) conflicts(bits uint64) bool {
	if m == sharedMode {
		return uint32(bits) >= uint32(exclusiveMode)
	}
	return uint32(bits) != 0
}

func modeOf(state uint64) mode { return mode(state) & (sharedMode | exclusiveMode) }

// A lockStep is the outcome of a step. The origin wakes the sleepers, and then receives from the blocker, unless that is granted.
type lockStep struct {
	blocker  int
	sleepers []int
}

// enter makes a claim.
func (l lockTable) enter(origin int, m mode) lockStep {
	state, added := &l.claims[origin].state, 1<<ticketShift+uint64(m)
	state.Store(uint64(m) | ahead)
	before := l.word.Add(added) - added
	if !m.conflicts(before) {
		return lockStep{blocker: granted}
	}
	state.Store(uint64(m) | before>>ticketShift<<ticketShift)
	sleepers := l.takeSleepers(origin) // with older tickets, who took this claim to be ahead
	return lockStep{l.look(origin).blocker, sleepers}
}

// look goes on with a claim that has a ticket.
func (l lockTable) look(origin int) lockStep {
	mine := &l.claims[origin]
	state := mine.state.Load()
	blocks := func(rank int) bool {
		other := l.claims[rank].state.Load()
		return rank != origin && modeOf(state).conflicts(other) && (other&ahead != 0 || int32(other>>ticketShift-state>>ticketShift) < 0)
	}
	for {
		blocker := l.nearest(blocks, state)
		if blocker == granted {
			mine.state.Store(uint64(modeOf(state)) | ahead) // its ticket could otherwise wrap round while it holds the lock
			return lockStep{blocker: granted}
		}
		if mine.sleepsOn.Store(uint64(blocker + 1)); blocks(blocker) || !mine.sleepsOn.CompareAndSwap(uint64(blocker+1), 0) {
			return lockStep{blocker: blocker}
		}
	}
}

// nearest returns the blocker that is likely to be the last to leave, so that a queue wakes one rank at a time.
func (l lockTable) nearest(blocks func(rank int) bool, state uint64) int {
	blocker, least := granted, uint64(0)
	for rank := range l.claims {
		if !blocks(rank) {
			continue
		}
		other := l.claims[rank].state.Load()
		distance := uint64(uint32(state>>ticketShift - other>>ticketShift))
		if other&ahead != 0 {
			distance = 1 << ticketShift
		}
		if blocker == granted || distance < least {
			blocker, least = rank, distance
		}
	}
	return blocker
}

// leave takes a claim back, whether or not it was granted.
func (l lockTable) leave(origin int) lockStep {
	mine := &l.claims[origin]
	if mine.sleepsOn.Load() != 0 { // its wait has failed
		mine.sleepsOn.Store(0)
	}
	m := modeOf(mine.state.Swap(0))
	// A sleeper's claim conflicts with this one, and was counted before it looked.
	if !m.conflicts(l.word.Add(-uint64(m))) {
		return lockStep{blocker: granted}
	}
	return lockStep{granted, l.takeSleepers(origin)}
}

func (l lockTable) takeSleepers(on int) (sleepers []int) {
	for rank := range l.claims {
		if s := &l.claims[rank].sleepsOn; s.Load() == uint64(on+1) && s.CompareAndSwap(uint64(on+1), 0) {
			sleepers = append(sleepers, rank)
		}
	}
	return sleepers
}

// step runs a request of one of the three kinds above.
func (l lockTable) step(k kind, origin int) lockStep {
	switch k {
	case lockShared:
		return l.enter(origin, sharedMode)
	case lockExclusive:
		return l.enter(origin, exclusiveMode)
	case lockAgain:
		return l.look(origin)
	default:
		return l.leave(origin)
	}
}
