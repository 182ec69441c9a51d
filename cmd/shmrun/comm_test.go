package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/shmpi/shmpi/comm"
)

// programMain is a real program. Rank 1 does what the argument says while the others wait for it.
func programMain() {
	comm.Run(func(world *comm.Comm) error {
		if os.Args[1] == "all-fail" {
			return errors.New("bad input")
		}
		if world.Rank() != 1 {
			_, err := comm.Recv(world, []int{0}, 1, 0)
			return err
		}
		fmt.Println("last words")
		switch os.Args[1] {
		case "exit":
			os.Exit(3)
		case "abort":
			comm.Abort(42)
		case "panic":
			defer func() { _ = comm.Finalize() }()
			panic("boom")
		}
		return nil
	})
}
