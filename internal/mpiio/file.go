// Package mpiio is MPI's files: one that the ranks of a communicator have opened together, and that each sees through a view.
//
//	file.go         opening, closing, and the other collective calls that move no data
//	view.go         which bytes of the file a rank sees
//	pointer.go      the individual and the shared file pointer
//	access.go       a read or a write, blocking or not
//	independent.go  how one rank does that alone
//	merge.go        how the ranks of a host do it together; rounds.go has the steps
//
// Data are bytes here, as they lie in the file. The caller converts them.
package mpiio

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/rma"
)

// The classes of error that only files have, besides those of an [Error].
var (
	ErrMode       = errors.New("invalid access mode")
	ErrLayout     = errors.New("the datatype cannot describe a file")
	ErrReadOnly   = errors.New("the file is open only for reading")
	ErrWriteOnly  = errors.New("the file is open only for writing")
	ErrSequential = errors.New("the file was opened for sequential access, which has only the shared pointer")
)

// An Error is the kernel's refusal.
type Error struct{ fs.PathError }

// A Mode says how a file is opened. The values are those of MPI's ABI.
type Mode int

// The bits of a Mode.
const (
	Append Mode = 1 << iota
	Create
	DeleteOnClose
	Exclusive
	ReadOnly
	ReadWrite
	Sequential
	UniqueOpen
	WriteOnly
)

func (m Mode) has(bits Mode) bool { return m&bits != 0 }

func (m Mode) check() error {
	switch access := m & (ReadOnly | ReadWrite | WriteOnly); {
	case uint(m) >= uint(2*WriteOnly):
		return fault.New(ErrMode, "no such access mode as %#x", int(m))
	case access == 0 || access&(access-1) != 0:
		return fault.New(ErrMode, "the access mode needs exactly one of RDONLY, RDWR and WRONLY")
	case m.has(ReadOnly) && m.has(Create|Exclusive):
		return fault.New(ErrMode, "a file that is opened RDONLY cannot be created")
	case m.has(ReadWrite) && m.has(Sequential):
		return fault.New(ErrMode, "a file that is opened SEQUENTIAL is either read or written")
	default:
		return nil
	}
}

// A File is one rank's handle. Goroutines may use it at once, if they agree on the order of its collective calls.
type File struct {
	descriptor
	mode     Mode
	absolute string       // the name, whatever the working directory becomes
	comm     *engine.Comm // the file's own
	shared   *rma.Counter // the shared pointer, in etypes
	merger   merger

	mu       sync.Mutex // guards what follows
	view     *View
	position int // the individual pointer, in etypes
	atomic   bool
	last     chan struct{} // closed when the latest nonblocking collective has ended

	running   sync.WaitGroup // the nonblocking calls
	exclusion sync.Mutex     // in atomic mode, among this rank's threads, which share the descriptor's lock
}

// Open is collective, and fails on every member or on none. A refusal fails it too. The permissions are for a file that it creates.
func Open(c *engine.Comm, name string, mode Mode, permissions fs.FileMode, refusal error) (*File, error) {
	const op = "File_open"
	if failure := c.UsableIntra(op); failure != nil {
		return nil, failure.Err
	}
	own, failure := construct.Split(c, op, construct.SplitArgs{})
	if failure != nil {
		return nil, failure.Err
	}
	f := &File{descriptor: descriptor{fd: -1, name: name}, mode: mode, absolute: name, comm: own, view: bytesView()}
	if dir, err := os.Getwd(); err == nil && name != "" && name[0] != '/' {
		f.absolute = dir + "/" + name
	}
	if err := f.open(op, permissions, cmp.Or(refusal, mode.check())); err != nil {
		_ = f.release() // the first failure says more
		return nil, err
	}
	return f, nil
}

