package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
)

// programMain is a real program. Rank 1 does what the argument says while the others wait for it.
func programMain() {
	if os.Args[1] == "panic-without-run" {
		world := must(comm.Init())
		defer func() { _ = comm.Finalize() }()
		if world.Rank() == 1 {
			panic("boom")
		}
		must(comm.Recv(world, []int{0}, 1, 0))
	}
	comm.Run(func(world *comm.Comm) error {
		switch os.Args[1] {
		case "all-fail":
			return errors.New("bad input")
		case "describe":
			maxprocs, _ := info.Env().Get("maxprocs")
			fmt.Printf("%d of %d: app %d with %s\n", world.Rank(), world.Size(), comm.AppNum(), maxprocs)
			return collectives.Barrier(world)
		case "threads":
			for _, name := range must(filepath.Glob("/proc/self/task/*/status")) {
				fmt.Print(string(must(os.ReadFile(name))))
			}
			return nil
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
