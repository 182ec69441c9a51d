package colltest

import (
	"slices"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// myBlock and theirBlock are inputs that have lengths of their own.
func (x *trial[T]) myBlock(block int) []T {
	return x.mine(block, x.length(x.side, x.c.Rank(), block))
}

func (x *trial[T]) theirBlock(rank, block int) []T {
	return x.theirs(rank, block, x.length(x.otherSide, rank, block))
}

// gatheringParts returns the buffers of a gather of unequal blocks.
func (x *trial[T]) gatheringParts(gives, takes bool) (dst [][]T, src []T) {
	if x.inPlace = x.inPlace && takes; takes {
		dst = x.each(func(rank int) []T { return x.expecting(x.theirBlock(rank, 0)).got })
	}
	if !gives {
		return dst, x.unused().got
	}
	return dst, x.source(x.myBlock(0), func() buffer[T] { return buffer[T]{got: dst[x.c.Rank()]} }).got
}

func gatherv[T comparable](x *trial[T]) {
	r := x.role()
	dst, src := x.gatheringParts(r.leaf, r.root)
	x.run(func() error { return collectives.Gatherv(x.c, dst, src, r.arg) },
		func() comm.Request { return collectives.Igatherv(x.c, dst, src, r.arg) })
}

func allgatherv[T comparable](x *trial[T]) {
	dst, src := x.gatheringParts(true, true)
	x.run(func() error { return collectives.Allgatherv(x.c, dst, src) },
		func() comm.Request { return collectives.Iallgatherv(x.c, dst, src) })
}

func scatterv[T comparable](x *trial[T]) {
	r, dst := x.role(), x.unused().got
	var src [][]T
	if r.root {
		src = x.each(func(rank int) []T { return x.holding(x.myBlock(rank)).got })
	}
	if r.root && x.inPlace {
		dst = src[r.rank]
	} else if r.leaf {
		dst = x.expecting(x.theirBlock(r.rank, x.c.Rank())).got
	}
	x.run(func() error { return collectives.Scatterv(x.c, dst, src, r.arg) },
		func() comm.Request { return collectives.Iscatterv(x.c, dst, src, r.arg) })
}

func alltoallv[T comparable](x *trial[T]) {
	me := x.c.Rank()
	var dst, src [][]T
	for rank := range x.others {
		out, in := x.myBlock(rank), x.theirBlock(rank, me)
		if x.placing > 0 && !x.c.IsInter() { // a pair of ranks then has one length for both ways
			n := x.length(0, min(me, rank), max(me, rank))
			out, in = x.mine(rank, n), x.theirs(rank, me, n)
		}
		b := x.holding(out)
		dst, src = append(dst, x.result(in, b, 0).got), append(src, b.got)
	}
	x.run(func() error { return collectives.Alltoallv(x.c, dst, src) },
		func() comm.Request { return collectives.Ialltoallv(x.c, dst, src) })
}

// convenience tries one of the forms that return their result.
func convenience[T comparable](x *trial[T]) {
	r, me, prefix := x.role(), x.c.Rank(), x.mine(1<<20, 2)
	gathered := func(takes bool) [][]T {
		if !takes {
			return nil
		}
		return x.each(func(rank int) []T { return x.theirBlock(rank, 0) })
	}
	appended := func(want [][]T) func([]T, []int, error) {
		return func(all []T, counts []int, err error) {
			x.ok(err)
			x.equal(0, all, append(x.mine(1<<20, 2), slices.Concat(want...)...))
			if !slices.EqualFunc(counts, want, func(n int, part []T) bool { return n == len(part) }) {
				x.fail("wrong counts: %v", counts)
			}
		}
	}
	values := func(want [][]T) func([][]T, error) {
		return func(got [][]T, err error) {
			if x.ok(err); !slices.EqualFunc(got, want, slices.Equal) {
				x.fail("wrong values")
			}
		}
	}
	switch x.rounds % 7 {
	case 0:
		appended(gathered(r.root))(collectives.GatherAppend(x.c, prefix, x.myBlock(0), r.arg))
	case 1:
		appended(gathered(true))(collectives.AllgatherAppend(x.c, prefix, x.myBlock(0)))
	case 2:
		appended(x.each(func(rank int) []T { return x.theirBlock(rank, me) }))(collectives.AlltoallAppend(x.c, prefix, x.each(x.myBlock)))
	case 3:
		values(gathered(r.root))(collectives.GatherValue(x.c, x.myBlock(0), r.arg))
	case 4:
		values(gathered(true))(collectives.AllgatherValue(x.c, x.myBlock(0)))
	case 5:
		want := x.myBlock(0)
		got, err := collectives.BcastValue(x.c, want, r.arg)
		if x.ok(err); r.leaf {
			want = x.theirBlock(r.rank, 0)
		}
		x.equal(0, got, want)
	default:
		x.single(x.others, collectives.AllreduceOne)
		if !x.c.IsInter() {
			x.single(me+1, collectives.ScanOne)
			x.single(me, collectives.ExscanOne)
		}
	}
}

func (x *trial[T]) single(ranks int, call func(*comm.Comm, T, collectives.Op[T]) (T, error)) {
	want := make([]T, 1)
	if ranks > 0 {
		want = x.serial(ranks, 1)
	}
	got, err := call(x.c, x.mine(0, 1)[0], x.Op)
	x.ok(err)
	x.equal(0, []T{got}, want)
}
