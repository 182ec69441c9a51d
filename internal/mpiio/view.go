package mpiio

import (
	"cmp"
	"math"
	"slices"

	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/fault"
)

// A View is the data that a rank sees of a file: those of a filetype, repeated without end from a displacement on. It is immutable.
type View struct {
	Displacement int
	etype        int // its size, which offsets count
	filetype     *datatype.Type
	packer       *datatype.Packer
	ascends      bool
	mergesReads  bool // some member's view has runs so short that collective reads should ask whether to merge
}

// Current stands for the displacement at which the shared pointer is.
const Current = -1

func bytesView() *View {
	one := datatype.Basic(datatype.Raw, 1, 1)
	return &View{etype: 1, filetype: one, packer: one.Compile(), ascends: true}
}

// SetView is collective, and sets both pointers to 0. A refusal, with which the types may be nil, fails every member.
// All must pass the same digest of what else they have to agree on.
func (f *File) SetView(displacement int, etype, filetype *datatype.Type, digest int, refusal error) error {
	const op = "File_set_view"
	f.running.Wait()
	if refusal == nil {
		refusal = f.checkView(displacement, etype, filetype)
	}
	if f.mode.has(Sequential) {
		// Between two barriers, the pointer stands still.
		position, err := 0, f.agree(op, 0, nil)
		if err == nil {
			position, err = f.shared.Add(op, 0)
		}
		if err == nil && displacement == Current {
			displacement, err = f.ByteOffset(position)
		}
		refusal = cmp.Or(refusal, err)
	}
	if err := f.setShared(op, digest, refusal, func(int) (int, error) { return 0, nil }); err != nil {
		return err
	}
	v := &View{displacement, max(etype.Size(), 1), filetype, filetype.Compile(), filetype.Order(2) == datatype.Ascending, false}
	all, failure := construct.Allgather(f.comm, op, v.hasShortReads())
	if failure != nil {
		return failure.Err
	}
	v.mergesReads = slices.Contains(all, true)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.view, f.position = v, 0
	return nil
}

// hasShortReads judges by the first runs.
func (v *View) hasShortReads() bool {
	b, _, _ := v.layout(0, longRun) // with an error, it is empty
	return len(b.AppendRuns(nil, 0, min(longRun, b.Len()))) > longRun/shortRead
}

func (f *File) checkView(displacement int, etype, filetype *datatype.Type) error {
	switch {
	case displacement == Current && !f.mode.has(Sequential):
		return fault.New(fault.Arg, "the current displacement is only for a file that was opened SEQUENTIAL")
	case displacement < Current:
		return fault.New(fault.Arg, "the displacement is %d", displacement)
	case filetype.Size() == 0:
		return nil
	case etype.Size() == 0 || filetype.Size()%etype.Size() != 0:
		return fault.New(fault.Type, "the filetype's %d bytes are no whole number of etypes of %d", filetype.Size(), etype.Size())
	default:
		return cmp.Or(f.checkLayout("etype", etype), f.checkLayout("filetype", filetype))
	}
}

func (f *File) checkLayout(which string, t *datatype.Type) error {
	lower, _ := t.TrueBounds()
	switch order := t.Order(1); {
	case lower < 0:
		return fault.New(ErrLayout, "the %s has data at the displacement %d", which, lower)
	case order == datatype.Unordered:
		return fault.New(ErrLayout, "the displacements of the %s decrease", which)
	case order == datatype.Overlapping && !f.mode.has(ReadOnly):
		return fault.New(ErrLayout, "the %s has a byte twice, and the file is open for writing", which)
	default:
		return nil
	}
}

// View is the one in force.
func (f *File) View() *View {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.view
}

// layout returns the view as a buffer whose addresses are offsets in the file, and which has n bytes from an etype on.
// start is where those begin in it.
func (v *View) layout(position, n int) (b datatype.Buffer, start int, err error) {
	if position < 0 {
		return b, 0, fault.New(fault.Arg, "the offset is %d", position)
	}
	size := max(v.filetype.Size(), 1)
	if start = position * v.etype; position <= (math.MaxInt-n-size)/v.etype {
		b = v.packer.Buffer(uintptr(v.Displacement), (start+max(n, 1)-1)/size+1)
		if span, ok := b.Span(); ok && (span.Start >= 0 || b.Len() == 0) {
			return b, start, nil
		}
	}
	return b, 0, fault.New(fault.Arg, "the offset %d is outside any file", position)
}

// ByteOffset is where an etype of the view lies in the file.
func (f *File) ByteOffset(position int) (int, error) {
	v := f.View()
	b, start, err := v.layout(position, 1)
	if err != nil || b.Len() == 0 {
		return v.Displacement, err
	}
	return b.Address(start), nil
}

// end is the position of the first etype that starts at the end of a file of this size, or behind it.
func (v *View) end(size int) int {
	tiles := 1
	if _, extent := v.filetype.Bounds(); extent > 0 {
		tiles += max(size-v.Displacement, 0) / extent
	}
	b := v.packer.Buffer(uintptr(v.Displacement), tiles)
	return (b.Below(size, 0, b.Len()) + v.etype - 1) / v.etype
}
