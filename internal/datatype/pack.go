package datatype

// A direction says which way data moves between the user's memory and packed bytes.
type direction bool

const (
	packing   direction = true
	unpacking direction = false
)

// View returns the memory of count ts at base, if it is one run in type-map order.
func (t *Type) View(base uintptr, count int) (mem []byte, ok bool) {
	if count > t.longestRun {
		return nil, false
	}
	return Memory(base+uintptr(t.trueLower), count*t.size), true
}

// Pack copies the data of count ts at base to dst, whose length is count*t.Size().
func (t *Type) Pack(dst []byte, base uintptr, count int) { t.transfer(packing, base, count, dst) }

// Unpack copies src to count ts at base. It stops where src does, even inside a basic element, and writes no other byte.
func (t *Type) Unpack(base uintptr, count int, src []byte) { t.transfer(unpacking, base, count, src) }

func (t *Type) transfer(d direction, base uintptr, count int, packed []byte) {
	packed = packed[:min(len(packed), count*t.size)]
	if len(packed) == 0 {
		return
	}
	p := t.untyped
	p.fold(count, t.extent) // if it folds, the loop runs once
	for ; len(packed) > 0; base += uintptr(t.extent) {
		n := min(len(packed), p.bytes())
		p.transfer(d, base, packed[:n])
		packed = packed[n:]
	}
}

// transfer moves the first len(packed) bytes of p, which has at least so many.
func (p *piece) transfer(d direction, base uintptr, packed []byte) {
	at := base + uintptr(p.offset)
	if p.group != nil {
		for ; len(packed) > 0; at += uintptr(p.stride) {
			packed = p.group.transfer(d, at, packed)
		}
		return
	}
	whole := p.count
	if len(packed) < p.bytes() {
		whole = len(packed) / p.size
	}
	moveBlocks(d, at, p.stride, packed, whole, p.size)
	if rest := packed[whole*p.size:]; len(rest) > 0 {
		moveBlocks(d, at+uintptr(whole*p.stride), 0, rest, 1, len(rest))
	}
}

// transfer moves as much of g as packed holds, and returns the rest of packed.
func (g *group) transfer(d direction, base uintptr, packed []byte) []byte {
	for i := range g.pieces {
		p := &g.pieces[i]
		n := p.bytes()
		if n > len(packed) {
			p.transfer(d, base, packed)
			return nil
		}
		if p.isRun() {
			to, from := packed[:n], Memory(base+uintptr(p.offset), n)
			if d == unpacking {
				to, from = from, to
			}
			// A copy of constant length compiles to loads and stores.
			switch n {
			case 4:
				*(*[4]byte)(to) = [4]byte(from)
			case 8:
				*(*[8]byte)(to) = [8]byte(from)
			case 16:
				*(*[16]byte)(to) = [16]byte(from)
			default:
				copy(to, from)
			}
		} else {
			p.transfer(d, base, packed[:n])
		}
		packed = packed[n:]
	}
	return packed
}
