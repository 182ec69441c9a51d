package comm_test

import (
	"fmt"
	"log"

	"github.com/shmpi/shmpi/comm"
)

func ExampleDimsCreate() {
	dims := []int{0, 2, 0}
	if err := comm.DimsCreate(144, dims); err != nil {
		log.Fatal(err)
	}
	fmt.Println(dims)
	// Output: [9 2 8]
}

// The ranks form a torus, and each passes its number one step along its row.
func ExampleComm_CreateCart() {
	comm.Run(func(world *comm.Comm) error {
		dims := make([]int, 2)
		if err := comm.DimsCreate(world.Size(), dims); err != nil {
			return err
		}
		torus, err := world.CreateCart(dims, []bool{true, true}, true)
		if err != nil {
			return err
		}
		left, right, err := torus.Shift(1, 1)
		if err != nil {
			return err
		}
		token := []int{torus.Rank()}
		_, err = comm.Sendrecv(torus.Comm, token, right, 0, token, left, 0)
		fmt.Println("rank", torus.Rank(), "got", token[0])
		return err
	})
}

// The ranks form a binary tree.
func ExampleComm_CreateGraph() {
	comm.Run(func(world *comm.Comm) error {
		neighbors := make([][]int, world.Size())
		for child := 1; child < world.Size(); child++ {
			parent := (child - 1) / 2
			neighbors[child] = append(neighbors[child], parent)
			neighbors[parent] = append(neighbors[parent], child)
		}
		tree, err := world.CreateGraph(neighbors, true)
		if err != nil {
			return err
		}
		mine, err := tree.Neighbors(tree.Rank())
		fmt.Println("rank", tree.Rank(), "touches", mine)
		return err
	})
}

// Each rank says whom it sends to, and learns who sends to it.
func ExampleComm_CreateDistGraph() {
	comm.Run(func(world *comm.Comm) error {
		graph, err := world.CreateDistGraph([]comm.Edge{{From: world.Rank(), To: world.Rank() / 2}}, nil, false)
		if err != nil {
			return err
		}
		in, _ := graph.Edges()
		fmt.Println("rank", graph.Rank(), "hears along", in)
		return graph.Free()
	})
}
