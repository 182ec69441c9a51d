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

func generate(key distribution, lo, hi int) []uint64 {
	keys := make([]uint64, hi-lo)
	for i := range keys {
		keys[i] = key(uint64(lo + i))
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

// fingerprint hashes keys without regard to their order. The fingerprints of parts add up to that of the whole.
func fingerprint(keys []uint64) (sum uint64) {
	for _, key := range keys {
		sum += mix(key)
	}
	return sum
}
