package cma

import (
	"cmp"
	"io"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Process is one whose memory the caller may read and write. Its id may be reused, so the caller must stop once it has ended.
type Process struct{ pid int }

// Process returns the owner of the buffer, if the kernel lets the caller read and write there. It overwrites the first byte.
func (h Handle) Process() (p Process, ok bool) {
	p = Process{h.pid}
	return p, h.holds() && p.Write([]Range{{Base: h.buffer, Len: 1}}, []byte{0}) == nil
}

// A Range is memory of the other process.
type Range = unix.RemoteIovec

// Read fills dst from ranges that are as long in all.
func (p Process) Read(dst []byte, from []Range) error { return p.move(unix.ProcessVMReadv, dst, from) }

// Write is the inverse of Read.
func (p Process) Write(to []Range, src []byte) error { return p.move(unix.ProcessVMWritev, src, to) }

// mostRanges is the kernel's UIO_MAXIOV.
const mostRanges = 1024

// move changes the ranges. The kernel moves at most 2 GiB in a call.
func (p Process) move(call func(int, []unix.Iovec, []Range, uint) (int, error), own []byte, ranges []Range) error {
	for len(own) > 0 {
		local := []unix.Iovec{{Base: unsafe.SliceData(own)}}
		local[0].SetLen(len(own))
		n, err := call(p.pid, local, ranges[:min(len(ranges), mostRanges)], 0)
		if n <= 0 {
			return cmp.Or(err, io.ErrNoProgress)
		}
		for own = own[n:]; len(ranges) > 0 && n >= ranges[0].Len; ranges = ranges[1:] {
			n -= ranges[0].Len
		}
		if n > 0 {
			ranges[0].Base, ranges[0].Len = ranges[0].Base+uintptr(n), ranges[0].Len-n
		}
	}
	return nil
}
