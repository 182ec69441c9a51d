// Package coll holds the collective algorithms, and the boards and messages that they run on.
//
// It has no lock and never waits. The engine starts one call at a time on a [Team], and steps it until it is
// done; an algorithm keeps its place between steps. Algorithms see only bytes, an element size and a [Combiner].
package coll

import (
	"fmt"
	"sync"

	"github.com/shmpi/shmpi/internal/elem"
)

// A Kind is one of the collective operations.
type Kind uint8

// The kinds.
const (
	Refused Kind = iota // a call with a bad argument, which only takes its turn
	Barrier
	Scan
	Exscan
	Reduce
	Allreduce
	ReduceScatter
	Bcast
	Gather
	Scatter
	Allgather
	Alltoall
	Gatherv
	Scatterv
	Allgatherv
	Alltoallv
	NeighborAllgather
	NeighborAlltoall
)

// A flow says which members give to which.
type flow uint8

const (
	amongAll flow = iota
	upwards
	toRoot
	fromRoot
	amongNeighbours
)

var kinds = [...]struct {
	name    string
	flow    flow
	reduces bool // has an operator, so all members must have one element type
	deals   bool // the source has a block for each reader
	gathers bool // the destination has a block for each source
	varied  bool // blocks have lengths of their own, and are in Call.Parts
}{
	Refused:           {name: "a call that was refused for its arguments"},
	Barrier:           {name: "Barrier"},
	Scan:              {name: "Scan", flow: upwards, reduces: true},
	Exscan:            {name: "Exscan", flow: upwards, reduces: true},
	Reduce:            {name: "Reduce", flow: toRoot, reduces: true},
	Allreduce:         {name: "Allreduce", reduces: true},
	ReduceScatter:     {name: "ReduceScatter", reduces: true},
	Bcast:             {name: "Bcast", flow: fromRoot},
	Gather:            {name: "Gather", flow: toRoot, gathers: true},
	Scatter:           {name: "Scatter", flow: fromRoot, deals: true},
	Allgather:         {name: "Allgather", gathers: true},
	Alltoall:          {name: "Alltoall", deals: true, gathers: true},
	Gatherv:           {name: "Gatherv", flow: toRoot, gathers: true, varied: true},
	Scatterv:          {name: "Scatterv", flow: fromRoot, deals: true, varied: true},
	Allgatherv:        {name: "Allgatherv", gathers: true, varied: true},
	Alltoallv:         {name: "Alltoallv", deals: true, gathers: true, varied: true},
	NeighborAllgather: {name: "NeighborAllgather", flow: amongNeighbours, gathers: true, varied: true},
	NeighborAlltoall:  {name: "NeighborAlltoall", flow: amongNeighbours, deals: true, gathers: true, varied: true},
}

// A Mode keeps apart calls of one kind that must not match.
type Mode uint8

// The modes.
const (
	Blocking Mode = iota
	Nonblocking
	// Creating is the library's own exchange for a new communicator or window.
	// It treats the two groups of an intercommunicator as one.
	Creating
	// Measuring is the exchange of lengths that an Append or Value form begins with.
	Measuring
)

// A Combiner sets dst to lower op upper, element by element. dst may be either input.
type Combiner interface {
	Combine(dst, lower, upper []byte)
}

// An Op is the Combiner of a typed operator. As a function type it fits in an interface without an allocation.
type Op[T any] func(dst, lower, upper []T)

// Combine implements Combiner.
func (op Op[T]) Combine(dst, lower, upper []byte) {
	n := len(dst)
	op(elem.Slice[T](dst[:n:n]), elem.Slice[T](lower[:n:n]), elem.Slice[T](upper[:n:n]))
}

// A Call is one member's arguments. Bcast has its buffer in both Dst and Src.
type Call struct {
	Kind     Kind
	Mode     Mode
	Quiet    bool // observers hear of it from the caller
	Root     int
	Type     *elem.Type
	Dst, Src []byte
	Op       Combiner
	Parts    *Parts

	// Set by Team.Prepare, which also clears the buffers that this member does not use.
	header header
	skip   int // the result comes from this offset in each operand
}

