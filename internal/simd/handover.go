package simd

// A copier copies src to dst, which is as long.
type copier func(dst, src []byte)

// A Handover copies into memory that another core reads next, over and over. The zero value is ready.
//
// Which instructions do that fastest differs between processors, and with whether the two cores share a cache. The
// kernel's topology can be wrong about that, and in a virtual machine it changes within seconds. So a Handover times them.
type Handover struct{ short, long tuner }

// Copy is the package's Copy.
func (h *Handover) Copy(dst, src []byte) {
	switch n := min(len(dst), len(src)); {
	case n < leastTuned:
		copy(dst, src)
	case n < leastLong:
		h.short.copy(writers[:cachedCopiers], dst[:n], src[:n])
	default:
		h.long.copy(writers[:], dst[:n], src[:n])
	}
}

// Streams reports whether long copies now go past the caches, which pays only if the reader is far away.
func (h *Handover) Streams() bool { return h.long.best >= cachedCopiers }

// A Pickup is the other end of a Handover: it copies out of memory that another core has written. The zero value is ready.
type Pickup struct{ short, long, huge tuner }

// Copy is the package's Copy. Pass all of dst that is still to be filled, even if src is only the next part.
func (p *Pickup) Copy(dst, src []byte) {
	switch n := min(len(dst), len(src)); {
	case n < leastTuned:
		copy(dst, src)
	case n < leastLong:
		p.short.copy(readers[:cachedCopiers], dst[:n], src[:n])
	case len(dst) < LeastHuge:
		p.long.copy(readers[:cachedCopiers], dst[:n], src[:n])
	default:
		p.huge.copy(readers[:], dst[:n], src[:n])
	}
}

const (
	// Below leastTuned, all lines are on their way before the first arrives, whatever the instructions.
	leastTuned = 512
	// From leastLong, the time that an instruction takes to start no longer shows.
	leastLong = 8 << 10
	// LeastHuge bytes may push what comes before them out of the cache before the program reads it, so that may as well go past it.
	LeastHuge = 4 << 20
)
