package engine

import (
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Mutex is a lock in memory that ranks share. It converts to comm.Mutex.
//
// A wait for it is a request like any other, so it advances pending work, sleeps on the rank's bell and shows in a
// snapshot. The word names the holder, which is how a waiter knows whose departure frees the lock, and who is to wake it:
//
//	waiter: arm the bell, Watch the holder's mailbox, set a sleepers bit in the word if that is unchanged, sleep
//	holder: swap the word for 0, and if a sleepers bit was set, ring the watchers
//
// Either the waiter's swap comes first, and the holder then finds it among the watchers, or it fails, and the waiter stays awake.
type Mutex struct {
	word atomic.Uint64 // 0, or a holderID and the sleepers bits; any rank stores
}

const (
	localSleepers  = 1 << iota // of the holder's segment
	remoteSleepers             // of other segments, who cannot be watchers: the holder rings all that it has links to
	heldBit

	sleepers = localSleepers | remoteSleepers
)

// holderID is never 0. It keeps 51 bits of the segment's random id.
func holderID(id ProcessID) uint64 {
	return (id.Segment*segment.MaxRanks+uint64(id.Local))*(2*heldBit) + heldBit
}

// A mutexQueue is this rank's requests for one mutex. Only the first one tries.
type mutexQueue struct {
	queue
	mutex  *Mutex
	holder *Peer // at the last try
}

// Lock takes m. It has done so if it returns nil or an error of class fault.PeerGone, and not after any other.
func (e *Engine) Lock(m *Mutex) (failure *fault.Failure) {
	if me := e.holderID.Load(); me == 0 || m == nil || !m.word.CompareAndSwap(0, me) {
		failure = e.awaitMutex(m)
	}
	acquireForRaceDetector()
	return failure
}

// awaitMutex is called without the lock.
func (e *Engine) awaitMutex(m *Mutex) *fault.Failure {
	const op = "Lock"
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.phase.err(); err != nil {
		return e.null.Failure(op, err)
	}
	failure := fault.Failure{Op: op, Rank: e.me().jobRank(), Peer: sentinel.Undefined}
	if m == nil {
		failure.Err = fault.New(fault.Arg, "the mutex is nil")
		return new(failure)
	}
	r := e.newRequest(locking, op, &e.null)
	r.buf, r.mutexQueue = m.bytes(), e.queueFor(m) // so that the memory counts as in use
	r.moveTo(mutexQueued)
	e.await(r)
	if failure.Err = r.err; r.peer != nil && r.peer.inThisJob() {
		failure.Peer = r.peer.jobRank()
		r.peer.blame(r.err)
	}
	if r.recycle(); failure.Err == nil {
		return nil
	}
	return new(failure)
}

func (e *Engine) queueFor(m *Mutex) *mutexQueue {
	i := slices.IndexFunc(e.locking, func(q *mutexQueue) bool { return q.mutex == m })
	if i < 0 {
		i, e.locking = len(e.locking), append(e.locking, &mutexQueue{mutex: m})
	}
	return e.locking[i]
}

func (e *Engine) advanceMutexes() {
	e.locking = slices.DeleteFunc(e.locking, func(q *mutexQueue) bool {
		for !q.empty() && e.tryMutex(q) {
		}
		return q.empty()
	})
}

// tryMutex reports whether to try again at once.
func (e *Engine) tryMutex(q *mutexQueue) (again bool) {
	word, r := &q.mutex.word, q.first
	seen := word.Load()
	if seen != 0 && (q.holder == nil || holderID(q.holder.endpoint.ID) != seen&^sleepers) {
		q.holder = e.findHolder(seen &^ sleepers)
	}
	switch p := q.holder; {
	case seen == 0:
		if word.CompareAndSwap(0, e.holderID.Load()) {
			r.complete(nil)
		}
	case p == nil:
		r.complete(fault.New(fault.Arg, "the mutex has been overwritten, or is held by a process that this rank has never met"))
	case p.remote == nil && p.mailbox.Gone(), p.remote != nil && p.gone != nil && !p.broken:
		// Those who sleep follow the same holder, and so wake by themselves.
		if word.CompareAndSwap(seen, e.holderID.Load()) {
			r.peer = p
			r.complete(fault.New(fault.PeerGone, "%s left or died while it held the mutex, which the caller now holds", p.name()))
		}
	case p.remote != nil && p.gone != nil: // it may be alive, and would never wake this rank
		r.complete(fault.New(fault.Comm, "the mutex is held by %s, to which the link has failed: %v", p.name(), p.gone))
	case !e.mailbox.Bell.Armed():
		return false
	case p.remote == nil:
		p.mailbox.Watch(e.local)
		return !word.CompareAndSwap(seen, seen|localSleepers)
	default:
		return !word.CompareAndSwap(seen, seen|remoteSleepers)
	}
	return true
}

// findHolder also makes sure that this rank hears when the holder is gone. It returns nil for a stranger.
func (e *Engine) findHolder(id uint64) *Peer {
	if local := int(id / (2 * heldBit) % segment.MaxRanks); local < len(e.locals) && holderID(e.locals[local].endpoint.ID) == id {
		e.locals[local].mailbox.Follow(e.local)
		return &e.locals[local]
	}
	for process, known := range e.known {
		if p := known.Value(); p != nil && holderID(process) == id {
			p.ensureLink()
			return p
		}
	}
	return nil
}

// Unlock panics unless this rank holds m. After Stop it does nothing, since m is then anyone's to take.
func (e *Engine) Unlock(m *Mutex) {
	me := e.holderID.Load()
	if me == 0 {
		return
	}
	releaseForRaceDetector()
	seen := me
	for !m.word.CompareAndSwap(seen, 0) { // not a plain swap, which could undo a waiter's taking over after our Stop
		if seen = m.word.Load(); seen&^sleepers != me {
			if e.holderID.Load() == 0 {
				return
			}
			panic("comm: Unlock of a Mutex that this rank does not hold")
		}
	}
	if seen&localSleepers != 0 {
		e.segment.WakeWatchers(e.local)
	}
	if seen&remoteSleepers != 0 {
		e.mu.Lock()
		defer e.mu.Unlock()
		for _, p := range e.linkedRemotes() { // one whose link is still being made is rung by Peer.share
			p.mailbox.Bell.Ring()
		}
	}
}