// Refusal returns a call that takes its turn, and then fails with err.
func Refusal(err error) *Call { return &Call{Kind: Refused, Type: elem.Byte, Parts: &Parts{Err: err}} }

// Parts are the arguments that have an entry for each rank or neighbour.
type Parts struct {
	Dst, Src [][]byte
	Counts   []int // of ReduceScatter, in elements
	Err      error // refuses the call, for a reason that only the caller can see
}

var spareParts = sync.Pool{New: func() any { return new(Parts) }}

// NewParts returns empty Parts for one call. The team takes them back.
func NewParts() *Parts { return spareParts.Get().(*Parts) }

func (c *Call) release() {
	if c.Parts != nil {
		c.Parts.release()
		c.Parts = nil
	}
}

func (p *Parts) release() {
	clear(p.Dst)
	clear(p.Src)
	*p = Parts{Dst: p.Dst[:0], Src: p.Src[:0], Counts: p.Counts[:0]}
	spareParts.Put(p)
}

// in is where the block from source i of n goes.
func (c *Call) in(i, n int) []byte {
	switch k := &kinds[c.Kind]; {
	case !k.gathers:
		return c.Dst
	case k.varied:
		return c.Parts.Dst[i]
	default:
		return block(c.Dst, i, n)
	}
}

// out is the block for reader i of n.
func (c *Call) out(i, n int) []byte {
	switch k := &kinds[c.Kind]; {
	case !k.deals:
		return c.Src
	case k.varied:
		return c.Parts.Src[i]
	default:
		return block(c.Src, i, n)
	}
}

func block(buf []byte, i, n int) []byte {
	size := len(buf) / n
	return buf[i*size:][:size]
}

// window returns the part of dst that a piece of an operand, which starts at origin, is for, and that part's offset in the piece.
func (c *Call) window(dst []byte, origin, n int) (part []byte, at int) {
	from, to := max(origin, c.skip), min(origin+n, c.skip+len(dst))
	if from >= to {
		return nil, 0
	}
	return dst[from-c.skip : to-c.skip], from - origin
}

// A header is what the members of a call must agree on.
type header struct {
	length    int64 // of an operand; of a block, if the kind deals
	code      elem.Code
	root      int16 // a member, or -1; for ReduceScatter, a digest of the counts
	operation       // with a fifth field the compiler would move headers through memory, and stall on their fresh stores
}

type operation struct {
	kind Kind
	mode Mode
}

// agrees leaves the lengths to each pair of members unless they are uniform.
func (h header) agrees(other header, uniform bool) bool {
	if h.code.Matches(other.code) && !kinds[h.kind].reduces {
		other.code = h.code
	}
	if !uniform {
		other.length = h.length
	}
	return h == other
}

func (h header) String() string {
	if int(h.kind) >= len(kinds) {
		return "an unknown call"
	}
	k := &kinds[h.kind]
	text := k.name
	switch {
	case h.kind == Refused:
		return text
	case h.mode == Creating:
		return "the creation of a communicator or window"
	case h.mode == Nonblocking:
		text = "nonblocking " + text
	case h.mode == Measuring && (k.flow == toRoot || k.flow == fromRoot):
		return fmt.Sprintf("an Append or Value form of %s with root %d", text, h.root)
	case h.mode == Measuring:
		return "an Append or Value form of " + text
	}
	if k.varied {
		text += fmt.Sprintf(" of %v", h.code)
	} else if h.kind != Barrier {
		text += " of " + h.code.Amount(int(h.length))
	}
	if h.kind == ReduceScatter && h.root != 0 {
		text += fmt.Sprintf(" with unequal counts (digest %04x)", uint16(h.root))
	} else if k.flow == toRoot || k.flow == fromRoot {
		text += fmt.Sprintf(" with root %d", h.root)
	}
	return text
}
