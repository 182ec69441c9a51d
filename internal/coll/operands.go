package coll

import "github.com/shmpi/shmpi/internal/coll/transport"

// operands are the same part of several members' vectors, in rank order, where they lie.
type operands [][]byte

// collect adds a part of each source's item of the first lane, and reports whether it has all.
// This member's own operand is not read back from its lane.
func (o *operands) collect(t *transport.Transport, c *Call, sources []int32, item int, p transport.Part) bool {
	for _, source := range sources[len(*o):] {
		if int(source) == t.Rank() {
			*o = append(*o, c.Src[p.Origin:][:p.N])
		} else if operand, ok := t.Peek(first, int(source), item, p); ok {
			*o = append(*o, operand)
		} else {
			return false
		}
	}
	return true
}

// reduce combines the operands into dst, which may be one of them, and empties the list.
func (o *operands) reduce(t *transport.Transport, op Combiner, dst []byte) {
	all, last := *o, len(*o)-1
	*o = all[:0]
	if last == 0 || len(dst) == 0 {
		place(dst, all[0])
		return
	}
	sum := all[0]
	if last > 1 {
		// The partial sums stay out of dst, which may be an operand, or in other cores' caches.
		partial := t.Temporary(len(dst))
		for _, operand := range all[1:last] {
			op.Combine(partial, sum, operand)
			sum = partial
		}
	}
	op.Combine(dst, sum, all[last])
}
