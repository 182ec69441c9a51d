package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/rma"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// A windowPlan is a program of its own kind: all ranks take one window through phases of locks, fences and
// post-start-complete-wait, while ranks may die. A rank that meets an error leaves the job. A schedule fails unless
//
//   - no two ranks ever hold conflicting locks, and no update is lost;
//   - what was put in an epoch is in place at its end;
//   - every rank that lives comes to its end, with no revoke to help it.
type windowPlan struct {
	sim    *simulation
	flavor rma.Flavor
	phases []func(*windowUser) error
	users  []*windowUser

	holders [][]bool // by target: for each rank that holds its lock, whether exclusively
	updates [][2]int // by target: the additions to guardedSlot and to atomicSlot
}

// A window has these numbers, and then one for each origin.
const guardedSlot, atomicSlot, firstOriginSlot = 0, 1, 2

// A windowUser is one rank's part.
type windowUser struct {
	*rank
	plan   *windowPlan
	window *rma.Window
	slots  []int
	base   int // the displacement of the first
	in     string
	ended  bool
}

var (
	wordLayout = datatype.Basic(datatype.Signed, 8, 8).Compile()
	addition   = rma.Op{Size: 8, Combiner: coll.Op[int](func(dst, lower, upper []int) { dst[0] = lower[0] + upper[0] })}
)

func (s *simulation) runWindows() {
	p := &windowPlan{sim: s, flavor: pick(s, rma.Created, rma.Allocated, rma.Dynamic), holders: make([][]bool, len(s.ranks)), updates: make([][2]int, len(s.ranks))}
	for i := range 1 + s.random.IntN(5) {
		p.phases = append(p.phases, pick(s, p.planLocks, p.planLocks, p.planFence, p.planPosts)(i+1))
	}
	for range pick(s, 0, 0, 1, 1, 2) {
		s.pending = append(s.pending, pendingFault{s.random.IntN(pick(s, 200, 1000, 5000)), (*rank).die})
	}
	for _, r := range s.ranks {
		u := &windowUser{rank: r, plan: p}
		p.users = append(p.users, u)
		r.spawn("main", u.main)
	}
	s.runUntilQuiet()
	for _, u := range p.users {
		if !u.dead && !u.ended {
			s.failf("rank %d waits for good in %s", u.number, u.in)
		}
	}
	s.endIdling()
	s.runUntilQuiet()
	if s.plan.world = new(planned); !s.faulted {
		s.checkUsage()
	}
}

func (u *windowUser) main() {
	s := u.sim
	err := u.call("New", u.create)
	for _, phase := range append(slices.Clip(u.plan.phases), (*windowUser).checkAndFree) {
		if err == nil {
			err = phase(u)
		}
	}
	if u.ended = true; err == nil {
		u.leaveOrIdle()
		return
	}
	if !s.faulted || !errors.Is(err, fault.PeerGone) && !errors.Is(err, fault.Mismatch) {
		s.failf("on rank %d, %s fails for no such reason: %v", u.number, u.in, err)
	}
	u.leave()
}

func (u *windowUser) call(name string, f func() error) error {
	s := u.sim
	s.mayPreempt()
	s.logf("calls %s", name)
	u.in = name
	err := f()
	if s.lastEnd = s.turns; err != nil {
		s.logf("%s fails: %v", name, err)
	}
	return err
}

// calls stops at the first error.
func (u *windowUser) calls(name string, steps ...func() error) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		err = u.call(fmt.Sprintf("%s, step %d", name, i), steps[i])
	}
	return err
}

func (u *windowUser) create() error {
	s, size := u.sim, 8*(firstOriginSlot+len(u.sim.ranks))
	memory, refuses := u.words(size/8), s.chance(0.3)
	config := rma.Config{
		Flavor: u.plan.flavor, Size: size, Unit: 1,
		Operators: func(uint32) (rma.Op, bool) { return addition, true },
		Go:        func(f func()) { u.spawn("server", f) },
		Reach: func(h cma.Handle) (cma.Process, bool) {
			process, ok := h.Process()
			return process, ok && !refuses
		},
	}
	if config.Flavor == rma.Created {
		config.Memory = memory
	}
	w, failure := rma.New(u.world, "New", config)
	if failure != nil {
		return failure.Err
	}
	u.window = w
	switch address, _, _, _ := w.Memory(u.number); config.Flavor {
	case rma.Allocated:
		memory = datatype.Memory(address, size)
	case rma.Dynamic:
		u.base = int(datatype.AddressOf(memory))
		if err := w.Attach(uintptr(u.base), size); err != nil {
			return err
		}
	}
	u.slots = elem.Slice[int](memory)
	return w.Fence(false)
}

// words returns zeroed memory that a datatype can address.
func (u *windowUser) words(n int) []byte {
	memory := u.sim.mappedBytes(8 * n)
	clear(memory)
	return memory
}

func (u *windowUser) word(value int) (*int, datatype.Buffer) {
	memory := u.words(1)
	word := &elem.Slice[int](memory)[0]
	*word = value
	return word, wordLayout.Buffer(datatype.AddressOf(memory), 1)
}

func (p *windowPlan) slot(target, slot int) rma.Location {
	return rma.Location{Rank: target, Displacement: p.users[target].base + 8*slot, Layout: wordLayout.Buffer(0, 1)}
}

