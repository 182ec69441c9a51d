package coll

import (
	"math/rand/v2"
	"testing"

	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/testing/check"
)

type noOp struct{}

func (noOp) Combine(_, _, _ []byte) {}

func TestTheShortCheckAgreesWithTheFullOne(t *testing.T) {
	random, mem := rand.New(rand.NewPCG(1, 2)), make([]int32, 32)
	buffer := func() []byte { return elem.Bytes(mem[random.IntN(3)*7:][:random.IntN(10)]) }
	taken := map[Kind]bool{}
	for range 200000 {
		members := 1 + random.IntN(3)
		team := newLayout(make([]Placement, members), random.IntN(members), 0, false)
		kind := Scan + Kind(random.IntN(int(Alltoall-Scan)+1))
		given := Call{Kind: kind, Root: random.IntN(5) - 1, Type: elem.Of[int32](), Dst: buffer(), Src: buffer(), Op: []Combiner{nil, noOp{}}[random.IntN(2)]}
		given.header = transport.Header{Length: int64(len(given.Src)), Root: -1}
		short, full := given, given
		if team.prepareCommon(&short) {
			taken[kind] = true
			check.OK(t, team.check(&full))
		}
		check.Equal(t, short, full)
	}
	check.Equal(t, len(taken), 6)
}
