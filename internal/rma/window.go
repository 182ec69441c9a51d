package rma

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// A Flavor says where a window's memory comes from.
type Flavor uint8

// The flavors, in MPI's order.
const (
	Created   Flavor = iota // the program's own
	Allocated               // from the rank's heap
	Dynamic                 // attached later
	Shared                  // a part of an Array
)

// A Config is one member's arguments for New.
type Config struct {
	Flavor    Flavor
	Memory    []byte // if Created
	Size      int    // if Allocated or Shared
	Alignment int    // if Allocated: a power of two, or 0
	Unit      int    // the bytes that a displacement counts
	Refusal   error  // fails every member
	// Unused says that no rank will lock or access this one, which therefore needs no server.
	Unused bool

	// Operators finds the operator of an accumulate by its Op.Code, or returns false.
	Operators func(code uint32) (Op, bool)
	// A simulation replaces these: the go statement, and cma.Handle.Process.
	Go    func(func())
	Reach func(cma.Handle) (cma.Process, bool)
}

// A Window is one member's view of the memory that all have exposed. Goroutines may use it at once, as far as MPI lets threads.
//
// The C library's front reads the fields that its generator lists, and does the plainest accesses to mapped targets itself.
type Window struct {
	targets []target
	fenced  atomic.Bool  // a fence has opened an epoch on every target
	opened  atomic.Int64 // the targets that are locked, or about to be
	me      uint32       // this rank's name in a guard
	asks    bool         // some target is served

	config   Config
	comm     *engine.Comm // the window's own
	messages *engine.Comm // its shadow
	array    *Array       // if Shared
	owned    [][]byte     // from Alloc
	regions  []region     // room for those that this rank attaches, also from Alloc
	server   engine.Request
	serving  bool
	probe    cma.Lease // through which the others find out whether they can copy

	mu       sync.Mutex // guards what follows, and is never held across a call that waits
	started  []int      // the targets of the access epoch; nil outside one
	exposure []engine.Request
	exposed  bool

	unlocks atomic.Uint32
	replies atomic.Uint32 // numbers them
}

// A target is how this rank reaches one member.
type target struct {
	epoch      atomic.Uint32
	reach      reach
	base       uintptr // in this process if mapped, and otherwise in the target's
	size, unit int
	control    *control // nil if served
	lock       lockTable
	process    cma.Process // if copied
	remote     *servedTarget
}

type reach uint8

const (
	mapped reach = iota
	copied
	served
)

// The front knows these.
const (
	Mapped = int64(mapped)
	Served = int64(served)
)

// A control block starts with this, and goes on with the claims of its lockTable. Any origin stores.
type control struct {
	guard atomic.Uint32 // 0, or its holder's rank plus 1
	// Under the guard: the memory that is attached, in the order of addresses.
	regions  segment.Ref
	attached int
	_        [segment.FalseSharingRange - 24]byte

	lockWord atomic.Uint64
}

const controlSize = segment.FalseSharingRange + 8

// An offer is what a member tells the others about its memory.
type offer struct {
	control, memory segment.Ref // the second is 0 for private memory
	address         uintptr
	size, unit      int
	probe           cma.Handle
	unused          bool
}

// New is collective, and fails on every member or on none.
func New(c *engine.Comm, op string, config Config) (*Window, *fault.Failure) {
	if failure := c.UsableIntra(op); failure != nil {
		return nil, failure
	}
	if config.Go == nil {
		config.Go, config.Reach = func(f func()) { go f() }, cma.Handle.Process
	}
	w := &Window{config: config, me: uint32(c.Rank() + 1)}
	control, err := w.alloc(c.Engine(), controlSize+c.Size()*claimSize)
	if err = cmp.Or(config.Refusal, err); err == nil && config.Flavor == Allocated {
		var room []byte
		if room, err = w.alloc(c.Engine(), WithRoomToAlign(config.Size, config.Alignment)); err == nil {
			w.config.Memory = Align(room, config.Alignment)[:config.Size]
		}
	}
	own, failure := construct.Split(c, op, construct.SplitArgs{Digest: uint64(config.Flavor) + 1, Err: err})
	if failure != nil {
		w.freeMemory(c.Engine())
		return nil, failure
	}
	w.comm, w.messages = own, own.Shadow()
	if failure = w.connect(op, control); failure != nil {
		w.release(false)
		return nil, failure
	}
	return w, nil
}

func (w *Window) alloc(e *engine.Engine, n int) ([]byte, error) {
	mem, err := e.Alloc(elem.Byte, n)
	if err == nil {
		w.owned = append(w.owned, mem)
	}
	return mem, err
}

