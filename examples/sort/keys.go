package main

// A distribution gives the key with index i.
type distribution func(i uint64) uint64

var distributions = map[string]distribution{
	"uniform":    mix,
	"skewed":     func(i uint64) uint64 { return mix(i) >> (mix(^i) % 64) }, // every magnitude is as likely
	"few":        func(i uint64) uint64 { return mix(mix(i) % 5) },
	"equal":      func(uint64) uint64 { return 42 },
	"ascending":  func(i uint64) uint64 { return i },
	"descending": func(i uint64) uint64 { return ^i },
}

func generate(key distribution, first, n int) []uint64 {
	keys := make([]uint64, n)
	for i := range keys {
		keys[i] = key(uint64(first + i))
	}
	return keys
}

// mix scrambles x, and gives no two arguments the same result. The constants are SplitMix64's.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// shares cuts the positions 0 to total-1 into one run for each rank. Their lengths differ by 1 at most.
type shares struct{ total, ranks int }

func (s shares) start(rank int) int     { return s.total * rank / s.ranks }
func (s shares) length(rank int) int    { return s.start(rank+1) - s.start(rank) }
func (s shares) owner(position int) int { return ((position+1)*s.ranks - 1) / s.total }
