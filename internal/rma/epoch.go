package rma

import (
	"cmp"
	"slices"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/simd"
)

// An epoch is why this rank may access one target. A fence opens one on all of them instead: see Window.fenced.
type epoch uint32

const (
	closed   epoch = iota
	changing       // a thread is inside Lock or Unlock
	started
	locked
	unchecked // locked, on the program's word that nobody else wants the lock
)

// The front knows these.
const (
	LeastOpen   = int64(started)
	LeastLocked = int64(locked)
)

func (e epoch) isOpen() bool   { return e >= started }
func (e epoch) isLocked() bool { return e >= locked }

// isLenient is for Shared windows, whose programs often use these calls only to order their own loads and stores.
// They may flush without a lock, and fence or free with one.
func (w *Window) isLenient() bool { return w.config.Flavor == Shared }

func (w *Window) refuseOpenLocks() error {
	if w.opened.Load() > 0 && !w.isLenient() {
		return fault.New(ErrSync, "this rank still holds a lock of the window")
	}
	return nil
}

func notLocked(rank int) error {
	return fault.New(ErrSync, "this rank does not hold the lock of rank %d", rank)
}

// Fence is collective. It completes all accesses, and opens an epoch for more, if told to.
func (w *Window) Fence(opens bool) error {
	if err := w.CheckFree(); err != nil {
		return err
	}
	err := cmp.Or(w.flushAll("Win_fence", true), w.barrier("Win_fence"))
	w.fenced.Store(opens)
	return err
}

