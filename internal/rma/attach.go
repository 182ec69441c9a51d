package rma

import (
	"slices"
	"sort"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
)

// A region is memory that a rank has attached to a dynamic window.
type region struct {
	datatype.Run
	ref segment.Ref // 0 for private memory
}

const regionSize = 24

// behind returns the index of the first region that starts behind an address.
func behind(regions []region, address int) int {
	return sort.Search(len(regions), func(i int) bool { return regions[i].Start > address })
}

// holding returns the region that has the whole run, or nil.
func holding(regions []region, r datatype.Run) *region {
	if i := behind(regions, r.Start) - 1; i >= 0 && r.End() <= regions[i].End() {
		return &regions[i]
	}
	return nil
}

// cover reports whether each byte of the runs is in some region.
func cover(regions []region, runs []datatype.Run) bool {
	for _, r := range runs {
		for at, i := r.Start, behind(regions, r.Start)-1; at < r.End(); i++ {
			if i < 0 || i == len(regions) || regions[i].Start > at {
				return false
			}
			at = max(at, regions[i].End())
		}
	}
	return true
}

// withRegions shows a rank's regions to f, under its guard.
func (w *Window) withRegions(rank int, f func([]region) error) error {
	if w.config.Flavor != Dynamic {
		return fault.New(ErrFlavor, "the window is not dynamic")
	}
	c := w.targets[rank].control
	if err := w.takeGuard(c); err != nil {
		return err
	}
	defer c.dropGuard()
	regions := elem.Slice[region](w.comm.Resolve(rank, c.regions, c.attached*regionSize))
	if len(regions) < c.attached {
		return fault.New(fault.NoMemory, "cannot map the list of what rank %d has attached", rank)
	}
	return f(regions)
}

// Attach exposes size bytes at an address, which overlap nothing that is attached.
func (w *Window) Attach(address uintptr, size int) error {
	e, c := w.comm.Engine(), w.targets[w.comm.Rank()].control
	added := region{datatype.Run{Start: int(address), Len: size}, e.Locate(datatype.Memory(address, size))}
	return w.withRegions(w.comm.Rank(), func(regions []region) error {
		i := behind(regions, added.Start)
		if i > 0 && regions[i-1].End() > added.Start || i < len(regions) && regions[i].Start < added.End() {
			return fault.New(ErrAttach, "the %d bytes at %#x overlap memory that is attached already", size, address)
		}
		if len(regions) == len(w.regions) {
			room, err := e.Alloc(elem.Byte, max(2*len(regions), 16)*regionSize)
			if err != nil {
				return fault.New(ErrAttach, "%v", err)
			}
			copy(room, elem.Bytes(regions))
			_ = e.Free(elem.Bytes(w.regions)) // no request uses it
			w.regions, c.regions = elem.Slice[region](room), e.Locate(room)
		}
		c.attached = len(slices.Insert(w.regions[:c.attached], i, added))
		return nil
	})
}

// Detach undoes Attach.
func (w *Window) Detach(address uintptr) error {
	return w.withRegions(w.comm.Rank(), func(regions []region) error {
		i := behind(regions, int(address)) - 1
		if i < 0 || regions[i].Start != int(address) {
			return fault.New(ErrAttach, "no memory is attached at %#x", address)
		}
		w.targets[w.comm.Rank()].control.attached = len(slices.Delete(regions, i, i+1))
		return nil
	})
}

// findAttached is find for a dynamic window, where the displacement is the address in the target.
func (w *Window) findAttached(rank int, b datatype.Buffer, span datatype.Run) (p place, err error) {
	t := &w.targets[rank]
	if p = (place{Buffer: b}); t.reach == copied {
		p.process = &t.process
	}
	err = w.withRegions(rank, func(regions []region) error {
		if r := holding(regions, span); r != nil {
			if mem := w.comm.Resolve(rank, r.ref, r.Len); mem != nil {
				p = place{Buffer: b.At(int(datatype.AddressOf(mem)) - r.Start)}
			}
			return nil
		}
		var runs []datatype.Run
		for offset := 0; offset < b.Len(); offset += pieceSize {
			if runs = b.AppendRuns(runs[:0], offset, min(pieceSize, b.Len()-offset)); !cover(regions, runs) {
				return notAttached(rank, span)
			}
		}
		return nil
	})
	return p, err
}

func notAttached(rank int, span datatype.Run) error {
	return fault.New(ErrRange, "rank %d has not attached all that the call touches of the %d bytes at %#x", rank, span.Len, span.Start)
}
