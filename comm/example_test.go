package comm_test

import (
	"fmt"

	"github.com/shmpi/shmpi/comm"
)

// Each rank passes its number to the next, round a ring.
func ExampleSendrecv() {
	comm.Run(func(world *comm.Comm) error {
		next, previous := (world.Rank()+1)%world.Size(), (world.Rank()+world.Size()-1)%world.Size()
		token := []int{world.Rank()}
		_, err := comm.Sendrecv(world, token, next, 0, token, previous, 0)
		fmt.Println("rank", world.Rank(), "got", token[0])
		return err
	})
}

// Rank 0 takes a message of any length from every other rank, in the order they come.
func ExampleRecvAppend() {
	comm.Run(func(world *comm.Comm) error {
		if world.Rank() != 0 {
			return comm.Send(world, []byte("hello"), 0, 0)
		}
		for range world.Size() - 1 {
			text, status, err := comm.RecvAppend[byte](world, nil, comm.AnySource, 0)
			if err != nil {
				return err
			}
			fmt.Printf("%s from rank %d\n", text, status.Source)
		}
		return nil
	})
}

// Ranks pair up and swap long buffers, which two blocking sends could not do.
func ExampleWaitAll() {
	comm.Run(func(world *comm.Comm) error {
		partner := world.Size() - 1 - world.Rank()
		mine, theirs := make([]float64, 1<<20), make([]float64, 1<<20)
		return comm.WaitAll(comm.Irecv(world, theirs, partner, 0), comm.Isend(world, mine, partner, 0))
	})
}

func ExampleComm_Split() {
	comm.Run(func(world *comm.Comm) error {
		row, err := world.Split(world.Rank()/4, world.Rank())
		if err != nil {
			return err
		}
		fmt.Println("rank", world.Rank(), "is in column", row.Rank())
		return row.Free()
	})
}

func ExampleComm_CreateGroup() {
	comm.Run(func(world *comm.Comm) error {
		workers, err := world.Group().Exclude(0)
		if err != nil || world.Rank() == 0 {
			return err
		}
		c, err := world.CreateGroup(workers, 0)
		if err != nil {
			return err
		}
		fmt.Println("worker", c.Rank(), "of", c.Size())
		return c.Free()
	})
}

func ExampleComm_CreateInter() {
	comm.Run(func(world *comm.Comm) error {
		side := world.Rank() % 2
		half, err := world.Split(side, 0)
		if err != nil {
			return err
		}
		both, err := half.CreateInter(0, world, 1-side, 0)
		if err != nil {
			return err
		}
		fmt.Println("the other group has", both.RemoteSize(), "ranks")
		return both.Free()
	})
}

func ExampleSendValue() {
	comm.Run(func(world *comm.Comm) error {
		if err := comm.SendValue(world, map[string]int{"rank": world.Rank()}, (world.Rank()+1)%world.Size(), 0); err != nil {
			return err
		}
		v, _, err := comm.RecvValue[map[string]int](world, comm.AnySource, 0)
		fmt.Println(v)
		return err
	})
}
