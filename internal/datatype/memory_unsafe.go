package datatype

import "unsafe"

// pointerTo takes an address outside Go's stacks, which move. If it is in Go's heap, the caller keeps
// the object alive by another pointer. The compiler's pointer checks cannot see that.
//
//go:nocheckptr
func pointerTo(address uintptr) unsafe.Pointer { return unsafe.Add(nil, address) }

// Memory returns the n bytes at an address that suits pointerTo, or nil if n is 0.
func Memory(address uintptr, n int) []byte {
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(pointerTo(address)), n)
}

// AddressOf is the inverse of Memory, for memory that does not move.
func AddressOf(mem []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(mem))) }

// moveRun moves packed to or from the memory at an address.
func moveRun(d direction, address uintptr, packed []byte) {
	to, from := unsafe.Pointer(unsafe.SliceData(packed)), pointerTo(address)
	if d == unpacking {
		to, from = from, to
	}
	// A copy of constant length compiles to loads and stores.
	switch n := len(packed); n {
	case 4:
		*(*[4]byte)(to) = *(*[4]byte)(from)
	case 8:
		*(*[8]byte)(to) = *(*[8]byte)(from)
	case 16:
		*(*[16]byte)(to) = *(*[16]byte)(from)
	default:
		copy(unsafe.Slice((*byte)(to), n), unsafe.Slice((*byte)(from), n))
	}
}

// A smallBlock is copied without a call, at any alignment. Those of 12 and 24 bytes are vectors in space.
type smallBlock interface {
	[1]byte | [2]byte | [4]byte | [8]byte | [12]byte | [16]byte | threeWords | fourWords
}

// The compiler would call memmove for arrays that are longer than 16 bytes, in case they overlap.
//
//nolint:unused // it need not copy blank fields
type (
	threeWords struct{ a, b, c uint64 }
	fourWords  struct{ a, b, c, d uint64 }
)

// moveStrided moves count blocks of size bytes between packed, where they lie
// packedStride apart, and memory, where they lie stride apart from address on.
func moveStrided(d direction, address uintptr, stride int, packed []byte, packedStride, count, size int) {
	to, toStride := unsafe.Pointer(unsafe.SliceData(packed)), packedStride
	from, fromStride := pointerTo(address), stride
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
	case 12:
		moveEach[[12]byte](to, toStride, from, fromStride, count)
	case 16:
		moveEach[[16]byte](to, toStride, from, fromStride, count)
	case 24:
		moveEach[threeWords](to, toStride, from, fromStride, count)
	case 32:
		moveEach[fourWords](to, toStride, from, fromStride, count)
	default:
		for i := range count {
			copy(unsafe.Slice((*byte)(unsafe.Add(to, i*toStride)), size), unsafe.Slice((*byte)(unsafe.Add(from, i*fromStride)), size))
		}
	}
}

func moveEach[B smallBlock](to unsafe.Pointer, toStride int, from unsafe.Pointer, fromStride, count int) {
	// The pointers must not pass the end of a Go allocation, so a block is always left when they advance.
	for ; count > 4; count -= 4 {
		*(*B)(to) = *(*B)(from)
		*(*B)(unsafe.Add(to, toStride)) = *(*B)(unsafe.Add(from, fromStride))
		to, from = unsafe.Add(to, 2*toStride), unsafe.Add(from, 2*fromStride)
		*(*B)(to) = *(*B)(from)
		*(*B)(unsafe.Add(to, toStride)) = *(*B)(unsafe.Add(from, fromStride))
		to, from = unsafe.Add(to, 2*toStride), unsafe.Add(from, 2*fromStride)
	}
	for i := range count {
		*(*B)(unsafe.Add(to, i*toStride)) = *(*B)(unsafe.Add(from, i*fromStride))
	}
}

// moveListed moves blocks of size bytes between packed, where they follow on, and memory, where they lie at offsets from address.
func moveListed(d direction, address uintptr, offsets []int, packed []byte, size int) {
	switch size {
	case 4:
		moveEachListed[[4]byte](d, address, offsets, packed)
	case 8:
		moveEachListed[[8]byte](d, address, offsets, packed)
	case 12:
		moveEachListed[[12]byte](d, address, offsets, packed)
	case 16:
		moveEachListed[[16]byte](d, address, offsets, packed)
	case 24:
		moveEachListed[threeWords](d, address, offsets, packed)
	default:
		for i, offset := range offsets {
			moveRun(d, address+uintptr(offset), packed[i*size:][:size])
		}
	}
}

func moveEachListed[B smallBlock](d direction, address uintptr, offsets []int, packed []byte) {
	if len(offsets) == 0 { // packed may be shorter than a block
		return
	}
	blocks := unsafe.Slice((*B)(unsafe.Pointer(unsafe.SliceData(packed))), len(offsets))
	if d == packing {
		for i, offset := range offsets {
			blocks[i] = *(*B)(pointerTo(address + uintptr(offset)))
		}
		return
	}
	for i, offset := range offsets {
		*(*B)(pointerTo(address + uintptr(offset))) = blocks[i]
	}
}
