// Is ranks small integer keys, as the Integer Sort of the NAS Parallel Benchmarks does, and checks the published answers:
//
//	shmrun -n 4 ./examples/is [-class S|W|A]
//
// A key's rank in that sense, here called its place, is the number of smaller keys. Ten times over, two keys change,
// each process is sent a range of the values, and it counts them. Any number of processes ranks the same keys.
// There is also a class B, which needs about 550 MB.
//
// The time is the slowest process's. It leaves out making the keys, one round to warm up, and the final check of order.
//
// The problem is from Bailey et al., "The NAS Parallel Benchmarks", NASA report RNR-94-007. The sizes of the classes and
// the values to verify are those of NASA's reference implementation.
package main

import (
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

func main() {
	name := flag.String("class", "S", "the size of the problem: S, W, A or B")
	flag.Parse()
	comm.Run(func(world *comm.Comm) error {
		cl, ok := classes[*name]
		if !ok || flag.NArg() > 0 {
			return errors.New("usage: is [-class S|W|A|B]")
		}
		elapsed, err := run(world, cl)
		if err == nil && world.Rank() == 0 {
			fmt.Printf("class %s with -n %d in %.6f s, %.1f million keys/s; verified\n",
				*name, world.Size(), elapsed.Seconds(), float64(rounds*cl.keys)/elapsed.Seconds()/1e6)
		}
		return err
	})
}

var errVerify = errors.New("verification failed")

// run does the whole benchmark. If an answer is wrong, every process gets errVerify.
func run(c *comm.Comm, cl class) (time.Duration, error) {
	s := newSorter(c, cl)
	if err := s.round(1); err != nil { // to warm up; a round may be repeated
		return 0, err
	}
	start := time.Now() // together, since a round ends in a collective
	for round := 1; round <= rounds; round++ {
		if err := s.round(round); err != nil {
			return 0, err
		}
	}
	elapsed, err := collectives.AllreduceOne(c, time.Since(start), collectives.Max)
	if err != nil {
		return 0, err
	}
	return elapsed, s.verifyOrder()
}