// Post exposes this rank's memory to the origins. With noCheck, they know that already.
func (w *Window) Post(origins []int, noCheck bool) error {
	w.mu.Lock()
	was := w.exposed
	w.exposed = true
	w.mu.Unlock()
	if was {
		return fault.New(ErrSync, "the window is exposed already")
	}
	var requests []engine.Request
	for _, rank := range origins {
		requests = append(requests, w.messages.Irecv(message("Win_wait", rank, completeTag, nil)))
		if !noCheck {
			requests = append(requests, w.messages.Isend(message("Win_post", rank, postTag, nil)))
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.exposure = requests
	return nil
}

// Wait ends the exposure once every origin has completed its accesses. Unless it blocks, it reports false before that.
func (w *Window) Wait(blocks bool) (ended bool, err error) {
	w.mu.Lock()
	requests, exposed := w.exposure, w.exposed
	w.mu.Unlock()
	if !exposed {
		return false, fault.New(ErrSync, "Win_post has not exposed the window")
	}
	unfinished := func(h engine.Request) bool { return h.State() != engine.Done }
	if !blocks && slices.ContainsFunc(requests, unfinished) {
		w.poll()
		return false, nil
	}
	err = cause(w.comm.Engine().WaitAll(requests))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.exposure, w.exposed = nil, false
	return true, err
}

// Start opens an epoch on the targets, once they have posted. With noCheck, they have done so already.
func (w *Window) Start(targets []int, noCheck bool) (err error) {
	w.mu.Lock()
	if w.started != nil || w.opened.Load() > 0 {
		err = fault.New(ErrSync, "an epoch of Win_start or of a lock is still open")
	} else {
		w.started = append([]int{}, targets...)
	}
	if w.mu.Unlock(); err != nil {
		return err
	}
	w.fenced.Store(false)
	for _, rank := range targets {
		var failure *fault.Failure
		if !noCheck {
			_, _, failure = w.messages.Recv(message("Win_start", rank, postTag, nil))
		}
		if err = cmp.Or(err, cause(failure)); failure == nil {
			w.targets[rank].epoch.Store(uint32(started))
		}
	}
	return err
}

// Complete ends the epoch of Start, even one that has failed.
func (w *Window) Complete() (err error) {
	w.mu.Lock()
	targets := w.started
	w.started = nil
	if w.mu.Unlock(); targets == nil {
		return fault.New(ErrSync, "Win_start has opened no epoch")
	}
	for _, rank := range targets {
		w.targets[rank].epoch.Store(uint32(closed))
		err = cmp.Or(err, w.flush("Win_complete", rank, true), cause(w.messages.Send(message("Win_complete", rank, completeTag, nil))))
	}
	return err
}

// Lock waits for a target's lock, and opens an epoch. With noCheck, no other rank holds or wants one that conflicts.
func (w *Window) Lock(rank int, exclusive, noCheck bool) error {
	if rank == sentinel.ProcNull {
		return nil
	}
	t, err := w.target(rank)
	if err != nil {
		return err
	}
	w.mu.Lock()
	switch {
	case w.started != nil:
		err = fault.New(ErrSync, "an epoch of Win_start is still open")
	case !t.epoch.CompareAndSwap(uint32(closed), uint32(changing)):
		err = fault.New(ErrSync, "this rank holds the lock of rank %d already", rank)
	default:
		w.opened.Add(1)
	}
	if w.mu.Unlock(); err != nil {
		return err
	}
	if w.fenced.Load() {
		w.fenced.Store(false)
	}
	next := unchecked
	if !noCheck || w.isLenient() {
		next, err = locked, w.acquire(rank, exclusive)
	}
	if err != nil {
		next = closed
		w.opened.Add(-1)
	}
	t.epoch.Store(uint32(next))
	return err
}

// Shared locks that overlap without end would starve an exclusive one. So a new one first lets that pass, but only for so
// many tries, since the holders may be waiting for this rank. Each is a poll, or a round trip to a server.
const courtesyPolls, courtesyTrips = 1024, 16

func (w *Window) claim(rank int, exclusive bool) (blocker int, err error) {
	if exclusive {
		return w.stepLock("Win_lock", rank, lockExclusive)
	}
	tries := courtesyPolls
	if w.targets[rank].reach == served {
		tries = courtesyTrips
	}
	for range tries {
		if blocker, err = w.stepLock("Win_lock", rank, lockSharedUnlessContested); blocker != contested {
			return blocker, err
		}
		w.poll()
	}
	return w.stepLock("Win_lock", rank, lockShared)
}

func (w *Window) acquire(rank int, exclusive bool) error {
	blocker, err := w.claim(rank, exclusive)
	for err == nil && blocker != granted {
		if _, _, failure := w.messages.Recv(message("Win_lock", blocker, wakeTag+rank, nil)); failure != nil {
			err = fault.New(failure.Err, "rank %d holds the lock of rank %d, or is ahead in its queue: %v", blocker, rank, failure.Err)
		} else {
			blocker, err = w.stepLock("Win_lock", rank, lockAgain)
		}
	}
	if err != nil {
		_, _ = w.stepLock("Win_lock", rank, unlock) // the first failure says more
	}
	return err
}

// stepLock takes one step in a target's lockTable, and wakes the sleepers.
func (w *Window) stepLock(op string, rank int, k kind) (blocker int, err error) {
	var step lockStep
	if t := &w.targets[rank]; t.reach == served {
		step, err = w.askLock(op, rank, k)
	} else {
		step = t.lock.step(k, w.comm.Rank())
	}
	for _, sleeper := range step.sleepers {
		_ = w.messages.Send(message(op, sleeper, wakeTag+rank, nil)) // one that has died needs no waking
	}
	return step.blocker, err
}

// unlocksPerPoll lets a loop that locks, looks and unlocks make way for the rank that it waits for.
const unlocksPerPoll = 16

// Unlock completes the accesses to a target, and ends the epoch of Lock.
func (w *Window) Unlock(rank int) error {
	if rank == sentinel.ProcNull {
		return nil
	}
	t, err := w.target(rank)
	if err != nil {
		return err
	}
	was := epoch(t.epoch.Load())
	if !was.isLocked() || !t.epoch.CompareAndSwap(uint32(was), uint32(changing)) {
		return notLocked(rank)
	}
	if err = w.flush("Win_unlock", rank, true); was == locked {
		_, failure := w.stepLock("Win_unlock", rank, unlock)
		err = cmp.Or(err, failure)
	}
	t.epoch.Store(uint32(closed))
	if w.opened.Add(-1); w.unlocks.Add(1)%unlocksPerPoll == 0 {
		w.poll()
	}
	return err
}

// LockAll takes a shared lock of each target, or else of none.
func (w *Window) LockAll(noCheck bool) error {
	for rank := range w.targets {
		if err := w.Lock(rank, false, noCheck); err != nil {
			for taken := range rank {
				_ = w.Unlock(taken) // the first failure says more
			}
			return err
		}
	}
	return nil
}

// UnlockAll undoes LockAll.
func (w *Window) UnlockAll() (err error) {
	for rank := range w.targets {
		if !epoch(w.targets[rank].epoch.Load()).isLocked() {
			return notLocked(rank)
		}
	}
	for rank := range w.targets {
		err = cmp.Or(err, w.Unlock(rank))
	}
	return err
}

// Flush completes this rank's accesses to a locked target: at the origin and, if told to, at the target.
func (w *Window) Flush(rank int, atTarget bool) error {
	if rank == sentinel.ProcNull {
		return nil
	}
	t, err := w.target(rank)
	if err != nil {
		return err
	}
	if !epoch(t.epoch.Load()).isLocked() && !w.isLenient() {
		return notLocked(rank)
	}
	defer w.Sync()
	return w.flush("Win_flush", rank, atTarget)
}

// FlushAll is Flush for every target.
func (w *Window) FlushAll(atTarget bool) error {
	if w.opened.Load() == 0 && !w.isLenient() {
		return fault.New(ErrSync, "this rank holds no lock of the window")
	}
	defer w.Sync()
	return w.flushAll("Win_flush", atTarget)
}

// Settle completes the accesses to a target at the origin, in any epoch, so that their buffers are the caller's again.
func (w *Window) Settle(rank int) error {
	if uint(rank) >= uint(len(w.targets)) {
		return nil
	}
	defer w.poll()
	return w.flush("Wait", rank, false)
}

// SettleAll is Settle for every target.
func (w *Window) SettleAll() error { return w.flushAll("Wait", false) }

// Sync is a full memory barrier. A program may call it in a loop until another rank stores, so it also polls.
func (w *Window) Sync() {
	simd.Fence()
	w.poll()
}

func (w *Window) flushAll(op string, atTarget bool) (err error) {
	for rank := range w.targets {
		err = cmp.Or(err, w.flush(op, rank, atTarget))
	}
	return err
}
