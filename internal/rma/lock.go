package rma

import "sync/atomic"

// A lockTable is the lock of one target: shared or exclusive.
//
// Each origin has a claim in it. One that meets no conflicting claim in the lock's word has the lock at once. Any other waits for
// its blockers. Those of a shared claim are the exclusive claims that are ahead, since MPI grants a lock whenever none that
// conflicts is held. An exclusive claim waits with a ticket, for all claims but those with later tickets.
//
// So a waiter always knows one rank that it waits for, and the wait is a receive from that rank, which sleeps, shows in the stall
// report, and fails if the rank dies. Whoever changes a claim in a way that may unblock its sleepers sends each an empty message:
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

	ahead       = 1 << 1 // any shared claim, and an exclusive one that holds the lock or may be about to
	ticketShift = 32

	// These stand in place of a blocker.
	granted   = -1
	contested = -2 // no claim has been made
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

// isContested reports whether the lock has claims of both modes.
func (l lockTable) isContested() bool {
	word := l.word.Load()
	return sharedMode.conflicts(word) && word%uint64(exclusiveMode) != 0
}

// enter makes a claim.
func (l lockTable) enter(origin int, m mode) lockStep {
	state, added := &l.claims[origin].state, 1<<ticketShift+uint64(m)
	state.Store(uint64(m) | ahead)
	before := l.word.Add(added) - added
	if !m.conflicts(before) {
		return lockStep{blocker: granted}
	}
	var sleepers []int
	if m == exclusiveMode {
		sleepers = l.stepBack(origin, uint64(m)|before>>ticketShift<<ticketShift)
	}
	step := l.look(origin)
	return lockStep{step.blocker, append(sleepers, step.sleepers...)}
}

// stepBack gives a claim that is ahead its ticket.
func (l lockTable) stepBack(origin int, state uint64) (sleepers []int) {
	l.claims[origin].state.Store(state)
	return l.takeSleepers(origin)
}

// look goes on with a claim that has had to wait.
func (l lockTable) look(origin int) (step lockStep) {
	mine := &l.claims[origin]
	state := mine.state.Load()
	m := modeOf(state)
	blocks := func(rank int) bool {
		other := l.claims[rank].state.Load()
		older := m == exclusiveMode && int32(other>>ticketShift-state>>ticketShift) < 0
		return rank != origin && m.conflicts(other) && (other&ahead != 0 || older)
	}
	for {
		switch step.blocker = l.nearest(blocks, state); {
		case step.blocker != granted:
			asleep := uint64(step.blocker + 1)
			if mine.sleepsOn.Store(asleep); blocks(step.blocker) || !mine.sleepsOn.CompareAndSwap(asleep, 0) {
				return step
			}
		case m == sharedMode:
			return step
		default:
			// A shared claim may have come since, and passed this one. Each stores, and then loads the other, so one of them notices.
			if mine.state.Store(uint64(m) | ahead); !l.hasSharedClaim() {
				return step
			}
			step.sleepers = append(step.sleepers, l.stepBack(origin, state)...)
		}
	}
}

func (l lockTable) hasSharedClaim() bool {
	for rank := range l.claims {
		if modeOf(l.claims[rank].state.Load()) == sharedMode {
			return true
		}
	}
	return false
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

// step does what a request of one of the kinds for locks asks.
func (l lockTable) step(k kind, origin int) lockStep {
	switch k {
	case lockSharedUnlessContested:
		if l.isContested() {
			return lockStep{blocker: contested}
		}
		fallthrough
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
