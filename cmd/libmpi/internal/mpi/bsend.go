package mpi

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/process"
)

// A sendBuffer is the room that the program has granted to buffered sends. Only its size is
// used: the copies lie in the library's own memory, where they need no headers and leave no holes.
type sendBuffer struct {
	address uintptr
	size    int
	used    int
	sends   []bufferedSend
}

type bufferedSend struct {
	engine.Request
	bytes int
}

var (
	buffersLock   sync.Mutex // guards all of them
	attached      = map[*sendBuffer]bool{}
	processBuffer sendBuffer
)

func attachedBuffers() []*sendBuffer {
	buffersLock.Lock()
	defer buffersLock.Unlock()
	return slices.Collect(maps.Keys(attached))
}

func (c *communicator) sendBuffered(from region, dest, tag int) {
	if c.checkDest(dest, tag); dest == MPI_PROC_NULL {
		return
	}
	buffersLock.Lock()
	defer buffersLock.Unlock()
	b, n := &c.buffer, from.bytes()
	if !attached[b] && c.session != nil {
		b = &c.session.buffer
	}
	if !attached[b] {
		b = &processBuffer
	}
	if !attached[b] {
		raise(MPI_ERR_BUFFER, "no buffer is attached")
	}
	b.makeRoom(n)
	t := transfer("Bsend", dest, tag)
	t.Buf = from.packed()
	send := c.engine().Isend(t)
	if !send.Pending() {
		got(comm.Request(send).Wait())
		return
	}
	b.used, b.sends = b.used+n, append(b.sends, bufferedSend{send, n})
}

func (b *sendBuffer) makeRoom(n int) {
	short := func() bool { return b.address != MPI_BUFFER_AUTOMATIC && b.used+n > b.size }
	if short() || len(b.sends) > 0 && len(b.sends) == cap(b.sends) {
		process.Engine.Advance(nil, false)
		b.collect()
	}
	if short() {
		raise(MPI_ERR_BUFFER, "the message has %d bytes, and %d of the attached buffer's %d are free", n, b.size-b.used, b.size)
	}
}

// collect forgets the sends that are done. Their callers have long returned, so nobody is left to hear of a failure.
func (b *sendBuffer) collect() {
	b.sends = slices.DeleteFunc(b.sends, func(s bufferedSend) bool {
		if s.Pending() {
			return false
		}
		_, _ = s.Wait(context.Background())
		b.used -= s.bytes
		return true
	})
}

func (b *sendBuffer) pending() []engine.Request {
	buffersLock.Lock()
	defer buffersLock.Unlock()
	b.collect()
	return convert(b.sends, func(s bufferedSend) engine.Request { return s.Request })
}

func (b *sendBuffer) flush() { _ = process.Engine.WaitAll(b.pending()) }

func (b *sendBuffer) attach(address uintptr, size int) {
	buffersLock.Lock()
	defer buffersLock.Unlock()
	switch {
	case attached[b]:
		raise(MPI_ERR_BUFFER, "a buffer is attached already")
	case address == MPI_BUFFER_AUTOMATIC:
		size = 0
	case size < 0:
		raise(MPI_ERR_ARG, "size is %d", size)
	case address == 0 && size > 0:
		raise(MPI_ERR_BUFFER, "the buffer is a null pointer")
	}
	b.address, b.size, attached[b] = address, size, true
}

func (b *sendBuffer) detach() (address uintptr, size int) {
	b.flush()
	buffersLock.Lock()
	defer buffersLock.Unlock()
	address, size, *b = b.address, b.size, sendBuffer{}
	delete(attached, b)
	return address, size
}

// handBack detaches the buffer. Older Fortran passes the buffer itself where C and mpi_f08 pass a place for its address.
func (b *sendBuffer) handBack(to array) int {
	address, size := b.detach()
	if !to.is(inFortran) || to.is(inF08) {
		to.set(int(address))
	}
	return size
}

func BufferAttach(address uintptr, size int) { processBuffer.attach(address, size) }
func BufferDetach(to array) int              { return processBuffer.handBack(to) }
func BufferFlush()                           { processBuffer.flush() }
func BufferIflush() handle                   { return (&request{comm: self, sends: processBuffer.pending()}).issue() }

func CommAttachBuffer(c *communicator, address uintptr, size int) { c.buffer.attach(address, size) }
func CommDetachBuffer(c *communicator, to array) int              { return c.buffer.handBack(to) }
func CommFlushBuffer(c *communicator)                             { c.buffer.flush() }

func CommIflushBuffer(c *communicator) handle {
	return (&request{comm: c, sends: c.buffer.pending()}).issue()
}
