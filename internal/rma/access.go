package rma

import (
	"math/bits"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Location is data in a target's window.
type Location struct {
	Rank, Displacement int
	Layout             datatype.Buffer // at address 0
}

// An Op is the operator of an accumulate, on packed elements.
type Op struct {
	coll.Combiner        // nil to replace the elements
	Size          int    // of an element
	Code          uint32 // for Config.Operators
}

// An access is the arguments of any one-sided call.
type access struct {
	kind            kind
	op              Op
	at              Location
	operand, result datatype.Buffer // either may be none
	length          int             // of what is touched at the target
}

// Put writes src to the target. As for each access, an error for the arguments means that nothing has been touched,
// and only the end of the epoch or a flush says that it is complete.
func (w *Window) Put(at Location, src datatype.Buffer) error {
	return w.access(&access{kind: put, at: at, operand: src, length: src.Len()})
}

// Get reads from the target to dst.
func (w *Window) Get(at Location, dst datatype.Buffer) error {
	return w.access(&access{kind: get, at: at, result: dst, length: at.Layout.Len()})
}

// Accumulate combines the target's elements with the operand's, each atomically, and gives the result what they were.
// It leaves out the step for which there is no buffer.
func (w *Window) Accumulate(at Location, op Op, operand, result datatype.Buffer) error {
	a := &access{kind: accumulate, op: op, at: at, operand: operand, result: result, length: operand.Len()}
	if result.Exists() {
		a.length = at.Layout.Len()
	}
	return w.access(a)
}

// CompareAndSwap stores value in one element if that equals expected, and gives the result what it was.
func (w *Window) CompareAndSwap(at Location, value, expected []byte, result datatype.Buffer) error {
	a := &access{kind: compareAndSwap, at: at, result: result, length: len(value)}
	t, p, err := w.admit(a)
	if t == nil {
		return err
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	x := a.piece(s, 0, a.length)
	x.operand = append(append(s.operand[:0], value...), expected...)
	return w.do(s, t, p, a, &x)
}

func (w *Window) access(a *access) error {
	t, p, err := w.admit(a)
	if t == nil {
		return err
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for offset, step := 0, a.step(t, p); offset < a.length && err == nil; offset += step {
		x := a.piece(s, offset, min(step, a.length-offset))
		err = w.do(s, t, p, a, &x)
	}
	return err
}

// step is the length of a's pieces.
func (a *access) step(t *target, p place) int {
	_, denseOperand := a.operand.View()
	_, denseResult := a.result.View()
	_, denseTarget := p.View()
	switch {
	case a.kind == accumulate:
		return pieceSize / a.op.Size * a.op.Size
	case t.reach != served && denseOperand && denseResult && (denseTarget || p.process == nil):
		return a.length
	default:
		return pieceSize
	}
}

// piece uses the origin's buffers where they lie, unless they have gaps.
func (a *access) piece(s *scratch, offset, n int) piece {
	x := piece{kind: a.kind, op: a.op, offset: offset}
	if n := min(n, a.operand.Len()-offset); n > 0 {
		if x.operand = (place{Buffer: a.operand}).view(offset, n); x.operand == nil {
			x.operand = s.operand[:n]
			a.operand.Pack(x.operand, offset)
		}
	}
	if a.result.Exists() {
		if x.result = (place{Buffer: a.result}).view(offset, n); x.result == nil {
			x.result = s.result[:n]
		}
	}
	return x
}

func (w *Window) do(s *scratch, t *target, p place, a *access, x *piece) error {
	if t.reach == served {
		return w.ask(s, a, p, x)
	}
	err := w.apply(s, t.control, p, x)
	if _, dense := a.result.View(); !dense && err == nil {
		a.result.Unpack(x.result, x.offset)
	}
	return err
}

// admit checks an access, and finds its place. It returns no target if there is nothing to do.
func (w *Window) admit(a *access) (*target, place, error) {
	rank := a.at.Rank
	if rank == sentinel.ProcNull {
		return nil, place{}, nil
	}
	t, err := w.target(rank)
	switch room := a.at.Layout.Len(); {
	case err != nil:
	case !w.fenced.Load() && !epoch(t.epoch.Load()).isOpen():
		err = fault.New(ErrSync, "no fence, lock or Win_start has opened an epoch on rank %d", rank)
	case a.operand.Len() > room:
		err = fault.New(fault.Truncated, "the origin's %d bytes do not fit the target's %d", a.operand.Len(), room)
	case a.result.Exists() && a.result.Len() < room:
		err = fault.New(fault.Truncated, "the target's %d bytes do not fit the origin's %d", room, a.result.Len())
	case a.length == 0:
	case t.reach == copied && w.comm.HasLeft(rank): // another process may have its id by now
		err = fault.New(fault.PeerGone, "rank %d has left the job or died", rank)
	default:
		var p place
		if p, err = w.find(t, a.at); err == nil {
			return t, p, nil
		}
	}
	return nil, place{}, err
}

// find returns the place of data that are not empty, if they lie in the window.
func (w *Window) find(t *target, at Location) (place, error) {
	high, offset := bits.Mul64(uint64(at.Displacement), uint64(t.unit))
	b := at.Layout.At(int(offset))
	span, ok := b.Span()
	switch {
	case ok && w.config.Flavor == Dynamic && t.reach == served:
		return place{Buffer: b}, w.askIfAttached(at.Rank, b, span)
	case ok && w.config.Flavor == Dynamic:
		return w.findAttached(at.Rank, b, span)
	case !ok || high != 0 || int(offset) < 0:
		return place{}, fault.New(ErrRange, "the displacement %d is outside the window of rank %d", at.Displacement, at.Rank)
	case span.Start < 0 || span.End() > t.size:
		return place{}, fault.New(ErrRange, "the call touches bytes %d to %d, and the window of rank %d has %d", span.Start, span.End()-1, at.Rank, t.size)
	case t.reach == copied:
		return place{b.At(int(t.base)), &t.process}, nil
	default:
		return place{Buffer: b.At(int(t.base))}, nil
	}
}
