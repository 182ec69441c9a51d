package mpiio

import (
	"sync"

	"github.com/shmpi/shmpi/internal/datatype"
)

const (
	// stageSize is how much is packed at once. A system call's own cost is under 1% of that of copying it.
	stageSize = 256 << 10
	// To read through a gap of up to widestGap is quicker than another system call.
	widestGap = 4 << 10
)

// A scratch is room for one transfer.
type scratch struct {
	stage, sieve [stageSize]byte
	runs         []datatype.Run
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// bytes returns n of a transfer's data from an offset on: where they lie, or else in the stage, where a write finds them packed.
func (s *scratch) bytes(t *transfer, offset, n int) []byte {
	if own, dense := t.Data.View(); dense {
		return own[offset:][:n]
	}
	if t.Writes {
		t.Data.Pack(s.stage[:n], offset)
	}
	return s.stage[:n]
}

// deliver follows a read into what bytes has returned.
func (t *transfer) deliver(read []byte, offset int) {
	if _, dense := t.Data.View(); !dense {
		t.Data.Unpack(read, offset)
	}
}

// span is the part of the file that covers a transfer which is not empty.
func (t *transfer) span() datatype.Run {
	if !t.ascends {
		span, _ := t.layout.Span()
		return span
	}
	first := t.layout.Address(t.start)
	return datatype.Run{Start: first, Len: t.layout.Address(t.start+t.length-1) + 1 - first}
}

// runAlone does a transfer with this rank's own system calls.
func (f *File) runAlone(t *transfer) (done int, err error) {
	if t.length == 0 {
		return 0, nil
	}
	if t.atomic {
		f.exclusion.Lock()
		defer f.exclusion.Unlock()
		span := t.span()
		unlock, err := f.lock(span.Start, span.Len, t.Writes)
		if err != nil {
			return 0, err
		}
		defer unlock()
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	step := stageSize
	if _, dense := t.Data.View(); dense && t.ascends && t.span().Len == t.length {
		step = t.length
	}
	for whole := true; whole && done < t.length; {
		data, n := s.bytes(t, done, min(step, t.length-done)), 0
		if s.runs = t.layout.AppendRuns(s.runs[:0], t.start+done, len(data)); t.Writes {
			n, err = f.writeRuns(s.runs, data)
		} else {
			n, err = f.readRuns(s, data)
			t.deliver(data[:n], done)
		}
		done, whole = done+n, n == len(data)
	}
	return done, err
}

// writeRuns never writes through a gap, which may be another rank's.
func (f *File) writeRuns(runs []datatype.Run, src []byte) (done int, err error) {
	for _, r := range runs {
		n, err := f.writeAt(src[done:][:r.Len], r.Start)
		if done += n; err != nil {
			return done, err
		}
	}
	return done, nil
}

// readRuns reads runs that lie close together in one call, through a sieve.
func (f *File) readRuns(s *scratch, dst []byte) (done int, err error) {
	for runs := s.runs; len(runs) > 0; {
		near := runs[:countNear(runs)]
		first, last := near[0].Start, near[len(near)-1].End()
		into := dst[done:][:near[0].Len]
		if runs = runs[len(near):]; len(near) > 1 {
			into = s.sieve[:last-first]
		}
		n, err := f.readAt(into, first)
		if len(near) == 1 {
			done += n
		} else {
			for _, r := range near {
				done += copy(dst[done:], into[min(r.Start-first, n):min(r.End()-first, n)])
			}
		}
		if n < len(into) {
			return done, err
		}
	}
	return done, nil
}

// countNear counts the first runs that ascend with narrow gaps, and fit the sieve together.
func countNear(runs []datatype.Run) (n int) {
	for n = 1; n < len(runs); n++ {
		if gap := runs[n].Start - runs[n-1].End(); gap < 0 || gap > widestGap || runs[n].End()-runs[0].Start > stageSize {
			break
		}
	}
	return n
}