func (p *windowPlan) planLocks(int) func(*windowUser) error {
	s := p.sim
	targets := 1 + s.random.IntN(len(s.ranks))
	return func(u *windowUser) (err error) {
		for n := s.random.IntN(5); n > 0 && err == nil; n-- {
			if target := s.random.IntN(targets); s.chance(0.15) {
				err = u.underAllLocks(target)
			} else {
				err = u.underLock(target, s.chance(0.5))
			}
		}
		if err != nil {
			return err
		}
		return u.call("Fence after locks", func() error { return u.window.Fence(false) })
	}
}

// hold notes that a lock has been granted, and returns what notes that it is about to be given back.
func (p *windowPlan) hold(target int, exclusive bool) (release func() error) {
	if len(p.holders[target]) > 0 && (exclusive || slices.Contains(p.holders[target], true)) {
		p.sim.failf("the lock of rank %d is granted, exclusively: %v, although it has the holders %v", target, exclusive, p.holders[target])
	}
	p.holders[target] = append(p.holders[target], exclusive)
	return func() error {
		p.holders[target] = p.holders[target][1:]
		return nil
	}
}

func (u *windowUser) underLock(target int, exclusive bool) error {
	w, p := u.window, u.plan
	name := fmt.Sprintf("Lock of rank %d, exclusive: %v", target, exclusive)
	if err := u.call(name, func() error { return w.Lock(target, exclusive, false) }); err != nil {
		return err
	}
	release, work := p.hold(target, exclusive), func() error { return u.addAtomically(target) }
	if exclusive {
		work = func() error { return u.addUnderLock(target) }
	}
	return u.calls(name, work, release, func() error { return w.Unlock(target) })
}

func (u *windowUser) underAllLocks(target int) error {
	if err := u.call("LockAll", func() error { return u.window.LockAll(false) }); err != nil {
		return err
	}
	steps := []func() error{func() error { return u.addAtomically(target) }}
	for rank := range u.plan.users {
		steps = append(steps, u.plan.hold(rank, false))
	}
	return u.calls("LockAll", append(steps, u.window.UnlockAll)...)
}

// addUnderLock loses updates unless the lock excludes all others, and completes its accesses before it is given back.
func (u *windowUser) addUnderLock(target int) error {
	w, at := u.window, u.plan.slot(target, guardedSlot)
	value, buffer := u.word(0)
	u.plan.updates[target][guardedSlot]++
	return u.calls("an update",
		func() error { return w.Get(at, buffer) },
		func() error { return w.Flush(target, u.sim.chance(0.5)) },
		func() error { *value++; return w.Put(at, buffer) })
}

func (u *windowUser) addAtomically(target int) error {
	_, one := u.word(1)
	_, old := u.word(0)
	u.plan.updates[target][atomicSlot]++
	return u.window.Accumulate(u.plan.slot(target, atomicSlot), addition, one, pick(u.sim, old, datatype.Buffer{}))
}

// pickEdges returns the targets of each origin, and the origins of each target.
func (p *windowPlan) pickEdges() (targets, origins [][]int) {
	n := len(p.sim.ranks)
	targets, origins = make([][]int, n), make([][]int, n)
	for edge := range n * n {
		if origin, target := edge/n, edge%n; p.sim.chance(0.4) {
			targets[origin], origins[target] = append(targets[origin], target), append(origins[target], origin)
		}
	}
	return targets, origins
}

func (u *windowUser) putTo(targets []int, value int) func() error {
	return func() (err error) {
		for i := 0; i < len(targets) && err == nil; i++ {
			_, buffer := u.word(value)
			err = u.window.Put(u.plan.slot(targets[i], firstOriginSlot+u.number), buffer)
		}
		return err
	}
}

// expect checks what the origins have put, unless one may have failed to say so.
func (u *windowUser) expect(origins []int, wanted func(got int) bool) func() error {
	return func() error {
		for _, origin := range origins {
			if got := u.slots[firstOriginSlot+origin]; !wanted(got) && !u.sim.faulted {
				u.sim.failf("after %s, rank %d has %d from rank %d", u.in, u.number, got, origin)
			}
		}
		return nil
	}
}

func (p *windowPlan) planFence(phase int) func(*windowUser) error {
	targets, origins := p.pickEdges()
	return func(u *windowUser) error {
		fence := func(opens bool) func() error { return func() error { return u.window.Fence(opens) } }
		return u.calls("a fenced epoch", fence(true), u.putTo(targets[u.number], phase), fence(false),
			u.expect(origins[u.number], func(got int) bool { return got == phase }))
	}
}

func (p *windowPlan) planPosts(phase int) func(*windowUser) error {
	targets, origins := p.pickEdges()
	return func(u *windowUser) error {
		w, me := u.window, u.number
		wait := func() (err error) {
			for ended := false; !ended && err == nil; u.sim.yield() {
				ended, err = w.Wait(u.sim.chance(0.5))
			}
			return err
		}
		return u.calls("a posted epoch",
			u.expect(origins[me], func(got int) bool { return got < phase }),
			func() error { return w.Post(origins[me], false) },
			func() error { return w.Start(targets[me], false) },
			u.putTo(targets[me], phase), w.Complete, wait,
			u.expect(origins[me], func(got int) bool { return got == phase }),
			func() error { return w.Fence(false) })
	}
}

func (u *windowUser) checkAndFree() error {
	if got, want := [2]int(u.slots), u.plan.updates[u.number]; got != want && !u.sim.faulted {
		u.sim.failf("the counters of rank %d are %v, want %v", u.number, got, want)
	}
	return u.call("Free", u.window.Free)
}