func (f *File) open(op string, permissions fs.FileMode, refusal error) error {
	// Rank 0 goes first, so that it alone creates the file.
	err := f.onFirst(op, int(f.mode), refusal, func() error { return f.descriptor.open(f.mode, permissions) })
	if err != nil {
		return err
	}
	if f.comm.Rank() > 0 {
		err = f.descriptor.open(f.mode&^Exclusive, permissions)
	}
	if err == nil && f.mode.has(Append) {
		f.position, err = f.Size()
	}
	if err = f.agree(op, 0, err); err != nil {
		return err
	}
	var failure *fault.Failure
	if f.shared, failure = rma.NewCounter(f.comm, op); failure == nil {
		failure = f.merger.join(f.comm)
	}
	if failure != nil {
		return failure.Err
	}
	if f.mode.has(Append) {
		return f.setShared(op, 0, nil, func(int) (int, error) { return f.position, nil })
	}
	return nil
}

// A verdict is what a member tells the others in agree.
type verdict struct {
	argument int
	errno    syscall.Errno
	failed   bool
}

// agree is a barrier that fails on every member if any passes an error, or if their arguments differ.
func (f *File) agree(op string, argument int, own error) error {
	f.awaitCollectives()
	mine := verdict{argument: argument, errno: errnoOf(own), failed: own != nil}
	all, failure := construct.Allgather(f.comm, op, mine)
	switch failed := slices.IndexFunc(all, func(v verdict) bool { return v.failed }); {
	case own != nil:
		return own
	case failure != nil:
		return failure.Err
	case failed >= 0 && all[failed].errno != 0:
		return f.failed(fmt.Sprintf("on rank %d,", failed), all[failed].errno)
	case failed >= 0:
		return fault.New(fault.Arg, "rank %d has passed a bad argument", failed)
	}
	if other := slices.IndexFunc(all, func(v verdict) bool { return v.argument != all[0].argument }); other >= 0 {
		return fault.New(fault.Mismatch, "ranks 0 and %d passed different arguments", other)
	}
	return nil
}

func errnoOf(err error) syscall.Errno {
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno
}

// onFirst has rank 0 do something once all members agree, and gives them its error.
func (f *File) onFirst(op string, argument int, refusal error, do func() error) error {
	err := f.agree(op, argument, refusal)
	if err != nil {
		return err
	}
	if f.comm.Rank() == 0 {
		err = do()
	}
	return f.agree(op, 0, err)
}

// Close is collective. The file is closed even if it fails.
func (f *File) Close() error {
	const op = "File_close"
	f.running.Wait()
	err := f.agree(op, 0, f.close())
	if f.mode.has(DeleteOnClose) {
		err = cmp.Or(err, f.onFirst(op, 0, nil, func() error { return Delete(f.absolute) }))
	}
	return cmp.Or(err, f.shared.Free(op), f.release())
}

func (f *File) release() error {
	f.merger.free(f.comm)
	_ = f.comm.Free() // it fails only once the engine has stopped
	return f.close()
}

// Name is as it was given to Open.
func (f *File) Name() string { return f.name }

// Mode is as it was given to Open.
func (f *File) Mode() Mode { return f.mode }

// Resize is collective. It cuts the file or lengthens it.
func (f *File) Resize(size int) error {
	return f.onFirst("File_set_size", size, f.checkSize(size), func() error { return f.truncate(size) })
}

// Preallocate is collective. It reserves room on the disk for the first bytes, and never cuts the file.
func (f *File) Preallocate(size int) error {
	return f.onFirst("File_preallocate", size, f.checkSize(size), func() error { return f.allocate(size) })
}

func (f *File) checkSize(size int) error {
	switch {
	case size < 0:
		return fault.New(fault.Arg, "the size is %d", size)
	case f.mode.has(Sequential):
		return ErrSequential
	case f.mode.has(ReadOnly):
		return ErrReadOnly
	default:
		return nil
	}
}

// Sync returns once this rank's writes are on the disk.
func (f *File) Sync() error {
	f.running.Wait()
	return f.sync()
}

// SetAtomic is collective. In atomic mode, accesses that overlap seem to happen one after another.
func (f *File) SetAtomic(atomic bool) error {
	argument := 0
	if atomic {
		argument = 1
	}
	err := f.agree("File_set_atomicity", argument, nil)
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		f.atomic = atomic
	}
	return err
}

// Atomic is what SetAtomic was given last.
func (f *File) Atomic() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.atomic
}
