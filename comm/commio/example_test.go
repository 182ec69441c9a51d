package commio_test

import (
	"fmt"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commio"
)

// The ranks write one file, and then each reads its share of the lines.
func Example() {
	comm.RunN(2, func(world *comm.Comm) error {
		text := fmt.Appendf(nil, "a line from rank %d\n", world.Rank())
		if err := commio.WriteFile(world, "lines.txt", text, 0o666); err != nil {
			return err
		}
		for line, err := range commio.Lines(world, "lines.txt") {
			if err != nil {
				return err
			}
			fmt.Printf("rank %d reads %q\n", world.Rank(), line)
		}
		return nil
	})
}
