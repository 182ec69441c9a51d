package collectives_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/colltest"
)

// A family is one collective on buffers of its own, with blocks of n elements that all hold v.
// Its result holds only v, unless data has come from a rank with another.
type family[T collectives.Real] struct {
	name   string
	rooted bool
	result []T
	call   func(c *comm.Comm) error
}

func blocks[T any](buf []T, p int) (parts [][]T) {
	for r := range p {
		parts = append(parts, buf[r*len(buf)/p:(r+1)*len(buf)/p])
	}
	return parts
}

// families needs a ring, for the neighbour calls.
func families[T collectives.Real](c *comm.Comm, v T, n, root int) []family[T] {
	p, op := c.Size(), collectives.Op[T](collectives.Max[T])
	src, dst := slices.Repeat([]T{v}, max(p, 2)*n), make([]T, max(p, 2)*n)
	in, out, ins, outs := dst[:n], src[:n], dst[:p*n], src[:p*n]
	inParts, outParts, inPair, outPair := blocks(ins, p), blocks(outs, p), blocks(dst[:2*n], 2), blocks(src[:2*n], 2)
	buf, atRoot := in, 0
	if c.Rank() == root {
		buf, atRoot = out, n
	}
	return []family[T]{
		{"Scan", false, in, func(c *comm.Comm) error { return collectives.Scan(c, in, out, op) }},
		{"Exscan", false, in[:min(c.Rank(), 1)*n], func(c *comm.Comm) error { return collectives.Exscan(c, in, out, op) }},
		{"Reduce", true, in[:atRoot], func(c *comm.Comm) error { return collectives.Reduce(c, in, out, op, root) }},
		{"Allreduce", false, in, func(c *comm.Comm) error { return collectives.Allreduce(c, in, out, op) }},
		{"ReduceScatter", false, in, func(c *comm.Comm) error { return collectives.ReduceScatter(c, in, outs, nil, op) }},
		{"Bcast", true, buf, func(c *comm.Comm) error { return collectives.Bcast(c, buf, root) }},
		{"Gather", true, ins[:p*atRoot], func(c *comm.Comm) error { return collectives.Gather(c, ins, out, root) }},
		{"Scatter", true, in, func(c *comm.Comm) error { return collectives.Scatter(c, in, outs, root) }},
		{"Allgather", false, ins, func(c *comm.Comm) error { return collectives.Allgather(c, ins, out) }},
		{"Alltoall", false, ins, func(c *comm.Comm) error { return collectives.Alltoall(c, ins, outs) }},
		{"Gatherv", true, ins[:p*atRoot], func(c *comm.Comm) error { return collectives.Gatherv(c, inParts, out, root) }},
		{"Scatterv", true, in, func(c *comm.Comm) error { return collectives.Scatterv(c, in, outParts, root) }},
		{"Allgatherv", false, ins, func(c *comm.Comm) error { return collectives.Allgatherv(c, inParts, out) }},
		{"Alltoallv", false, ins, func(c *comm.Comm) error { return collectives.Alltoallv(c, inParts, outParts) }},
		{"NeighborAllgather", false, dst[:2*n], func(c *comm.Comm) error { return collectives.NeighborAllgather(c, inPair, out) }},
		{"NeighborAlltoall", false, dst[:2*n], func(c *comm.Comm) error { return collectives.NeighborAlltoall(c, inPair, outPair) }},
	}
}

// attempt makes the call, which must fail or bring only v.
func (f family[T]) attempt(t *testing.T, c *comm.Comm, v T) error {
	err := f.call(c)
	if err == nil && slices.ContainsFunc(f.result, func(got T) bool { return got != v }) {
		t.Fatalf("%s gave wrong data, and no error", f.name)
	}
	return err
}

func ring(c *comm.Comm) *comm.Comm {
	return check.Must(c.CreateCart([]int{c.Size()}, []bool{true}, false)).Comm
}

// disagree has one rank make the odd call and the rest the usual one. Some must fail, and each that does must show both sides.
func disagree(t *testing.T, parent *comm.Comm, rank int, odd, usual func(*comm.Comm) error, sides ...string) {
	t.Helper()
	c, call := ring(parent), usual
	if c.Rank() == rank {
		call = odd
	}
	err := call(c)
	if err != nil {
		check.Is(t, err, comm.ErrMismatch, sides...)
	}
	if !check.Must(collectives.AllreduceOne(parent, err != nil, collectives.Or)) {
		t.Fatalf("nobody noticed that rank %d differs: %q", rank, sides)
	}
	check.Is(t, collectives.Barrier(c), comm.ErrMismatch)
	check.OK(t, c.Free())
}

