package collectives_test

import (
	"fmt"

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
