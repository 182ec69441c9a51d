// Package shm shares memory between processes, and lets them sleep and wake on a word of it.
//
// A [Segment] is a memfd: it has no name in any file system, does not count against /dev/shm, and
// vanishes with its last descriptor and mapping. Hand [Segment.File] to another process, which calls [Open].
package shm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// Align divides every offset that can be mapped. It is the largest page size that Linux uses on amd64 and arm64.
const Align = 64 << 10

// ErrVersion reports a segment that was laid out by another version of its creator.
var ErrVersion = errors.New("shared memory layout differs")

// The file starts with the magic and the creator's layout version, on a page that offsets do not count.
const (
	magic      = "shmpi\x00sg"
	headerSize = Align
)

// A Segment is zeroed memory that processes can share. It takes up pages only where it is touched.
// Its methods may be called from any goroutine.
type Segment struct {
	file *os.File
	size int64
}

// Create makes a segment of size bytes, whose contents follow the given version of the caller's layout.
// The name shows in /proc/PID/maps.
func Create(name string, size int64, version uint32) (*Segment, error) {
	if size <= 0 {
		return nil, fmt.Errorf("shm: a segment cannot have %d bytes", size)
	}
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	s := &Segment{file: os.NewFile(uintptr(fd), name), size: size}
	if err := s.format(version); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Segment) format(version uint32) error {
	if err := s.file.Truncate(headerSize + s.size); err != nil {
		return err
	}
	// A segment that shrank would turn other processes' loads into SIGBUS.
	if _, err := unix.FcntlInt(s.file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK); err != nil {
		return os.NewSyscallError("fcntl", err)
	}
	_, err := s.file.WriteAt(binary.LittleEndian.AppendUint32([]byte(magic), version), 0)
	return err
}

// Open takes over the file of a segment. It returns [ErrVersion] unless Create was given the same version.
func Open(file *os.File, version uint32) (*Segment, error) {
	stat, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var header [len(magic) + 4]byte
	if _, err := file.ReadAt(header[:], 0); err != nil || string(header[:len(magic)]) != magic {
		return nil, fmt.Errorf("shm: %s is not a segment", file.Name())
	}
	if got := binary.LittleEndian.Uint32(header[len(magic):]); got != version {
		return nil, fmt.Errorf("%w: the segment has version %d, and this program reads version %d", ErrVersion, got, version)
	}
	return &Segment{file: file, size: stat.Size() - headerSize}, nil
}

// File is the descriptor to hand to another process. It stays the segment's own.
func (s *Segment) File() *os.File { return s.file }

// Close closes the descriptor. Mappings stay valid.
func (s *Segment) Close() error { return s.file.Close() }

// Map maps n bytes from offset, a multiple of [Align], for reading and writing.
func (s *Segment) Map(offset int64, n int) ([]byte, error) {
	if offset < 0 || offset%Align != 0 || n <= 0 || int64(n) > s.size-offset {
		return nil, fmt.Errorf("shm: cannot map %d bytes at %d of a segment of %d", n, offset, s.size)
	}
	mem, err := mmap.MapRegion(s.file, n, mmap.RDWR, 0, headerSize+offset)
	return mem, os.NewSyscallError("mmap", err)
}

// Unmap undoes Map, and needs the very slice that Map returned.
func Unmap(mem []byte) error {
	return os.NewSyscallError("munmap", (*mmap.MMap)(&mem).Unmap())
}

// Commit gives a range its pages now, so that a shortage is an error here and not a SIGBUS later.
func (s *Segment) Commit(offset int64, n int) error { return s.fallocate(0, offset, n) }

// Discard returns a range's pages to the kernel. It reads as zeros afterwards.
func (s *Segment) Discard(offset int64, n int) error {
	return s.fallocate(unix.FALLOC_FL_PUNCH_HOLE, offset, n)
}

func (s *Segment) fallocate(mode uint32, offset int64, n int) error {
	// An interrupted call undoes its work, so short steps keep a profiler's signals from starving it.
	const step = 2 << 20
	for end := offset + int64(n); offset < end; {
		part := min(step, end-offset)
		switch err := unix.Fallocate(int(s.file.Fd()), mode|unix.FALLOC_FL_KEEP_SIZE, headerSize+offset, part); {
		case err == nil:
			offset += part
		case !errors.Is(err, unix.EINTR):
			return os.NewSyscallError("fallocate", err)
		}
	}
	return nil
}

// Size is the number of bytes that Create was given.
func (s *Segment) Size() int64 { return s.size }
