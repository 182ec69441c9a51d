package segment

import (
	"os"

	"github.com/shmpi/shmpi/shm"
)

// Memory is what a segment lies in: a memfd, or in a simulation the Go heap. Its methods are those of shm.Segment.
type Memory interface {
	Size() int64
	Map(offset int64, n int) ([]byte, error)
	Unmap([]byte) error
	Commit(offset int64, n int) error
	Discard(offset int64, n int) error
	File() *os.File
	Close() error
}

type memfd struct{ *shm.Segment }

func (m memfd) Map(offset int64, n int) ([]byte, error) {
	mem, err := m.Segment.Map(offset, n)
	if err == nil {
		leaveOutOfCore(mem)
	}
	return mem, err
}

func (memfd) Unmap(mem []byte) error { return shm.Unmap(mem) }
