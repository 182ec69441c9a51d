package collectives

import (
	"slices"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

// GatherAppend is [Gatherv] for lengths that the root does not know. It appends the parts to dst in
// rank order, and says how long each was. Off the root it returns dst and nil.
func GatherAppend[T any](c *comm.Comm, dst, src []T, root int) (all []T, counts []int, err error) {
	return appendCall(c, "GatherAppend", coll.Gather, coll.Gatherv, dst, [][]T{src}, root)
}

// AllgatherAppend is [GatherAppend] to every rank.
func AllgatherAppend[T any](c *comm.Comm, dst, src []T) (all []T, counts []int, err error) {
	return appendCall(c, "AllgatherAppend", coll.Allgather, coll.Allgatherv, dst, [][]T{src}, 0)
}

// AlltoallAppend is [Alltoallv] for lengths that the receivers do not know. It appends the parts to dst
// in rank order, and says how long each was.
func AlltoallAppend[T any](c *comm.Comm, dst []T, src [][]T) (all []T, counts []int, err error) {
	return appendCall(c, "AlltoallAppend", coll.Alltoall, coll.Alltoallv, dst, src, 0)
}

// appendCall is appending as a call of the user's, which observers hear of.
func appendCall[T any](c *comm.Comm, op string, first, second coll.Kind, dst []T, src [][]T, root int) (all []T, counts []int, err error) {
	if observe.On() {
		bytes := 0
		for _, part := range src {
			bytes += len(elem.Bytes(part))
		}
		defer observe.Begin().Moved(op, first.Root(root), comm.Undefined, bytes)
	}
	return appending(c, op, first, second, dst, src, root)
}

// appending moves the lengths with one call, and then the data with another.
func appending[T any](c *comm.Comm, op string, first, second coll.Kind, dst []T, src [][]T, root int) (all []T, counts []int, err error) {
	own := inner(c)
	if failure := own.Usable(op); failure != nil {
		return dst, nil, (*comm.OpError)(failure)
	}
	takes := first != coll.Gather || isRoot(c, root)
	if err := checkAppending(first, dst, src, own.Others(), takes); err != nil {
		return dst, nil, runPart(c, op, coll.Refusal(err))
	}
	lengths := elem.Slice[int](own.Scratch(8 * len(src)))
	for i, part := range src {
		lengths[i] = len(part) * elem.Of[T]().Size // in bytes, which match any type
	}
	if takes {
		counts = make([]int, own.Others())
	}
	if err := measure(c, op, first, counts, lengths, root); err != nil {
		return dst, nil, err
	}
	call := withParts(movement(new(coll.Call), second, nil, src[0], root), nil, src)
	total := 0
	for i := range counts {
		counts[i] = elem.Of[T]().Count(max(counts[i], 0))
		total += counts[i]
	}
	all = slices.Grow(dst, total)
	for _, n := range counts {
		all = all[:len(all)+n]
		call.Parts.Dst = append(call.Parts.Dst, elem.Bytes(all[len(all)-n:]))
	}
	if err := runPart(c, op, call); err != nil {
		return dst, nil, err
	}
	return all, counts, nil
}

func checkAppending[T any](kind coll.Kind, dst []T, src [][]T, ranks int, takes bool) error {
	if kind == coll.Alltoall && len(src) != ranks {
		return fault.New(fault.Count, "the source has %d parts, and needs %d", len(src), ranks)
	}
	for _, part := range src {
		if takes && elem.Overlap(elem.Bytes(dst[len(dst):cap(dst)]), elem.Bytes(part)) {
			return fault.New(fault.Buffer, "a source overlaps the spare capacity of the destination")
		}
	}
	return elem.Of[T]().Err
}
