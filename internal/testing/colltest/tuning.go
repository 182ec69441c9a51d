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
	{"bands", func() { small(); coll.Limits.Flat, coll.Limits.Fold = true, 0 }},
	{"fold", func() { small(); coll.Limits.Flat, coll.Limits.Fold, coll.Limits.Hop = true, math.MaxInt, -1 }},
	{"climb", func() { deep(math.MaxInt) }},
	{"chain", func() { deep(0) }},
}

// small sends many pieces through a stage of few, and lends short buffers.
func small() {
	l := &coll.Limits
	l.LeastPiece, l.LongestPiece, l.Window, l.LeastLoan, l.Unreclaimed = smallPiece, 2*smallPiece, 8*smallPiece, smallPiece, 1<<10
	l.Climb, l.Spread, l.CrowdedFold, l.PairFold, l.Block = 0, 0, 0, 0, smallPiece/3
}

func deep(climb int) {
	small()
	l := &coll.Limits
	l.BoardFan, l.MessageFan, l.Climb, l.Spread, l.Fold, l.Hop = 2, 2, climb, climb, 0, -1
}

// With runs f under the tuning.
func (t Tuning) With(f func()) {
	before := coll.Limits
	defer func() { coll.Limits = before }()
	t.set()
	f()
}

// UseMessages makes all further communicators do without boards. Call it before this rank has made any.
func UseMessages() { coll.Limits.Boards = 0 }
