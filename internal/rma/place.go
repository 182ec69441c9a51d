package rma

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/simd"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// A place is the memory of a target that one access touches.
type place struct {
	datatype.Buffer
	process *cma.Process // nil if the memory is mapped
}

// pieceSize is how much is packed at once. It stays in the cache, and bounds a message and the time for which a guard is held.
const pieceSize = 32 << 10

// A scratch is room for the work on one piece.
type scratch struct {
	operand, result []byte // objects of their own, since an operator may hand them to C
	sieve           []byte
	runs            []datatype.Run
	ranges          []cma.Range
}

func newScratch() *scratch {
	return &scratch{operand: make([]byte, pieceSize), result: make([]byte, pieceSize)}
}

var scratches = sync.Pool{New: func() any { return newScratch() }}

// view returns n bytes from an offset, if this process can use them where they lie.
func (p place) view(offset, n int) []byte {
	if mem, dense := p.View(); dense && p.process == nil {
		return mem[offset:][:n]
	}
	return nil
}

func (p place) ranges(s *scratch, offset, n int) []cma.Range {
	Copies.Add(1)
	s.runs, s.ranges = p.AppendRuns(s.runs[:0], offset, n), s.ranges[:0]
	for _, r := range s.runs {
		s.ranges = append(s.ranges, cma.Range{Base: uintptr(r.Start), Len: r.Len})
	}
	return s.ranges
}

func (p place) read(s *scratch, dst []byte, offset int) error {
	if p.process == nil {
		p.Pack(dst, offset)
		return nil
	}
	if ranges := p.ranges(s, offset, len(dst)); !p.readThroughGaps(s, dst, offset) {
		return copyError(p.process.Read(dst, ranges))
	}
	return nil
}

// The kernel takes as long for a run as for a copy of bytesPerRun.
const bytesPerRun, largestSieve = 1 << 10, 1 << 20

// readThroughGaps reads all that the scratch's runs span, if that is quicker. It may fail, since a gap need not be mapped.
func (p place) readThroughGaps(s *scratch, dst []byte, offset int) bool {
	low, high := s.runs[0].Start, s.runs[0].End()
	for _, r := range s.runs {
		low, high = min(low, r.Start), max(high, r.End())
	}
	if high-low > min((len(s.runs)-1)*bytesPerRun, largestSieve) {
		return false
	}
	if s.sieve = slices.Grow(s.sieve[:0], high-low)[:high-low]; p.process.Read(s.sieve, []cma.Range{{Base: uintptr(low), Len: high - low}}) != nil {
		return false
	}
	p.At(int(datatype.AddressOf(s.sieve))-low).Pack(dst, offset)
	return true
}

func (p place) write(s *scratch, src []byte, offset int) error {
	if p.process != nil {
		return copyError(p.process.Write(p.ranges(s, offset, len(src)), src))
	}
	p.Unpack(src, offset)
	return nil
}

func copyError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.ESRCH):
		return fault.New(fault.PeerGone, "the target has died")
	default:
		return fault.New(fault.Buffer, "the kernel cannot copy between the origin's buffer and the target's memory: %v", err)
	}
}

// A piece is an access to the packed bytes of a place from an offset on.
type piece struct {
	kind            kind
	op              Op
	offset          int
	operand, result []byte // either may be empty
}

// apply does one piece. c is the target's.
func (w *Window) apply(s *scratch, c *control, p place, x *piece) error {
	switch x.kind {
	case put:
		return p.write(s, x.operand, x.offset)
	case get:
		return p.read(s, x.result, x.offset)
	}
	if err := w.takeGuard(c); err != nil {
		return err
	}
	defer c.dropGuard()
	if len(x.result) > 0 {
		if err := p.read(s, x.result, x.offset); err != nil || len(x.operand) == 0 {
			return err
		}
	}
	operand := x.operand
	switch {
	case x.kind == compareAndSwap:
		if operand = operand[:len(x.result)]; !bytes.Equal(x.result, x.operand[len(x.result):]) {
			return nil
		}
	case x.op.Combiner == nil:
	default:
		if mem := p.view(x.offset, len(operand)); mem != nil {
			x.op.Combine(mem, mem, operand)
			return nil
		}
		return p.combineAside(s, x)
	}
	return p.write(s, operand, x.offset)
}

// combineAside is for a place that has gaps, or is in another process.
func (p place) combineAside(s *scratch, x *piece) error {
	aside := scratches.Get().(*scratch)
	defer scratches.Put(aside)
	old := aside.result[:len(x.operand)]
	if len(x.result) >= len(old) {
		simd.Copy(old, x.result[:len(old)])
	} else if err := p.read(s, old, x.offset); err != nil {
		return err
	}
	x.op.Combine(old, old, x.operand)
	return p.write(s, old, x.offset)
}
