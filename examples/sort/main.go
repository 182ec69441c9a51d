// Sort puts 64-bit keys in order across the ranks, checks the result, and prints how long the sort took:
//
//	shmrun -n 4 ./examples/sort [-keys N] [-dist uniform|skewed|few|equal|ascending|descending]
//
// It is a radix sort that moves each key between ranks once. The ranks deal their keys into common buckets,
// swap the buckets with one Alltoallv, and sort each in cache. Every rank ends with as many keys as it began
// with, however skewed or alike they are.
//
// A key depends only on its index, so any number of ranks sorts the same keys, and by the same steps.
// The time is the slowest rank's. It leaves out making the keys and checking them.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

const (
	usage   = "usage: shmrun [-n RANKS] sort [-keys N] [-dist uniform|skewed|few|equal|ascending|descending]"
	maxKeys = 1 << 30 // each takes 16 bytes, and up to 24 if most fall in one bucket
)

type options struct {
	keys int
	dist string
}

func main() {
	comm.Run(func(world *comm.Comm) error { return run(world, os.Args[1:], os.Stdout) })
}

func run(world *comm.Comm, args []string, stdout io.Writer) error {
	if world.Rank() != 0 {
		stdout = io.Discard
	}
	opts, err := parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = fmt.Fprintln(stdout, usage)
		return err
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, usage)
	}
	all := shares{total: opts.keys, ranks: world.Size()}
	keys := generate(distributions[opts.dist], all.start(world.Rank()), all.length(world.Rank()))
	before := fingerprint(keys)

	if err := collectives.Barrier(world); err != nil {
		return err
	}
	start := time.Now()
	if keys, err = sortKeys(world, all, keys); err != nil {
		return err
	}
	took, err := collectives.AllreduceOne(world, time.Since(start), collectives.Max)
	if err != nil {
		return err
	}

	if err := verify(world, all, keys, before); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "sorted %d keys (%s) with -n %d in %.6f s, %.1f million keys/s; order, keys and balance checked\n",
		opts.keys, opts.dist, world.Size(), took.Seconds(), float64(opts.keys)/1e6/took.Seconds())
	return err
}

func parseOptions(args []string) (opts options, err error) {
	flags := flag.NewFlagSet("sort", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // every rank would print the same
	flags.IntVar(&opts.keys, "keys", 1<<24, "keys on all ranks together")
	flags.StringVar(&opts.dist, "dist", "uniform", "how the keys are distributed")
	switch err = flags.Parse(args); {
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case opts.keys < 0 || opts.keys > maxKeys:
		err = fmt.Errorf("-keys must be from 0 to %d, not %d", maxKeys, opts.keys)
	case distributions[opts.dist] == nil:
		err = fmt.Errorf("-dist must be one of %s, not %q", strings.Join(slices.Sorted(maps.Keys(distributions)), ", "), opts.dist)
	}
	return opts, err
}
