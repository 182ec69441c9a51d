// Package stall turns what each rank says it waits for into one report. It has no clock and no I/O.
//
// Its types are plain values that can travel between hosts. They name a process by its rank in the job, or by Outsider.
package stall

// rankBits hold any rank of any job.
const rankBits = 24

// Outsider names a rank of another job. It is no rank of this one, and the same for all who name it.
func Outsider(job uint64, rank int) int { return int(job>>(rankBits+1)|1)<<rankBits + rank }

// split undoes Outsider. The job is 0 for this one.
func split(process int) (job, rank int) { return process >> rankBits, process & (1<<rankBits - 1) }

// A State is what is known of a rank as a whole.
type State uint8

// The states. A rank gives Running, Busy or Finalized itself, and its launcher the others.
const (
	Silent    State = iota // it did not answer
	Running                // between Init and Finalize
	Busy                   // inside a call that keeps the engine to itself
	NotJoined              // before Init
	Finalized
	Exited
)

// A Snapshot is one rank at one moment. Only a Running one has calls, messages and communicators.
type Snapshot struct {
	State     State
	Calls     []Call
	MoreCalls int // that were left out
	Messages  []Message
	Comms     []Comm
	Stacks    string // of its goroutines, if they were asked for
}

// A Kind says what a call needs of its peer.
type Kind uint8

// The kinds. A probe counts as a receive.
const (
	Receive Kind = iota
	Send
	Collective
	Meeting // waits for processes that it has no communicator with yet, or for one to end
	Lock    // its peer holds the mutex
)

// A Call is one that has started and not finished.
type Call struct {
	Op       string
	Kind     Kind
	Comm     CommID
	Internal bool   // its messages are the library's own
	Peer     int    // or sentinel.AnySource; of a collective, the root or sentinel.Undefined
	Tag      int    // or sentinel.AnyTag
	Number   uint64 // of a collective, among those on its communicator, from 1
	Awaited  bool   // a goroutine waits for it
	Slept    bool   // that goroutine has gone to sleep
	Site     Site   // of that goroutine, once it has, unless it is a thread of C
}

// A Site is a line of the user's code.
type Site struct {
	File string
	Line int
	Wait string // the function called there, if it waits for a call that was started elsewhere
}

// A Message stands for those with one envelope that have arrived, and that no receive has taken.
type Message struct {
	Comm        CommID
	Internal    bool
	Source, Tag int
	Amount      string // of the oldest, such as "3 float64"
	Count       int
}

// A CommID names a communicator alike on all its members.
type CommID struct {
	First   int // its first member
	Context uint64
}

// A Comm is a rank's view of a communicator.
type Comm struct {
	ID      CommID
	Name    string // empty unless it is predefined
	Entered uint64 // how many collectives the rank has started on it
	// The rank's own group and, on an intercommunicator, the other. Both are nil unless a call or a message names it.
	Local, Remote []int
}

// peers are the ranks that a message can go to, in the communicator's order.
func (c Comm) peers() []int {
	if c.Remote != nil {
		return c.Remote
	}
	return c.Local
}
