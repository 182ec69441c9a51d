package simd

const (
	mostCopiers = 3
	// A trial times each copier trialRounds times, in turn. The median leaves out an interrupt or a page fault.
	trialRounds = 3
	// The copies between trials double from leastRest while the winner stays the same. At mostRest, trials
	// cost about 1%, and still come every few milliseconds in steady traffic.
	leastRest, mostRest = 32, 2048
	// A long copy counts once for each restUnit bytes, and a trial times it in parts of trialSize.
	restUnit, trialSize = 16 << 10, 32 << 10
	costUnit            = 64 << 10
)

// A tuner uses the copier that was fastest in its last trial.
type tuner struct {
	best       uint8
	timed      uint8 // copies of the trial under way
	rest, left int16 // copies from one trial to the next, and still to go
	costs      [mostCopiers][trialRounds]int32
}

func (t *tuner) copy(copiers []copier, dst, src []byte) {
	for t.left == 0 && len(copiers) > 1 {
		n := len(dst)
		if n >= 2*trialSize {
			n = trialSize
		}
		start := settledTicks()
		copiers[int(t.timed)%len(copiers)](dst[:n], src[:n])
		t.record(len(copiers), (settledTicks()-start)*costUnit/int64(n))
		if dst, src = dst[n:], src[n:]; len(dst) == 0 {
			return
		}
	}
	t.left = int16(max(int(t.left)-1-(len(dst)-1)/restUnit, 0))
	copiers[t.best](dst, src)
}

// record takes the cost of the trial's next copy, in ticks for costUnit bytes.
func (t *tuner) record(copiers int, cost int64) {
	t.costs[int(t.timed)%copiers][int(t.timed)/copiers] = int32(min(cost, 1<<30))
	if t.timed++; int(t.timed) < copiers*trialRounds {
		return
	}
	// A challenger must win by more than the noise.
	winner, least := t.best, t.cost(t.best)*15/16
	for c := range uint8(copiers) {
		if t.cost(c) < least {
			winner, least = c, t.cost(c)
		}
	}
	if winner != t.best {
		t.rest = 0
	}
	t.rest = min(max(2*t.rest, leastRest), mostRest)
	t.best, t.timed, t.left = winner, 0, t.rest
}

func (t *tuner) cost(c uint8) int64 {
	x := &t.costs[c]
	median := int64(max(min(x[0], x[1]), min(max(x[0], x[1]), x[2])))
	if c >= cachedCopiers {
		// Such a copy also sends its reader to memory. The margin is small, because a trial
		// overstates its cost: it meets lines that the other copiers have left in a cache.
		return median * 9 / 8
	}
	return median
}
