// Selfstart starts its own ranks, which do what its arguments say.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/comm"
)

func main() {
	ranks, _ := strconv.Atoi(os.Args[1])
	what := os.Args[2]
	os.Args = os.Args[:1] // the ranks must get them all the same
	moved := os.Chdir("inner")
	comm.RunN(ranks, func(world *comm.Comm) error {
		switch {
		case what == "fail" && world.Rank() == 1:
			return errors.New("boom")
		case what == "fail" || what == "wait":
			fmt.Println("waiting")
			time.Sleep(time.Hour)
		case what == "deadlock":
			_, err := comm.Recv(world, []int{}, 1-world.Rank(), 0)
			return err
		}
		input, err := io.ReadAll(os.Stdin)
		cpus, maskErr := affinity.Mask()
		fmt.Printf("%d of %d: %q %q on %v\n", world.Rank(), world.Size(), what, input, cpus)
		return errors.Join(moved, err, maskErr)
	})
}
