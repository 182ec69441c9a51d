package worker

import (
	"errors"
	"os"
	"reflect"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/shm"
)

// A worker inherits these.
const memoryDescriptor, socketDescriptor = 3, 4

var memorySize = int(reflect.TypeFor[lineMemory]().Size())

// newLine returns the parent's end, and the files that make the worker's, in the order of their descriptors there.
func newLine() (l *line, theirs []*os.File, err error) {
	shared, err := shm.Create("shmpi-pool", int64(memorySize), layoutVersion)
	if err != nil {
		return nil, nil, err
	}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, errors.Join(os.NewSyscallError("socketpair", err), shared.Close())
	}
	theirs = []*os.File{shared.File(), os.NewFile(uintptr(ends[1]), "worker's socket")}
	if l, err = openLine(shared, ends[0], parentSide); err != nil {
		return nil, nil, errors.Join(err, theirs[0].Close(), theirs[1].Close())
	}
	return l, theirs, nil
}

func inheritedLine() (*line, error) {
	file := os.NewFile(memoryDescriptor, "worker's memory")
	defer func() { _ = file.Close() }()
	shared, err := shm.Open(file, layoutVersion)
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(socketDescriptor)
	return openLine(shared, socketDescriptor, workerSide)
}

// openLine takes over the socket.
func openLine(shared *shm.Segment, socket, side int) (*line, error) {
	_ = unix.SetNonblock(socket, true) // fails only for a bad descriptor, which the first read reports
	l := &line{socket: os.NewFile(uintptr(socket), "pool's socket"), side: side}
	mapping, err := shared.Map(0, memorySize)
	if err != nil {
		return nil, errors.Join(err, l.socket.Close())
	}
	l.mapping, l.memory = mapping, segment.View[lineMemory](mapping)
	return l, nil
}

func (l *line) close() {
	l.hangUp()
	_ = shm.Unmap(l.mapping) // fails only for bad arguments
}
