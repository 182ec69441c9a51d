package datatype

import (
	"math"
)

// View returns the memory of count ts at base, if it is one run in type-map order.
func (t *Type) View(base uintptr, count int) (mem []byte, ok bool) {
	if count > t.longestRun {
		return nil, false
	}
	return Memory(base+uintptr(t.trueLower), count*t.size), true
}

// IsDense reports whether View takes any count.
func (t *Type) IsDense() bool { return t.longestRun == math.MaxInt }

// A Buffer is an array of a type in the user's memory. Its data, without the gaps, are a sequence of
// packed bytes, of which any part can be moved alone. The zero value is no buffer.
type Buffer struct {
	packer *Packer
	base   uintptr
	count  int
}

// Buffer returns count elements at base.
func (p *Packer) Buffer(base uintptr, count int) Buffer { return Buffer{p, base, count} }

// Exists reports whether b is not the zero value.
func (b Buffer) Exists() bool { return b.packer != nil }

// Len is the number of packed bytes.
func (b Buffer) Len() int {
	if b.packer == nil {
		return 0
	}
	return b.count * b.packer.size
}

// Pack copies the packed bytes from offset on to dst, until either ends.
func (b Buffer) Pack(dst []byte, offset int) { b.move(packing, dst, offset) }

// Unpack copies src to the packed bytes from offset on, until either ends, even inside a basic element. It writes no other byte.
func (b Buffer) Unpack(src []byte, offset int) { b.move(unpacking, src, offset) }

// A direction says which way data moves between the user's memory and packed bytes.
type direction bool

const (
	packing   direction = true
	unpacking direction = false
)

func (b Buffer) move(d direction, packed []byte, offset int) {
	if n := min(len(packed), b.Len()-offset); n > 0 {
		b.loop().move(d, b.base, packed[:n], offset)
	}
}

func (b Buffer) loop() *loop {
	if b.count == 1 {
		return &b.packer.single
	}
	return &b.packer.array
}

// move moves the packed bytes of l from skip on. They may start and end inside a block.
func (l *loop) move(d direction, base uintptr, packed []byte, skip int) {
	at := base + uintptr(l.offset)
	if l.body == nil && l.stride == l.size {
		moveRun(d, at+uintptr(skip), packed)
		return
	}
	if skip > 0 {
		at += uintptr(skip / l.size * l.stride)
		if skip %= l.size; skip > 0 {
			n := min(l.size-skip, len(packed))
			l.movePart(d, at, packed[:n], skip)
			at, packed = at+uintptr(l.stride), packed[n:]
		}
	}
	whole := len(packed) / l.size
	if l.moveWhole(d, at, packed, whole); whole*l.size < len(packed) {
		l.movePart(d, at+uintptr(whole*l.stride), packed[whole*l.size:], 0)
	}
}

// movePart moves some of the block at an address.
func (l *loop) movePart(d direction, at uintptr, packed []byte, skip int) {
	if l.body == nil {
		moveRun(d, at+uintptr(skip), packed)
	} else {
		l.body.move(d, at, packed, skip)
	}
}

// batchBytes of blocks stay in the first-level cache while each of their runs is moved in turn.
const batchBytes = 8 << 10

// moveWhole moves count blocks, from the one at an address on.
func (l *loop) moveWhole(d direction, at uintptr, packed []byte, count int) {
	switch b := l.body; {
	case b == nil:
		moveStrided(d, at, l.stride, packed, l.size, count, l.size)
	case b.loops == nil && len(b.offsets) <= fewRuns && count > len(b.offsets):
		// An array of structs. A loop over the fields of each would be too short, so the loop over the structs is the inner one.
		for batch := max(batchBytes/l.size, 1); count > 0; count -= batch {
			batch = min(batch, count)
			for i, offset := range b.offsets {
				moveStrided(d, at+uintptr(offset), l.stride, packed[b.starts[i]:], l.size, batch, b.starts[i+1]-b.starts[i])
			}
			at, packed = at+uintptr(batch*l.stride), packed[batch*l.size:]
		}
	case len(b.loops) == 1: // the rows of a subarray
		row := &b.loops[0]
		for i := range count {
			row.moveWhole(d, at+uintptr(i*l.stride+row.offset), packed[i*l.size:], row.count)
		}
	default:
		for i := range count {
			b.move(d, at+uintptr(i*l.stride), packed[i*l.size:][:l.size], 0)
		}
	}
}

// move moves the packed bytes of one block from skip on.
func (b *body) move(d direction, at uintptr, packed []byte, skip int) {
	if size := b.runSize; size > 0 {
		b.moveIndexed(d, at, packed, skip/size, skip%size)
		return
	}
	i := 0
	if skip > 0 {
		i = b.partAt(skip)
	}
	for skip -= b.starts[i]; len(packed) > 0; i, skip = i+1, 0 {
		n := min(b.starts[i+1]-b.starts[i]-skip, len(packed))
		if b.loops == nil {
			moveRun(d, at+uintptr(b.offsets[i]+skip), packed[:n])
		} else {
			b.loops[i].move(d, at, packed[:n], skip)
		}
		packed = packed[n:]
	}
}

// moveIndexed is move for runs of one size, from skip bytes into run i on.
func (b *body) moveIndexed(d direction, at uintptr, packed []byte, i, skip int) {
	if skip > 0 {
		n := min(b.runSize-skip, len(packed))
		moveRun(d, at+uintptr(b.offsets[i]+skip), packed[:n])
		i, packed = i+1, packed[n:]
	}
	whole := len(packed) / b.runSize
	if moveListed(d, at, b.offsets[i:i+whole], packed, b.runSize); whole*b.runSize < len(packed) {
		moveRun(d, at+uintptr(b.offsets[i+whole]), packed[whole*b.runSize:])
	}
}
