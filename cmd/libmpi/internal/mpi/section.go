package mpi

import (
	"bytes"
	"math"
	"math/bits"
	"sync"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/datatype"
)

// A section is a Fortran array with gaps, such as a(1:n:2), that mpi_f08 has passed for a buffer. The count and the datatype
// apply to it as if it had no gaps. So the call gets such a copy, which is kept in step for as long as the operation lasts.
type section struct {
	own    datatype.Buffer
	copy   []byte
	before []byte // the copy as it was loaded; nil unless the call writes to it
}

// sections are those of one call. A nil one has none.
type sections struct {
	mu  sync.Mutex // for the threads of a partitioned message
	all []section
}

func sectionOf(d *front.Descriptor) datatype.Buffer {
	t := datatype.Basic(datatype.Raw, d.ElementSize, d.ElementSize)
	for _, dimension := range d.Dimensions[:d.Rank] {
		t = got(datatype.Vector(dimension.Upper-dimension.Lower+1, 1, dimension.Stride*d.Span, t))
	}
	return t.Compile().Buffer(d.Base, 1)
}

// runOnSections is call.run for arguments of which some are the descriptors of sections.
func (c *call) runOnSections(a arguments, in *front.Call) {
	s := new(sections)
	for given := in.Sections; given != 0; given &= given - 1 {
		i := bits.TrailingZeros8(given)
		own := sectionOf(at[front.Descriptor](a.words[i]))
		x := section{own: own, copy: make([]byte, own.Len())}
		if in.Written>>i&1 != 0 {
			x.before = make([]byte, own.Len())
		}
		s.all, a.words[i] = append(s.all, x), datatype.AddressOf(x.copy)
	}
	s.load(everywhere)
	lasts := false
	defer func() {
		if !lasts {
			s.store(everywhere) // after an error too, since a receive that is truncated has written
		}
	}()
	if c.run(a); c.request > 0 {
		lasts = requests.get(a.handles(int(c.request-1), "").handle()).keep(s)
	} else if w := windows.find(c.subjectHandle(a)); w != nil {
		must(w.SettleAll())
	}
}

// keep reports whether the request has a use for the sections.
func (r *request) keep(s *sections) bool {
	if r == sent {
		return false
	}
	if r.extras == nil {
		r.extras = new(extras)
	}
	r.extras.sections = s
	return true
}

var everywhere = datatype.Run{Len: math.MaxInt}

// each calls f for the bytes of each copy that lie within some addresses.
func (s *sections) each(within datatype.Run, f func(x *section, from, to int)) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.all {
		x := &s.all[i]
		start := int(datatype.AddressOf(x.copy))
		if from, to := max(within.Start-start, 0), min(within.End()-start, len(x.copy)); from < to {
			f(x, from, to)
		}
	}
}

// load fills the copies from the program's arrays.
func (s *sections) load(within datatype.Run) {
	s.each(within, func(x *section, from, to int) {
		if x.own.Pack(x.copy[from:to], from); x.before != nil {
			copy(x.before[from:to], x.copy[from:to])
		}
	})
}

// store gives the program's arrays what the call has changed. Their other elements may have been given new values meanwhile.
func (s *sections) store(within datatype.Run) {
	const step = 4 << 10
	s.each(within, func(x *section, from, to int) {
		var runs []datatype.Run
		for ; x.before != nil && from < to; from += step {
			after, before := x.copy[from:min(from+step, to)], x.before[from:min(from+step, to)]
			if !bytes.Equal(after, before) {
				runs = x.own.AppendRuns(runs[:0], from, len(after))
				storeChanges(runs, after, before)
			}
		}
	})
}

func storeChanges(runs []datatype.Run, after, before []byte) {
	for _, r := range runs {
		own := datatype.Memory(uintptr(r.Start), r.Len)
		for i, b := range after[:r.Len] {
			if b != before[i] {
				own[i], before[i] = b, b
			}
		}
		after, before = after[r.Len:], before[r.Len:]
	}
}
