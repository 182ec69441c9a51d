package topo

import (
	"encoding/binary"
	"hash/fnv"
)

// digest sums up lists that all ranks must pass alike.
func digest(lists ...[]int) uint64 {
	hash := fnv.New64a()
	var text []byte
	for _, list := range lists {
		text = binary.AppendVarint(text[:0], int64(len(list)))
		for _, n := range list {
			text = binary.AppendVarint(text, int64(n))
		}
		hash.Write(text)
	}
	return hash.Sum64()
}

// FlagDigest sums up flags that all ranks must pass alike.
func FlagDigest(flags ...bool) uint64 {
	var set []int
	for i, flag := range flags {
		if flag {
			set = append(set, i)
		}
	}
	return digest(set)
}
