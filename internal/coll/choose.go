package coll

// Limits holds every threshold that chooses between algorithms or sizes their pieces. All members must have
// the same. Only tests change it, to reach each path with little data.
var Limits = struct {
	// OneHop bounds the bytes that a member reads when it folds all the operands itself. Below it the
	// repeated arithmetic costs less than waiting for others to share it.
	OneHop int
	// LeastPiece is the shortest piece of a pipeline. A shorter one does not pay for its stamp's cache miss.
	LeastPiece int
	// PiecesPerL2 sets the longest piece, as a fraction of the L2 cache. A piece is then
	// still in the L1 cache when it is used for the second time.
	PiecesPerL2 int
	// WindowsPerL2 sets how far a writer may run ahead, so that its stage stays in the L2 cache.
	WindowsPerL2 int
	// Unreclaimed is the bytes of stages that a team holds before it asks its readers about them.
	Unreclaimed int
	// Boards is how many communicators of a rank have shared slots. Further ones use messages.
	Boards int
}{
	OneHop:       4 << 10,
	LeastPiece:   2 << 10,
	PiecesPerL2:  32,
	WindowsPerL2: 2,
	Unreclaimed:  64 << 10,
	Boards:       1 << 15,
}

// plans holds the state of each algorithm, so that starting one allocates nothing.
type plans struct {
	hop     hop
	barrier flatBarrier
	fold    fold
	chain   chain
}

// choose sets up the algorithm for the current call. Members that agree on the header choose alike.
func (t *Team) choose() algorithm {
	if t.hops() {
		return t.hop.start(t, &t.Call)
	}
	switch c := &t.Call; c.Kind {
	case Barrier:
		return t.barrier.start(t)
	case Scan, Exscan:
		if n := len(c.Src); n > inlineSize && n*(len(t.members)-1) > Limits.OneHop {
			return t.chain.start(t)
		}
		sources := t.everyone[:t.rank+1]
		if c.Kind == Exscan {
			sources = t.everyone[:t.rank]
		}
		return t.fold.start(t, sources, t.everyone[t.rank+1:])
	default:
		return nothing{}
	}
}

// nothing is the algorithm of a call that only takes its turn.
type nothing struct{}

func (nothing) step(*Team) bool { return true }

func (h *Host) window() int { return h.segment.L2Size() / Limits.WindowsPerL2 }

// pieces cuts a length into equal pieces and a shorter last one. An empty length has one empty piece.
type pieces struct{ length, size, count int }

// cut returns pieces of whole units, of which there are several as soon as that pays.
func (t *Team) cut(length, unit int) pieces {
	if length <= Limits.LeastPiece {
		return pieces{length, length, 1}
	}
	size := min(max(length/4&^(lineSize-1), Limits.LeastPiece), t.longestPiece())
	size = max(size-size%unit, unit)
	return pieces{length, size, (length + size - 1) / size}
}

func (t *Team) longestPiece() int {
	const commonL2Size = 1 << 20 // members of other segments may have other caches
	l2Size := t.host.segment.L2Size()
	if t.mirrored != nil {
		l2Size = commonL2Size
	}
	return l2Size / Limits.PiecesPerL2
}

// of returns piece i of buf.
func (p *pieces) of(buf []byte, i int) []byte { return buf[i*p.size : min((i+1)*p.size, p.length)] }
