package datatype

import "unsafe"

// Memory returns the n bytes at address, or nil if n is 0. They lie outside Go's heap and stacks.
func Memory(address uintptr, n int) []byte {
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), n)
}

// moveBlocks moves count blocks of size bytes between packed, which has room for them,
// and memory, where they lie stride apart from address on.
func moveBlocks(d direction, address uintptr, stride int, packed []byte, count, size int) {
	to, toStride := unsafe.Pointer(unsafe.SliceData(packed)), size
	from, fromStride := unsafe.Add(nil, address), stride
	if d == unpacking {
		to, toStride, from, fromStride = from, fromStride, to, toStride
	}
	switch size {
	case 1:
		moveEach[[1]byte](to, toStride, from, fromStride, count)
	case 2:
		moveEach[[2]byte](to, toStride, from, fromStride, count)
	case 4:
		moveEach[[4]byte](to, toStride, from, fromStride, count)
	case 8:
		moveEach[[8]byte](to, toStride, from, fromStride, count)
	case 12: // three floats, or MPI_DOUBLE_INT
		moveEach[[12]byte](to, toStride, from, fromStride, count)
	case 16:
		moveEach[[16]byte](to, toStride, from, fromStride, count)
	default:
		for i := range count {
			copy(unsafe.Slice((*byte)(unsafe.Add(to, i*toStride)), size), unsafe.Slice((*byte)(unsafe.Add(from, i*fromStride)), size))
		}
	}
}

// A smallBlock is copied without a call, at any alignment.
type smallBlock interface {
	[1]byte | [2]byte | [4]byte | [8]byte | [12]byte | [16]byte
}

func moveEach[B smallBlock](to unsafe.Pointer, toStride int, from unsafe.Pointer, fromStride, count int) {
	// Offsets advance in place of the pointers, which must not pass the end of a Go allocation.
	for i, j := 0, 0; count > 0; i, j, count = i+toStride, j+fromStride, count-1 {
		*(*B)(unsafe.Add(to, i)) = *(*B)(unsafe.Add(from, j))
	}
}