// connect finds the way to each member, and starts this one's server if anyone needs it.
func (w *Window) connect(op string, control []byte) (failure *fault.Failure) {
	c, e := w.comm, w.comm.Engine()
	if w.config.Flavor == Shared {
		if w.array, failure = NewArray(c, elem.Byte, w.config.Size); failure != nil {
			return failure
		}
		w.config.Memory = w.array.Parts(c.Rank(), c.Rank()+1)
	}
	mem := w.config.Memory
	mine := offer{e.Locate(control), e.Locate(mem), datatype.AddressOf(mem), len(mem), w.config.Unit, cma.Handle{}, w.config.Unused}
	if w.config.Flavor == Dynamic || w.config.Flavor == Created && mine.memory == 0 && len(mem) > 0 {
		mine.probe = w.probe.Grant(control[segment.FalseSharingRange-1:]) // a byte of padding
		defer w.probe.End()
	}
	offers, failure := construct.Allgather(c, op, mine)
	if failure != nil {
		return failure
	}
	w.targets = make([]target, len(offers))
	needsServer := false
	for rank := range offers {
		w.findWay(rank, &offers[rank], len(control))
		needsServer = needsServer || w.targets[rank].reach == served && !offers[rank].unused
	}
	needs, failure := construct.Allgather(c, op, needsServer)
	if failure == nil && slices.Contains(needs, true) && !w.config.Unused {
		w.startServer()
	}
	return failure
}

func (w *Window) findWay(rank int, o *offer, controlLength int) {
	t, block := &w.targets[rank], w.comm.Resolve(rank, o.control, controlLength)
	t.base, t.size, t.unit, t.reach = o.address, o.size, o.unit, served
	switch {
	case block == nil:
	case rank == w.comm.Rank():
		t.reach = mapped
	case o.size == 0 && w.config.Flavor != Dynamic:
		t.reach, t.base = mapped, 0
	case w.array != nil:
		t.reach, t.base = mapped, datatype.AddressOf(w.array.Parts(rank, rank+1))
	case o.memory != 0:
		if mem := w.comm.Resolve(rank, o.memory, o.size); mem != nil {
			t.reach, t.base = mapped, datatype.AddressOf(mem)
		}
	default:
		if process, ok := w.config.Reach(o.probe); ok {
			t.reach, t.process = copied, process
		}
	}
	if t.reach == served {
		t.remote, w.asks = new(servedTarget), true
		return
	}
	t.control = segment.View[control](block)
	t.lock = lockTable{&t.control.lockWord, elem.Slice[claim](block[controlSize:])}
}

// Flavor is that of the Config.
func (w *Window) Flavor() Flavor { return w.config.Flavor }

// Size is the number of members.
func (w *Window) Size() int { return len(w.targets) }

// Memory returns a member's memory, if this rank can load from it and store to it, and its unit.
func (w *Window) Memory(rank int) (address uintptr, size, unit int, err error) {
	t, err := w.target(rank)
	switch {
	case err != nil:
		return 0, 0, 0, err
	case w.array != nil: // an empty part has its place too
		return datatype.AddressOf(w.array.Parts(0, w.Size())) + uintptr(len(w.array.Parts(0, rank))), t.size, t.unit, nil
	case t.reach == mapped:
		return t.base, t.size, t.unit, nil
	default:
		return 0, 0, t.unit, nil
	}
}

func (w *Window) target(rank int) (*target, error) {
	if uint(rank) >= uint(len(w.targets)) {
		return nil, fault.New(fault.Rank, "no such rank as %d: they run from 0 to %d", rank, len(w.targets)-1)
	}
	return &w.targets[rank], nil
}

func (w *Window) barrier(op string) error {
	return cause(w.comm.Collective(op, &coll.Call{Kind: coll.Barrier, Type: elem.Byte}))
}

// cause is the error of a call on the window's own communicator, which the program does not know.
func cause(failure *fault.Failure) error {
	if failure == nil {
		return nil
	}
	return failure.Err
}

// CheckFree says why the window may not be freed yet, if so.
func (w *Window) CheckFree() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.started != nil || w.exposed {
		return fault.New(ErrSync, "an epoch of Win_start or Win_post is still open")
	}
	return w.refuseOpenLocks()
}

// Free is collective. The window is gone even if it fails.
func (w *Window) Free() error { return w.free("Win_free") }

func (w *Window) free(op string) error {
	err := w.flushAll(op, true)
	failure := w.barrier(op)
	w.release(failure == nil)
	return cmp.Or(err, failure)
}

// release gives the memory back only if it is unused, which is to say that no other member can still touch it.
func (w *Window) release(unused bool) {
	if w.serving {
		w.stopServer()
		_, _ = w.server.Wait(context.Background()) // a promise cannot fail
	}
	if w.array != nil {
		_ = w.array.Free() // it fails only while a request of the program's uses the memory, which then stays
	}
	if _ = w.comm.Free(); unused { // it fails only once the engine has stopped
		w.freeMemory(w.comm.Engine())
	}
}

func (w *Window) freeMemory(e *engine.Engine) {
	for _, mem := range append(w.owned, elem.Bytes(w.regions)) {
		_ = e.Free(mem) // as for the array
	}
}

// Abandon is for a rank that leaves its job without Free. Once the request is done, no other needs its memory.
// One that holds a lock is not to wait, so that those who want that lock fail instead.
func (w *Window) Abandon() engine.Request {
	if w.config.Flavor == Shared || w.CheckFree() != nil {
		return engine.Request{}
	}
	_ = w.flushAll("Finalize", true) // nobody is left to hear of a failure
	return w.comm.Icollective("Finalize", &coll.Call{Kind: coll.Barrier, Type: elem.Byte})
}
