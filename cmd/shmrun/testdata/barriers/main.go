// Barriers says that it is ready, and then passes barriers for ever.
package main

import (
	"fmt"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

func main() {
	comm.Run(func(world *comm.Comm) error {
		for passed := 0; ; passed++ {
			if err := collectives.Barrier(world); err != nil {
				return err
			}
			if passed == 100 {
				fmt.Println("ready")
			}
		}
	})
}
