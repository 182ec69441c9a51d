package comm_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
)

// The program starts its own three ranks, which share ten items.
func ExampleRunN() {
	comm.RunN(3, func(world *comm.Comm) error {
		lo, hi := world.Share(10)
		fmt.Println("rank", world.Rank(), "has", lo, "to", hi)
		return nil
	})
}

// Two ranks swap values of any size, and give up after a minute.
func ExampleIsendValue() {
	comm.RunN(2, func(world *comm.Comm) error {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		peer, mine := 1-world.Rank(), map[string]int{"rank": world.Rank()}
		var theirs map[string]int
		err := comm.WaitAllContext(ctx, comm.IsendValue(world, mine, peer, 0), comm.IrecvValue(world, &theirs, peer, 0))
		fmt.Println("rank", world.Rank(), "got", theirs)
		return err
	})
}

// A message is one case of a select.
func ExampleRequest_Done() {
	comm.RunN(2, func(world *comm.Comm) error {
		if world.Rank() == 1 {
			return comm.Send(world, []int{1, 2, 3}, 0, 0)
		}
		var numbers []int
		request := comm.IrecvAppend(world, &numbers, 1, 0)
		select {
		case <-request.Done():
		case <-time.After(time.Minute):
			request.Cancel()
		}
		_, err := request.Wait()
		fmt.Println(numbers)
		return err
	})
}

func ExampleRegion() {
	defer comm.Observe(func(e comm.Event) { fmt.Println(e.Op, "has ended") })()
	defer comm.Region("loading")()
	// Output: loading has ended
}

// All ranks add to one account, which lies in rank 0's part of a window.
func ExampleMutex() {
	type account struct {
		comm.Mutex
		Balance int
	}
	comm.RunN(3, func(world *comm.Comm) error {
		lo, hi := world.Share(1)
		window, err := comm.NewWindow[account](world, hi-lo)
		if err != nil {
			return err
		}
		shared := &window.All()[0]
		if err := shared.Lock(); err != nil {
			return err
		}
		shared.Balance += 10
		shared.Unlock()
		if err = window.Fence(); world.Rank() == 0 {
			fmt.Println(shared.Balance)
		}
		return err
	})
}

// A program spawns itself, ends that job, and learns how it has ended.
func ExampleJob() {
	comm.RunN(1, func(world *comm.Comm) error {
		if comm.Parent() != nil {
			time.Sleep(time.Hour)
		}
		ctx, hints := context.Background(), info.New()
		if err := hints.Set("quiet", "true"); err != nil {
			return err
		}
		children, err := world.Spawn(ctx, comm.Command{Path: os.Args[0], Args: os.Args[1:], Procs: 1, Hints: hints}, 0)
		if err != nil {
			return err
		}
		if err := children.Job().Signal(syscall.SIGTERM); err != nil {
			return err
		}
		if exit, ok := errors.AsType[*comm.ExitError](children.Job().Wait(ctx)); ok {
			fmt.Println(exit)
		}
		return children.Free()
	})
}
