package mpiio

import (
	"cmp"

	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/fault"
)

// A Whence is what a seek counts from.
type Whence int

// The values, in the order of MPI's ABI.
const (
	FromCurrent Whence = iota
	FromEnd
	FromStart
)

// seek returns the position that a seek leads to from another.
func (f *File) seek(v *View, position, offset int, whence Whence) (int, error) {
	switch {
	case f.mode.has(Sequential):
		return 0, ErrSequential
	case whence == FromStart:
		position = 0
	case whence == FromEnd:
		size, err := f.Size()
		if err != nil {
			return 0, err
		}
		position = v.end(size)
	case whence != FromCurrent:
		return 0, fault.New(fault.Arg, "whence is none of SEEK_SET, SEEK_CUR and SEEK_END")
	}
	if position+offset < 0 {
		return 0, fault.New(fault.Arg, "an offset of %d from %d is outside the view", offset, position)
	}
	return position + offset, nil
}

// SeekOwn moves the individual pointer.
func (f *File) SeekOwn(offset int, whence Whence) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	position, err := f.seek(f.view, f.position, offset, whence)
	if err == nil {
		f.position = position
	}
	return err
}

// Position is that of the individual pointer.
func (f *File) Position() (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.seek(f.view, f.position, 0, FromCurrent)
}

// SeekShared is collective, and moves the shared pointer.
func (f *File) SeekShared(offset int, whence Whence) error {
	var refusal error
	if whence != FromEnd && whence != FromCurrent || f.mode.has(Sequential) { // so that each member has the error itself
		_, refusal = f.seek(f.View(), 0, offset, whence)
	}
	return f.setShared("File_seek_shared", offset<<2+int(whence), refusal, func(old int) (int, error) { return f.seek(f.View(), old, offset, whence) })
}

// setShared has rank 0 give the shared pointer a new value, while no member uses it.
func (f *File) setShared(op string, argument int, refusal error, next func(old int) (int, error)) error {
	return f.onFirst(op, argument, refusal, func() error {
		old, err := f.shared.Add(op, 0)
		if err != nil {
			return err
		}
		position, err := next(old)
		if err == nil {
			_, err = f.shared.Add(op, position-old)
		}
		return err
	})
}

// SharedPosition is that of the shared pointer.
func (f *File) SharedPosition() (int, error) { return f.shared.Add("File_get_position_shared", 0) }

// takeOrdered is collective. It advances the shared pointer past the etypes of all members, and returns where this one's start.
func (f *File) takeOrdered(op string, etypes int) (position int, err error) {
	f.awaitCollectives()
	counts, failure := construct.Allgather(f.comm, op, etypes)
	if failure != nil {
		return 0, failure.Err
	}
	total, before := 0, 0
	for rank, count := range counts {
		if rank == f.comm.Rank() {
			before = total
		}
		total += count
	}
	if f.comm.Rank() == 0 {
		position, err = f.shared.Add(op, total)
	}
	positions, failure := construct.Allgather(f.comm, op, position)
	if failure != nil {
		return 0, cmp.Or(err, failure.Err)
	}
	return positions[0] + before, err
}
