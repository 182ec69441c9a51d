package main

const rounds = 10

// A class is a size of the problem, with its published answers.
type class struct {
	keys    int
	keyBits int // every key is below 1<<keyBits
	probes  [5]probe
}

// A probe says where the key at an index belongs. The changed keys move it by one step in each round.
type probe struct {
	index int
	place int
	round int // in which place holds
	step  int
}

func (p probe) placeIn(round int) int { return p.place + p.step*(round-p.round) }

var classes = map[string]class{
	"S": {1 << 16, 11, [5]probe{
		{48427, 0, 0, +1}, {17148, 18, 0, +1}, {23627, 346, 0, +1}, {62548, 64917, 0, -1}, {4431, 65463, 0, -1},
	}},
	"W": {1 << 20, 16, [5]probe{
		{357773, 1249, 2, +1}, {934767, 11698, 2, +1}, {875723, 1039987, 0, -1}, {898999, 1043896, 0, -1}, {404505, 1048018, 0, -1},
	}},
	"A": {1 << 23, 19, [5]probe{
		{2112377, 104, 1, +1}, {662041, 17523, 1, +1}, {5336171, 123928, 1, +1}, {3642833, 8288932, 1, -1}, {4250760, 8388264, 1, -1},
	}},
	"B": {1 << 25, 21, [5]probe{
		{41869, 33422937, 0, -1}, {812306, 10244, 0, +1}, {5102857, 59149, 0, +1}, {18232239, 33135281, 0, -1}, {26860214, 99, 0, +1},
	}},
}

// generate returns the keys with indices from first up to end. Each is the mean of four random numbers, scaled.
func (cl class) generate(first, end int) []int32 {
	const (
		seed       = 314159265
		multiplier = 1220703125 // 5^13
		randomBits = 46         // the modulus divides 1<<64, so overflow does no harm
	)
	// Skip the numbers of the earlier keys, by repeated squaring.
	x := uint64(seed)
	for skip, a := 4*first, uint64(multiplier); skip > 0; skip, a = skip/2, a*a {
		if skip%2 == 1 {
			x *= a
		}
	}
	keys := make([]int32, end-first)
	for i := range keys {
		var sum uint64
		for range 4 {
			x = x * multiplier % (1 << randomBits)
			sum += x
		}
		keys[i] = int32(sum / 4 >> (randomBits - cl.keyBits))
	}
	return keys
}
