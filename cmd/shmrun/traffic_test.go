package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
)

// trafficMain runs a seeded mix of calls, and verifies what each of them delivers.
// Rank 0 prints each step as it begins. Whatever should never happen is printed after "WRONG".
func trafficMain() {
	flags := flag.NewFlagSet("traffic", flag.ExitOnError)
	seed := flags.Uint64("seed", 0, "chooses the calls")
	steps := flags.Int("steps", 1<<62, "how many")
	fate := flags.String("fate", "", "exit or panic")
	fatalStep := flags.Int("at", -1, "the step that starts the fuse; -1 is before Init")
	fuse := flags.Duration("fuse", 0, "the time from there to the fate")
	victim := flags.Int("victim", -1, "the rank that says its process id, and meets the fate")
	children := flags.Int("spawn", 0, "how many more ranks to spawn and merge with")
	host := flags.String("host", "localhost", "where")
	first := flags.Int("first", 0, "the rank after merging of this job's rank 0")
	_ = flags.Parse(os.Args[1:])
	if *first+must(strconv.Atoi(os.Getenv("SHMPI_RANK"))) != *victim {
		*fate = ""
	} else {
		fmt.Println("victim", os.Getpid(), "is here")
	}
	die := func() {
		fmt.Println("dying")
		if *fate == "exit" {
			os.Exit(3)
		}
		panic("boom")
	}
	if *fate != "" && *fatalStep < 0 {
		time.Sleep(*fuse)
		die()
	}
	comm.Run(func(world *comm.Comm) error {
		other, err := comm.Parent(), error(nil)
		if other == nil && *children > 0 {
			cmd := comm.Command{Path: "traffic", Args: append(os.Args[1:], "-first", strconv.Itoa(world.Size())), Procs: *children, Hints: info.New()}
			must(0, cmd.Hints.Set("host", *host))
			other, err = world.Spawn(context.Background(), cmd, 0)
		}
		if other != nil {
			world, err = other.Merge(*first > 0)
		}
		if err != nil {
			return err
		}
		t := traffic{Comm: world, random: rand.New(rand.NewPCG(*seed, 0))}
		for ; t.step < *steps; t.step++ {
			if *fate != "" && t.step == *fatalStep {
				time.AfterFunc(*fuse, die)
			}
			if world.Rank() == 0 {
				fmt.Println("step", t.step)
			}
			if err := t.mixed(); err != nil {
				if !errors.Is(err, comm.ErrPeerGone) {
					fmt.Printf("WRONG at rank %d, step %d: %v\n", world.Rank(), t.step, err)
				}
				return err
			}
		}
		return nil
	})
}

type traffic struct {
	*comm.Comm
	random *rand.Rand // gives the same numbers on every rank
	step   int
}

// word is element i of what a rank gives in this step.
func (t traffic) word(rank, i int) uint64 {
	return (uint64(t.step)<<40 + uint64(rank+1)<<28 + uint64(i)) * 0x9e3779b97f4a7c15
}

// sum is element i of the sum over the ranks below end.
func (t traffic) sum(end, i int) (sum uint64) {
	for rank := range end {
		sum += t.word(rank, i)
	}
	return sum
}

// mixed makes one call, on the world or a copy of it, with buffers from the heap or from Alloc.
func (t traffic) mixed() (err error) {
	// Up to 32 B, 4 KiB, 256 KiB and 1 MiB: each takes another path.
	n := 1 + t.random.IntN([]int{4, 512, 32 << 10, 128 << 10}[t.random.IntN(4)])
	var buffers [2][]uint64
	for i := range buffers {
		if t.random.IntN(2) == 0 {
			buffers[i] = make([]uint64, n)
			continue
		}
		buffers[i] = must(comm.Alloc[uint64](n))
		defer func() { err = cmp.Or(err, comm.Free(buffers[i])) }()
	}
	if t.random.IntN(4) == 0 {
		if t.Comm, err = t.Dup(); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, t.Free()) }()
	}
	dst, src := buffers[0], buffers[1]
	for i := range src {
		src[i] = t.word(t.Rank(), i)
	}
	dst, want, err := t.call(dst, src)
	if err != nil {
		return err
	}
	for i, got := range dst {
		if got != want(i) {
			return fmt.Errorf("element %d of %d is %#x, not %#x", i, len(dst), got, want(i))
		}
	}
	return nil
}

// call returns the buffer that it filled, and what belongs there.
func (t traffic) call(dst, src []uint64) (filled []uint64, want func(i int) uint64, err error) {
	rank, size := t.Rank(), t.Size()
	root, block := t.random.IntN(size), len(src)/size
	to, from := (rank+root)%size, (rank-root+size)%size
	received := func(i int) uint64 { return t.word(from, i) }
	switch t.random.IntN(9) {
	case 0, 1:
		_, err := comm.Sendrecv(t.Comm, src, to, 1, dst, from, 1)
		return dst, received, err
	case 2:
		return dst, received, comm.WaitAll(comm.Issend(t.Comm, src, to, 2), comm.Irecv(t.Comm, dst, from, 2))
	case 3:
		return src, func(i int) uint64 { return t.word(root, i) }, collectives.Bcast(t.Comm, src, root)
	case 4:
		return dst, func(i int) uint64 { return t.sum(size, i) }, collectives.Allreduce(t.Comm, dst, src, collectives.Sum)
	case 5:
		_, err := collectives.Iscan(t.Comm, dst, src, collectives.Sum).Wait()
		return dst, func(i int) uint64 { return t.sum(rank+1, i) }, err
	case 6:
		dst = dst[:block*size]
		return dst, func(i int) uint64 { return t.word(i/block, i%block) }, collectives.Allgather(t.Comm, dst, src[:block])
	case 7:
		dst = dst[:block*size]
		return dst, func(i int) uint64 { return t.word(i/block, rank*block+i%block) }, collectives.Alltoall(t.Comm, dst, src[:len(dst)])
	}
	return nil, nil, collectives.Barrier(t.Comm)
}
