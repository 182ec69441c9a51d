package coll

// In a share every member shows one buffer to all its readers, who copy it straight from its lane.
// With nothing to show, it is a barrier.
//
// Cost: one hop; one copy in, and one out for each source.
type share struct {
	sources []int32
	pieces  pieces
	sent    int
	intake
}

func (s *share) start(t *Team) algorithm {
	sources, readers := t.cast(&t.Call)
	*s = share{sources: sources, pieces: t.cut(len(t.Call.Src), 1)}
	if t.alone(readers) {
		s.sent = s.pieces.count
	} else {
		t.openOn(first, readers, t.Call.Src, s.pieces.size, s.pieces.count)
	}
	return s
}

// alone reports whether the readers are nobody but this member.
func (t *Team) alone(readers []int32) bool {
	return len(readers) == 0 || len(readers) == 1 && int(readers[0]) == t.rank
}

func (s *share) step(t *Team) bool {
	for {
		sent := s.sent < s.pieces.count && t.send(first, s.pieces.of(t.Call.Src, s.sent))
		if sent {
			s.sent++
		}
		writing := s.sent < s.pieces.count
		if !s.pull(t, first, len(s.sources), writing, func(i int) (bool, bool) { return s.read(t, i) }) && !sent {
			return !writing && s.done()
		}
	}
}

func (s *share) read(t *Team, i int) (more, ok bool) {
	c, from := &t.Call, int(s.sources[i])
	if t.outIndex(i) < 0 {
		return false, true
	}
	dst := c.in(i, len(s.sources))
	pieces := t.cut(len(dst), 1)
	if s.item >= pieces.count {
		return false, true
	}
	if s.item == 0 && !t.uniform() {
		length := len(c.Src)
		if from != t.rank {
			if length, ok = t.peekLength(from); !ok {
				return false, false
			}
		}
		if !t.fits(from, length, len(dst)) {
			return false, false
		}
	}
	data, ok := pieces.of(c.Src, s.item), true
	if from != t.rank {
		data, ok = t.peek(first, from, s.item, pieces.part(s.item))
	}
	if ok {
		place(pieces.of(dst, s.item), data)
	}
	return s.item+1 < pieces.count, ok
}
