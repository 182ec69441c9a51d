package colltest

import (
	"math"

	"github.com/shmpi/shmpi/internal/coll"
)

// A Tuning is a setting of coll.Limits. It holds for communicators that are both made and used under it.
type Tuning struct {
	Name string
	set  func()
}

const smallPiece = 64

// Tunings together reach every algorithm on 3 ranks or more, and most of them with little data.
var Tunings = []Tuning{
	{"default", func() {}},
	{"reduce-scatter", func() { small(); coll.Limits.Flat, coll.Limits.FlatReduce = true, 0 }},
	{"flat", func() { small(); coll.Limits.Flat, coll.Limits.FlatReduce, coll.Limits.Direct = true, math.MaxInt, -1 }},
	{"tree", func() { deep(math.MaxInt) }},
	{"pipeline", func() { deep(0) }},
}

// small sends many pieces through a staging buffer of few, and exposes short buffers.
func small() {
	l := &coll.Limits
	l.LeastPiece, l.LongestPiece, l.Staging, l.LeastZeroCopy, l.Unreclaimed = smallPiece, 2*smallPiece, 8*smallPiece, smallPiece, 1<<10
	l.TreeReduce, l.TreeScatter, l.CrowdedFlatReduce, l.PairFlatReduce, l.Tile = 0, 0, 0, 0, smallPiece/3
}

func deep(tree int) {
	small()
	l := &coll.Limits
	l.SlotFan, l.MessageFan, l.TreeReduce, l.TreeScatter, l.FlatReduce, l.Direct = 2, 2, tree, tree, 0, -1
}

// With runs f under the tuning.
func (t Tuning) With(f func()) {
	before := coll.Limits
	defer func() { coll.Limits = before }()
	t.set()
	f()
}

// UseMessages makes all further communicators do without slot tables. Call it before this rank has made any.
func UseMessages() { coll.Limits.SlotTables = 0 }
