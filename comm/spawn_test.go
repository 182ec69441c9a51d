package comm_test

import (
	"context"
	"fmt"
	"os"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// A program grows by two ranks of itself, and then works as one group.
func ExampleComm_Spawn() {
	comm.Run(func(world *comm.Comm) (err error) {
		others := comm.Parent()
		child := others != nil
		if !child {
			if others, err = world.Spawn(context.Background(), comm.Command{Path: os.Args[0], Procs: 2}, 0); err != nil {
				return err
			}
		}
		all, err := others.Merge(child)
		if err != nil {
			return err
		}
		before, err := collectives.ExscanOne(all, 1, collectives.Sum)
		fmt.Println(before, "ranks come before this one")
		return err
	})
}
