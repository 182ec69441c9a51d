package mpiio

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestMarksEqualAFlagForEachByte(t *testing.T) {
	const size = 1024
	random, im := rand.New(rand.NewPCG(1, 2)), imageOver(make([]byte, imageFootprint(size)), size)
	for range 2000 {
		var want, got [size]bool
		for range 1 + random.IntN(3) {
			var runs []datatype.Run
			longest := 1 + random.IntN(200)
			for at := random.IntN(longest); at < size; at = runs[len(runs)-1].End() + random.IntN(longest) {
				runs = append(runs, datatype.Run{Start: at, Len: min(1+random.IntN(longest), size-at)})
				copy(want[at:], slices.Repeat([]bool{true}, runs[len(runs)-1].Len))
			}
			im.mark(runs)
		}
		cut := wordBits * random.IntN(size/wordBits+1)
		for _, slice := range [][2]int{{0, cut}, {cut, size}} {
			end := -1
			for r := range im.takeMarked(slice[0], slice[1]) {
				check.Equal(t, r.Start > end, true) // or two writes would do for one
				end = r.Start + copy(got[r.Start:], slices.Repeat([]bool{true}, r.Len))
			}
		}
		check.Equal(t, got, want)
		check.Equal(t, slices.Max(im.marks), 0)
	}
}
