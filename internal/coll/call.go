package coll

import (
	"sync"

	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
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
	header transport.Header
	skip   int // the result comes from this offset in each operand
}

// Refusal returns a call that takes its turn, and then fails with err.
func Refusal(err error) *Call { return &Call{Kind: Refused, Type: elem.Byte, Parts: &Parts{Err: err}} }

// Parts are the arguments that have an entry for each rank or neighbour.
type Parts struct {
	Dst, Src [][]byte
	Counts   []int // of ReduceScatter, in elements
	Err      error // refuses the call, for a reason that only the caller can see

	sorted [][]byte // room for checkOverlaps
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
	*p = Parts{Dst: p.Dst[:0], Src: p.Src[:0], Counts: p.Counts[:0], sorted: p.sorted}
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
	case !k.scatters:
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

// resultPart returns the part of dst that a piece of an operand, which starts at origin, is for, and that part's offset in the piece.
func (c *Call) resultPart(dst []byte, origin, n int) (part []byte, at int) {
	from, to := max(origin, c.skip), min(origin+n, c.skip+len(dst))
	if from >= to {
		return nil, 0
	}
	return dst[from-c.skip : to-c.skip], from - origin
}
