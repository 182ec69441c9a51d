package mpi

import (
	"bytes"
	"math/bits"
	"slices"
	"sync"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/datatype"
)

// A section is a Fortran array with gaps, such as a(1:n:2), that mpi_f08 has passed for a buffer. The count and the datatype
// apply to it as if it had no gaps. So the call gets such a copy, which is kept in step for as long as the operation lasts.
type section struct {
	own     datatype.Buffer
	copy    []byte
	written bool   // by the call
	before  []byte // the copy as it was loaded, if the program runs while the call writes to it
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
		s.all = append(s.all, section{own: own, copy: make([]byte, own.Len()), written: in.Written>>i&1 != 0})
		a.words[i] = startOf(s.all[len(s.all)-1].copy)
	}
	s.load()
	lasts := false
	defer func() {
		if !lasts {
			s.store() // after an error too, since a receive that is truncated has written
		}
	}()
	if c.request > 0 { // before the call, which may write at once
		for i := range s.all {
			if x := &s.all[i]; x.written {
				x.before = slices.Clone(x.copy)
			}
		}
	}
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

// load fills the copies from the program's arrays.
func (s *sections) load() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range s.all {
		x.own.Pack(x.copy, 0)
		copy(x.before, x.copy)
	}
}

// store gives the program's arrays what the call has written.
func (s *sections) store() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range s.all {
		if x.before != nil {
			x.storeChanges()
		} else if x.written {
			x.own.Unpack(x.copy, 0)
		}
	}
}

// storeChanges leaves alone what the program has stored meanwhile, in elements that the call does not use.
func (x *section) storeChanges() {
	const step = 4 << 10
	var runs []datatype.Run
	now := make([]byte, min(step, len(x.copy)))
	for offset := 0; offset < len(x.copy); offset += step {
		n := min(step, len(x.copy)-offset)
		after, before := x.copy[offset:][:n], x.before[offset:][:n]
		if bytes.Equal(after, before) {
			continue
		}
		now = now[:copy(now, after)] // a partitioned receive may still be writing
		runs = x.own.AppendRuns(runs[:0], offset, n)
		at := 0
		for _, r := range runs {
			for i, own := 0, datatype.Memory(uintptr(r.Start), r.Len); i < r.Len; i, at = i+1, at+1 {
				if now[at] != before[at] {
					own[i], before[at] = now[at], now[at]
				}
			}
		}
	}
}
