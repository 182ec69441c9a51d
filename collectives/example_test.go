package collectives_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// Each rank learns where its part starts in a file that all of them write.
func ExampleExscanOne() {
	comm.Run(func(world *comm.Comm) error {
		part := fmt.Sprintf("hello from rank %d\n", world.Rank())
		offset, err := collectives.ExscanOne(world, len(part), collectives.Sum)
		fmt.Println("rank", world.Rank(), "writes at", offset)
		return err
	})
}

// Rank 0 works out a table, and the others get it.
func ExampleBcast() {
	comm.Run(func(world *comm.Comm) error {
		squares := make([]int, 4)
		for i := 0; i < len(squares) && world.Rank() == 0; i++ {
			squares[i] = i * i
		}
		err := collectives.Bcast(world, squares, 0)
		fmt.Println(squares)
		return err
	})
}

// The ranks add up their histograms in place.
func ExampleAllreduce() {
	comm.Run(func(world *comm.Comm) error {
		histogram := make([]int, 3)
		histogram[world.Rank()%3]++
		err := collectives.Allreduce(world, histogram, histogram, collectives.Sum)
		fmt.Println(histogram)
		return err
	})
}

// Every rank has a force on every particle, and gets the totals for its own two.
func ExampleReduceScatter() {
	comm.Run(func(world *comm.Comm) error {
		forces, mine := slices.Repeat([]float64{0.5}, 2*world.Size()), make([]float64, 2)
		err := collectives.ReduceScatter(world, mine, forces, nil, collectives.Sum)
		fmt.Println(mine)
		return err
	})
}

// Rank 0 hands out one task to each rank, and collects the answers.
func ExampleScatter() {
	comm.Run(func(world *comm.Comm) error {
		var tasks []int
		if world.Rank() == 0 {
			tasks = rand.Perm(world.Size())
		}
		task := make([]int, 1)
		if err := collectives.Scatter(world, task, tasks, 0); err != nil {
			return err
		}
		task[0] *= task[0]
		err := collectives.Gather(world, tasks, task, 0)
		if world.Rank() == 0 {
			fmt.Println(tasks)
		}
		return err
	})
}

// Each rank holds a row of a square matrix, and ends up with a column.
func ExampleAlltoall() {
	comm.Run(func(world *comm.Comm) error {
		row := slices.Repeat([]int{world.Rank()}, world.Size())
		err := collectives.Alltoall(world, row, row)
		fmt.Println(row)
		return err
	})
}

// Rank r gives r+1 numbers, and every rank gets a triangle.
func ExampleAllgatherv() {
	comm.Run(func(world *comm.Comm) error {
		rows := make([][]int, world.Size())
		for r := range rows {
			rows[r] = make([]int, r+1)
		}
		err := collectives.Allgatherv(world, rows, slices.Repeat([]int{world.Rank()}, world.Rank()+1))
		fmt.Println(rows)
		return err
	})
}

// Each key goes to the rank that owns it, which does not know how many will come.
func ExampleAlltoallAppend() {
	comm.Run(func(world *comm.Comm) error {
		byOwner := make([][]int, world.Size())
		for range 10 {
			key := rand.IntN(100)
			byOwner[key%world.Size()] = append(byOwner[key%world.Size()], key)
		}
		mine, _, err := collectives.AlltoallAppend(world, nil, byOwner)
		fmt.Println("rank", world.Rank(), "owns", mine)
		return err
	})
}

// The ranks form a ring, and each fills the two ghost cells round its strip.
func ExampleNeighborAlltoall() {
	comm.Run(func(world *comm.Comm) error {
		ring, err := world.CreateCart([]int{world.Size()}, []bool{true}, true)
		if err != nil {
			return err
		}
		strip := slices.Repeat([]int{ring.Rank()}, 5)
		err = collectives.NeighborAlltoall(ring.Comm, [][]int{strip[:1], strip[4:]}, [][]int{strip[1:2], strip[3:4]})
		fmt.Println(strip)
		return err
	})
}

// All ranks use the command line of rank 0.
func ExampleBcastValue() {
	comm.Run(func(world *comm.Comm) error {
		args, err := collectives.BcastValue(world, os.Args, 0)
		fmt.Println(args[1:])
		return err
	})
}

// A rank gets on with other work while the others arrive.
func ExampleIbarrier() {
	comm.Run(func(world *comm.Comm) error {
		arrived := collectives.Ibarrier(world)
		fmt.Println("rank", world.Rank(), "is here")
		_, err := arrived.Wait()
		return err
	})
}

// Records of any lengths, spread over the ranks, get their offsets in one file.
func ExamplePrefixSum() {
	comm.RunN(2, func(world *comm.Comm) error {
		offsets := [][]int{{3, 1, 4}, {1, 5}}[world.Rank()] // their lengths, to begin with
		total, err := collectives.PrefixSum(world, offsets, offsets)
		fmt.Println(offsets, "of", total)
		return err
	})
}

// The ranks pool their sets of words.
func ExampleAllreduceValue() {
	union := func(lower, upper []string) []string {
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lower, upper))))
	}
	comm.RunN(2, func(world *comm.Comm) error {
		words, err := collectives.AllreduceValue(world, []string{"rank", fmt.Sprint(world.Rank())}, union)
		fmt.Println(words)
		return err
	})
}

// A step that fails on one rank makes all of them turn back.
func ExampleFirstError() {
	comm.RunN(2, func(world *comm.Comm) error {
		_, err := os.Stat([]string{".", "missing"}[world.Rank()])
		if err := collectives.FirstError(world, err); err != nil {
			fmt.Println(err)
			return nil
		}
		return collectives.Barrier(world)
	})
}
