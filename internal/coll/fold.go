package coll

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/kernel"
)

// In a fold every member shows its operand to those who need it, and each folds
// its own sources, in rank order, straight from their slots.
//
// Cost: one hop; a member with s sources reads and combines s vectors.
type fold struct {
	sources      []int32
	pieces       pieces
	sent, folded int
}

func (f *fold) start(t *Team, sources, readers []int32) algorithm {
	f.sources, f.pieces = sources, t.cut(len(t.Call.Src), t.Call.Type.Size)
	f.sent, f.folded = 0, 0
	if len(sources) == 0 {
		f.folded = f.pieces.count
	}
	if len(readers) == 0 {
		f.sent = f.pieces.count
	} else {
		t.open(first, readers, f.pieces.size, f.pieces.count)
	}
	t.operands = t.operands[:0]
	return f
}

func (f *fold) step(t *Team) bool {
	for {
		sent := f.sent < f.pieces.count && t.send(first, f.pieces.of(t.Call.Src, f.sent))
		if sent {
			f.sent++
		}
		// In place, a piece must be out before its result overwrites it.
		if f.folded < f.sent && t.collect(first, f.sources, f.folded, 0, f.pieces.of(t.Call.Src, f.folded)) {
			t.combine(f.pieces.of(t.Call.Dst, f.folded))
			if f.folded++; f.folded < f.pieces.count {
				t.took(first, f.folded)
			}
		} else if !sent {
			return f.sent == f.pieces.count && f.folded == f.pieces.count
		}
	}
}

// send publishes data as the next item, if there is room.
func (t *Team) send(l lane, data []byte) bool {
	room := t.reserve(l)
	if room == nil {
		return false
	}
	kernel.Copy(room[:len(data)], data)
	t.publish(l, len(data))
	return true
}

// collect gathers in t.operands what each source has at an offset in an item, and reports whether it has all.
// This member's own operand is not read back from its slot.
func (t *Team) collect(l lane, sources []int32, item, at int, own []byte) bool {
	for _, source := range sources[len(t.operands):] {
		operand := own
		if int(source) != t.rank {
			var ok bool
			if operand, ok = t.peek(l, int(source), item, part{at, len(own)}); !ok {
				return false
			}
		}
		t.operands = append(t.operands, operand)
	}
	return true
}

// combine folds t.operands into dst, which may be one of them, and empties the list.
func (t *Team) combine(dst []byte) {
	operands, last := t.operands, len(t.operands)-1
	t.operands = operands[:0]
	if last == 0 || len(dst) == 0 {
		copy(dst, operands[0])
		return
	}
	sum := operands[0]
	if last > 1 {
		partial := dst
		for _, operand := range operands[2:] {
			if elem.Same(operand, dst) {
				partial = t.host.temporary(len(dst))
			}
		}
		for _, operand := range operands[1:last] {
			t.Call.Op.Combine(partial, sum, operand)
			sum = partial
		}
	}
	t.Call.Op.Combine(dst, sum, operands[last])
}
