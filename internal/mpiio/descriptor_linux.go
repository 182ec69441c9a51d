package mpiio

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A descriptor is the file as the kernel sees it. Unlike an os.File, it tells how much of a failed write was done.
type descriptor struct {
	fd   int // -1 unless it is open
	name string
}

// Reads and Writes count those of all files.
var Reads, Writes atomic.Int64

func (d *descriptor) failed(op string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{fs.PathError{Op: op, Path: d.name, Err: err}}
}

// call repeats a system call that a signal handler of the program's has interrupted.
func (d *descriptor) call(op string, f func() error) error {
	for {
		if err := f(); !errors.Is(err, unix.EINTR) {
			return d.failed(op, err)
		}
	}
}

func (d *descriptor) open(mode Mode, permissions fs.FileMode) error {
	flags := unix.O_CLOEXEC
	for bit, flag := range map[Mode]int{ReadWrite: unix.O_RDWR, WriteOnly: unix.O_WRONLY, Create: unix.O_CREAT, Exclusive: unix.O_EXCL} {
		if mode.has(bit) {
			flags |= flag
		}
	}
	err := d.call("open", func() (err error) {
		d.fd, err = unix.Open(d.name, flags, uint32(permissions))
		return err
	})
	var status unix.Stat_t
	if err != nil {
		d.fd = -1
	} else if unix.Fstat(d.fd, &status) == nil && status.Mode&unix.S_IFMT == unix.S_IFDIR {
		return d.failed("open", unix.EISDIR)
	}
	return err
}

func (d *descriptor) close() error {
	fd := d.fd
	if d.fd = -1; fd < 0 {
		return nil
	}
	return d.failed("close", unix.Close(fd))
}

// Delete removes a file.
func Delete(name string) error {
	return (&descriptor{name: name}).call("delete", func() error { return unix.Unlink(name) })
}

// Size is the length of the file.
func (d *descriptor) Size() (int, error) {
	var status unix.Stat_t
	err := d.call("stat", func() error { return unix.Fstat(d.fd, &status) })
	return int(status.Size), err
}

func (d *descriptor) truncate(size int) error {
	return d.call("truncate", func() error { return unix.Ftruncate(d.fd, int64(size)) })
}

func (d *descriptor) allocate(size int) error {
	if size == 0 {
		return nil
	}
	err := d.call("allocate", func() error { return unix.Fallocate(d.fd, 0, 0, int64(size)) })
	if !errors.Is(err, unix.EOPNOTSUPP) {
		return err
	}
	at, err := d.Size()
	for zeros := make([]byte, stageSize); at < size && err == nil; at += stageSize {
		_, err = d.writeAt(zeros[:min(stageSize, size-at)], at)
	}
	return err
}

func (d *descriptor) sync() error {
	if err := d.call("sync", func() error { return unix.Fsync(d.fd) }); !errors.Is(err, unix.EINVAL) { // a device has nothing to sync
		return err
	}
	return nil
}

// readAt reads less than all only at the end of the file, or with an error.
func (d *descriptor) readAt(dst []byte, offset int) (int, error) {
	Reads.Add(1)
	return d.moveAt("read", unix.Pread, dst, offset)
}

func (d *descriptor) writeAt(src []byte, offset int) (int, error) {
	Writes.Add(1)
	n, err := d.moveAt("write", unix.Pwrite, src, offset)
	if n < len(src) {
		err = cmp.Or(err, d.failed("write", unix.EIO))
	}
	return n, err
}

func (d *descriptor) moveAt(op string, move func(int, []byte, int64) (int, error), buf []byte, offset int) (done int, err error) {
	for done < len(buf) {
		switch n, err := move(d.fd, buf[done:], int64(offset+done)); {
		case errors.Is(err, unix.EINTR):
		case n <= 0:
			return done, d.failed(op, err)
		default:
			done += n
		}
	}
	return done, nil
}

// lock waits for a range of the file. The kernel frees it if the process dies, and NFS makes its caches agree around it.
func (d *descriptor) lock(start, length int, exclusive bool) (unlock func(), err error) {
	l := unix.Flock_t{Type: unix.F_RDLCK, Whence: io.SeekStart, Start: int64(start), Len: int64(length)}
	if exclusive {
		l.Type = unix.F_WRLCK
	}
	set := func() error { return unix.FcntlFlock(uintptr(d.fd), unix.F_OFD_SETLKW, &l) }
	return func() {
		l.Type = unix.F_UNLCK
		_ = d.call("unlock", set) // closing the file would free it too
	}, d.call("lock", set)
}