func TestEveryAlgorithmReportsEveryDisagreement(t *testing.T) {
	const root, wrongRoot = 1, 3
	bothForms(t, 5, func(t *testing.T, parent *comm.Comm) {
		turn := 0
		for _, tuning := range colltest.Tunings {
			tuning.With(func() {
				for _, n := range []int{1, 300} {
					for i, f := range families[int32](parent, 1, n, root) {
						try := func(odd func(*comm.Comm) error, sides ...string) {
							turn++
							f := families[int32](parent, 1, n, root)[i]
							disagree(t, parent, turn%3*2, odd, func(c *comm.Comm) error { return f.attempt(t, c, 1) }, sides...)
						}
						other := func(n, root int) func(*comm.Comm) error {
							return func(c *comm.Comm) error { return families[int32](c, 9, n, root)[i].attempt(t, c, 9) }
						}
						amount := func(n int) string {
							if f.name == "ReduceScatter" {
								n *= parent.Size()
							}
							return fmt.Sprintf(" %d int32", n)
						}
						try(collectives.Barrier, f.name, "Barrier")
						try(other(301-n, root), amount(n), amount(301-n))
						try(other(n+1, root), amount(n), amount(n+1))
						try(func(c *comm.Comm) error { return families[float32](c, 9, n, root)[i].attempt(t, c, 9) }, "int32", "float32")
						if f.rooted {
							try(other(n, wrongRoot), "root 1", "root 3")
						}
					}
					for rank := range parent.Size() {
						disagree(t, parent, rank, scatterSums(n, 2*n, 0, n, n), scatterSums(n, n, n, n, n), "ReduceScatter", "unequal counts")
					}
				}
			})
		}
	})
}

func scatterSums(counts ...int) func(*comm.Comm) error {
	return func(c *comm.Comm) error {
		return collectives.ReduceScatter(c, make([]int32, counts[c.Rank()]), make([]int32, len(counts)*counts[0]), counts, collectives.Sum)
	}
}

func TestTheGroupsOfAnIntercommunicatorDisagree(t *testing.T) {
	bothForms(t, 4, func(t *testing.T, parent *comm.Comm) {
		n := 2 + parent.Rank()/2
		in, out := make([]int, 2*n), make([]int, 2*n)
		for _, call := range []func(*comm.Comm) error{
			func(c *comm.Comm) error { return collectives.Allreduce(c, in[:n], out[:n], collectives.Sum) },
			func(c *comm.Comm) error { return collectives.Allgather(c, in, out[:n]) },
			func(c *comm.Comm) error { return collectives.Alltoall(c, in, out) },
		} {
			check.Is(t, call(divide(parent, 2)), comm.ErrMismatch, "2 int64", "3 int64", "first group", "second group")
		}
	})
}

func TestBytesMatchAnyTypeExceptInAReduction(t *testing.T) {
	bothForms(t, 2, func(t *testing.T, c *comm.Comm) {
		bytes, words := []byte{1, 1}, []uint16{0}
		if c.Rank() == 0 {
			check.OK(t, collectives.Bcast(c, bytes, 0))
			check.Is(t, collectives.Allreduce(c, bytes, bytes, collectives.Sum), comm.ErrMismatch)
		} else {
			check.OK(t, collectives.Bcast(c, words, 0))
			check.Equal(t, words[0], 0x101)
			check.Is(t, collectives.Allreduce(c, words, words, collectives.Sum), comm.ErrMismatch)
		}
	})
}

func TestEveryAlgorithmReportsAMemberThatHasLeft(t *testing.T) {
	for _, leaver := range []int{0, 3} {
		t.Run(fmt.Sprint("rank ", leaver), func(t *testing.T) {
			bothForms(t, 5, func(t *testing.T, parent *comm.Comm) {
				var trials []func()
				for _, tuning := range colltest.Tunings {
					for _, n := range []int{1, 300} {
						for i := range families[int32](parent, 1, n, 0) {
							var c *comm.Comm
							tuning.With(func() { c = ring(parent) })
							trials = append(trials, func() {
								tuning.With(func() {
									err := families[int32](c, 1, n, 0)[i].attempt(t, c, 1)
									if err == nil { // it needed nothing of the leaver
										err = collectives.Barrier(c)
									}
									check.Is(t, err, comm.ErrPeerGone)
									if failure, _ := errors.AsType[*comm.OpError](err); failure.Peer < 0 {
										t.Fatalf("%v: no peer is named", err)
									}
								})
							})
						}
					}
				}
				for i := 0; i < len(trials) && parent.Rank() != leaver; i++ {
					trials[i]()
				}
			})
		})
	}
}
