package pool_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/pool"
)

var divide = pool.Register("divide", func(n int) (int, error) { return 12 / n, nil })

// One task panics, and takes only its own worker with it. The program's main function has begun with pool.Main.
func Example() {
	p, err := pool.New(divide, pool.Options{Workers: 2, Stderr: io.Discard})
	if err != nil {
		log.Fatal(err)
	}
	for quotient, err := range p.Map(context.Background(), slices.Values([]int{3, 0, 4})) {
		if exit, died := errors.AsType[*comm.ExitError](err); died {
			fmt.Println(exit)
		} else {
			fmt.Println(quotient, err)
		}
	}
	if err := p.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 4 <nil>
	// rank 0: exited with code 2: panic: runtime error: integer divide by zero
	// 3 <nil>
}
