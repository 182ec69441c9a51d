package mpiio

import (
	"cmp"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A Pointer says where in the view an access starts.
type Pointer uint8

// The pointers. With the shared one, a collective access takes the members in the order of their ranks.
const (
	Individual Pointer = iota
	Explicit           // at Access.Offset
	Shared
)

// An Access is a read or a write. A collective one takes part even if it is refused, so that no member waits for it.
type Access struct {
	Writes, Collective bool
	Pointer            Pointer
	Offset             int // in etypes
	Data               datatype.Buffer
}

// A transfer is an access that knows its place in the file.
type transfer struct {
	Access
	layout        datatype.Buffer // of the view, at offsets in the file
	start, length int             // of the data, among the layout's packed bytes
	ascends       bool
	atomic        bool
	mayMerge      bool // the same on all members
}

// op picks the name of a call.
func (a *Access) op(read, write string) string {
	if a.Writes {
		return write
	}
	return read
}

func (f *File) check(a *Access, v *View) error {
	switch {
	case a.Writes && f.mode.has(ReadOnly):
		return ErrReadOnly
	case !a.Writes && f.mode.has(WriteOnly):
		return ErrWriteOnly
	case a.Pointer != Shared && f.mode.has(Sequential):
		return ErrSequential
	case a.Data.Len()%v.etype != 0:
		return fault.New(fault.Type, "the buffer's %d bytes are no whole number of etypes of %d", a.Data.Len(), v.etype)
	default:
		return nil
	}
}

// place advances the access's pointer. With an error, the transfer is empty.
func (f *File) place(t *transfer) error {
	f.mu.Lock()
	a, v := &t.Access, f.view
	position, err := a.Offset, f.check(a, v)
	t.ascends, t.atomic, t.mayMerge = v.ascends, f.atomic, a.Collective && !f.atomic && (a.Writes || v.mergesReads)
	length := 0
	if err == nil && v.filetype.Size() > 0 { // through an empty view, nothing moves
		length = a.Data.Len()
	}
	if a.Pointer == Individual {
		position, f.position = f.position, f.position+length/v.etype
	}
	f.mu.Unlock()
	var failure error
	if a.Pointer == Shared && a.Collective {
		position, failure = f.takeOrdered(a.op("File_read_ordered", "File_write_ordered"), length/v.etype)
	} else if a.Pointer == Shared {
		position, failure = f.shared.Add(a.op("File_read_shared", "File_write_shared"), length/v.etype)
	}
	if err = cmp.Or(err, failure); err == nil {
		t.layout, t.start, err = v.layout(position, length)
	}
	if err == nil {
		t.length = length
	}
	return err
}

// Do makes an access, and returns how many bytes of its data have moved. With no error, those are all, or else a read has met the end.
func (f *File) Do(a Access) (int, error) {
	t := &transfer{Access: a}
	refusal := f.place(t)
	if a.Collective {
		f.awaitCollectives()
	}
	n, err := f.run(t)
	return n, cmp.Or(refusal, err)
}

func (f *File) run(t *transfer) (int, error) {
	if t.mayMerge {
		if n, merged, err := f.merge(t); merged {
			return n, err
		}
	}
	return f.runAlone(t)
}

// shortAccess is done sooner than a goroutine can be woken to do it.
const shortAccess = 64 << 10

// Start is Do on a goroutine. Once the request is done, outcome returns what Do would. With an error, there is nothing to wait for.
func (f *File) Start(a Access) (h engine.Request, outcome func() (int, error), refusal error) {
	t := &transfer{Access: a}
	refusal = f.place(t)
	var (
		n   int
		err error
	)
	outcome = func() (int, error) { return n, err }
	if !a.Collective && t.length <= shortAccess {
		n, err = f.run(t)
		return h, outcome, refusal
	}
	var previous, ended chan struct{}
	if a.Collective {
		f.mu.Lock()
		ended = make(chan struct{})
		previous, f.last = f.last, ended
		f.mu.Unlock()
	}
	keep := func() {}
	if refusal == nil {
		h, keep = f.comm.Engine().Self().Promise(a.op("File_iread", "File_iwrite"))
	}
	f.running.Go(func() {
		if previous != nil {
			<-previous
		}
		if n, err = f.run(t); ended != nil {
			close(ended)
		}
		keep()
	})
	return h, outcome, refusal
}

// awaitCollectives waits for the nonblocking ones, which use the file's communicators first.
func (f *File) awaitCollectives() {
	f.mu.Lock()
	last := f.last
	if f.mu.Unlock(); last != nil {
		<-last
	}
}
