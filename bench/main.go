// Bench times shmpi in the manner of the OSU microbenchmarks.
//
//	go run ./bench [flags] [case...]            on 2 ranks
//	shmrun -n RANKS ./bench [flags] [case...]
//	go run ./bench compare [flags]
//
// Senders rewrite their buffer before each call and receivers read the result, as
// real programs do; unchanged bytes would time the reader's own cache. A figure is
// the slowest rank's mean over a batch of calls, before which the ranks sleep.
//
// A virtual machine's cores can move between sharing a cache and not within seconds,
// and every figure moves with them. So a bare cache line is timed before and after
// each batch: compare figures whose lines agree. Run with -help for cases and flags.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/pool"
)

func main() {
	pool.Main()
	if len(os.Args) > 1 && os.Args[1] == pipeWorkerArg {
		if err := servePipes(); err != nil {
			log.Fatal(err)
		}
		return
	}
	if len(os.Args) > 1 && os.Args[1] == "compare" {
		// A program of its own, so that no rank pays for loading its fonts.
		fmt.Fprintln(os.Stderr, "bench compare:", execGoRun("github.com/shmpi/shmpi/bench/compare", os.Args[2:]))
		os.Exit(1)
	}
	comm.RunN(2, func(world *comm.Comm) error {
		if parent := comm.Parent(); parent != nil {
			return serveParent(parent)
		}
		return run(world, os.Args[1:], os.Stdout)
	})
}

// run is collective. Only rank 0 writes to out.
func run(world *comm.Comm, args []string, out io.Writer) (err error) {
	if world.Rank() != 0 {
		out = io.Discard
	}
	opts, err := parseOptions(args, world.Size())
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(out, usage())
		return err
	}
	if err != nil {
		return err
	}
	line, err := openLine(world)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, line.close()) }()

	b := &bench{world: world, rank: world.Rank(), size: world.Size(), opts: opts, line: line}
	format := formats[opts.format]
	if _, err := io.WriteString(out, format.header(b.size, opts.memory())); err != nil {
		return err
	}
	for _, c := range opts.cases {
		sizes := []int{0}
		if c.buffers != nil {
			sizes = opts.sizesOf(c)
		}
		for _, bytes := range sizes {
			r, err := b.measure(c, bytes)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(out, format.result(r)); err != nil {
				return err
			}
		}
	}
	return nil
}
