// Package front is the memory that the library's Go half shares with its front in C, which does what would take
// longer to reach Go than to finish. The generator writes these types as C structs, so this is their one source.
//
// The front knows no rule of MPI. It acts only where the state says that a call is plainly right, and leaves the rest to Go.
package front

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/rma"
)

// State is a variable of the front's, and so is zero until the runtime starts. Go stores to it, except where a field says otherwise.
type State struct {
	Phase   atomic.Int32 // of the world model
	Running atomic.Bool  // that is initialized, or a session is open
	// LeavesAtExit says that the last session has ended, and the process is still in its job.
	LeavesAtExit atomic.Bool
	ThreadLevel  int32
	// AbortFD is an eventfd. The front writes AbortAsked and an exit code to it, and a goroutine then ends the job.
	AbortFD int32
	// SeveralThreads says that a second thread has entered Go. The front then notes no more. Only the front stores.
	SeveralThreads atomic.Bool

	// By the index of a handle. An object whose index is higher is known only to Go.
	Comms   [Known]Comm
	Types   [Known]Type
	Windows [Known]Window

	Receives Receives
}

// The values of State.Phase.
const (
	BeforeInit = iota
	Initialized
	Finalized
)

const (
	AbortAsked = 1 << 32
	Known      = 1 << 13
)

// A Comm is what never changes about a communicator.
type Comm struct {
	Handle     atomic.Int64 // stored last, and 0 if the entry is not in use
	Rank, Size int32
	Peers      int32 // the ranks that a message can name
	Inter      int32
	// Engine is for short sends, and nil if an observer wants to see them. The collector does not see this pointer, but the handle's.
	Engine *engine.Comm
}

// A Type is what never changes about a committed datatype.
type Type struct {
	Handle                atomic.Int64 // as for Comm
	Size                  int64
	Lower, Extent         int64
	TrueLower, TrueExtent int64
	Dense                 bool // an array of it has no gaps

	Swappable bool   // MPI_Compare_and_swap takes it
	Element   int32  // the handle of the one predefined type that it consists of, or 0
	Number    int32  // the reflect.Kind of that, if the front has its arithmetic
	Operators uint32 // the accumulates that the front may do: a bit for each handle from MPI_SUM on
}

// A Window is one that has not been freed.
type Window struct {
	Handle atomic.Int64 // as for Comm
	Inner  *rma.Window
}

// Receives is a ring of the calls of MPI_Irecv that the front has noted, and Go has yet to post. Go posts them at its next
// entry, which is soon enough, since a receive advances only inside a call. One thread notes, and any thread posts.
//
// Invariant: Posted <= Noted <= Stocked <= Posted+MostNoted.
type Receives struct {
	Noted   atomic.Uint64 // publishes a slot's arguments; only the front stores
	Posted  atomic.Uint64
	Stocked atomic.Uint64 // publishes a slot's Request
	Slots   [MostNoted]Receive
}

// MostNoted spreads the cost of an entry to under a nanosecond for each receive.
const MostNoted = 128

// A Receive has the arguments of MPI_Irecv, and the handle that the call returns.
type Receive struct {
	Address                            uintptr
	Count, Datatype, Source, Tag, Comm int32
	Request                            int32
}

// A Door is one thread's way into Go: see package door. Assembly knows the offsets of the first four fields.
type Door struct {
	Park, Leave uintptr // the code that goes back to the program, the first time and later
	CStack      uintptr
	GoRegisters [4]uintptr // the stack pointer, the frame pointer, the goroutine, and where it goes on
	Closed      bool       // the thread is exiting
	Call        Call
}

// A Call is a call of the ABI on its way into Go and back.
type Call struct {
	Number int32
	Code   int32
	Form   uint8 // Fortran and F08
	// Sections has a bit for each argument that is a Descriptor in place of a buffer, and Written for each buffer that the call writes.
	Sections, Written uint8
	Arguments         *[16]uintptr // as C passes them; only as many as the function takes may be read
	Raised            Handler
}

// The bits of a Call's Form. Those of mpi_f08 have both.
const (
	Fortran = 1 << iota
	F08
)

// A Descriptor is how gfortran, from version 8 on, passes an array of any rank.
type Descriptor struct {
	Base        uintptr
	Offset      int
	ElementSize int
	Version     int32
	Rank, Type  int8
	Attribute   int16
	Span        int           // the bytes that a stride counts
	Dimensions  [15]Dimension // only as many as the rank may be read
}

// A Dimension is one of a Descriptor's.
type Dimension struct{ Stride, Lower, Upper int }

// These are the Numbers of no call of the ABI.
const (
	// Notify calls Notify on a link.Shared, for a front that holds the engine's lock.
	Notify = -1
	// Post posts the receives that have been noted.
	Post = -2
	// Leave comes at the exit of a process for which LeavesAtExit is set.
	Leave = -3
)

// A Handler is an error handler of the program's that a call has raised. The front calls it, once Go has returned,
// so that it may throw or longjmp.
type Handler struct {
	Function uintptr // 0 if there is none
	Object   int64   // the low half is Fortran's handle, since both of our processors are little-endian
	Code     int32
	Decides  bool // the call returns what the handler leaves in Code
}

// A Status is MPI_Status, which is aligned for an int.
type Status struct {
	Source, Tag, Error int32
	Cancelled          int32
	Low, High          uint32 // of the length in bytes
	Unused             [2]int32
}

// SentRequest is the handle of every MPI_Isend that is done when it returns.
const SentRequest = 9<<27 | 1
