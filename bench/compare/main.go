// Compare runs bench in turn with a C twin of it under each MPI on this machine, and
// writes a table and plots. Start it inside this module:
//
//	go run ./bench compare [flags]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// twinCases are the cases of bench that the twin has too.
var twinCases = []string{"latency", "bandwidth", "rate", "exchange", "barrier", "scan", "exscan", "bcast",
	"reduce", "allreduce", "reducescatter", "gather", "scatter", "allgather", "alltoall"}

type options struct {
	prefixes, cases []string
	sizes, folder   string
	ranks, rounds   int
	batch, timeout  time.Duration
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("compare: ")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func parseOptions(args []string) (*options, error) {
	o := new(options)
	set := flag.NewFlagSet("go run ./bench compare", flag.ExitOnError)
	set.Func("mpi", "also use the MPI whose launcher is `prefix`/bin/mpiexec; may be repeated", func(prefix string) error {
		o.prefixes = append(o.prefixes, prefix)
		return nil
	})
	cases := set.String("cases", "latency,bandwidth,barrier,scan,bcast,allreduce", "all, or a `list` from "+strings.Join(twinCases, ", "))
	set.StringVar(&o.sizes, "sizes", "8,64,1K,8K,64K,1M", "`list` of message sizes, as bench takes it")
	set.StringVar(&o.folder, "out", "comparison", "`folder` for the table and the plots")
	set.IntVar(&o.ranks, "ranks", 2, "ranks in each job")
	set.IntVar(&o.rounds, "rounds", 6, "turns that each MPI takes")
	set.DurationVar(&o.batch, "time", 5*time.Millisecond, "length of a batch")
	set.DurationVar(&o.timeout, "timeout", 5*time.Minute, "longest that one turn may take")
	if err := set.Parse(args); err != nil {
		return nil, err
	}
	if set.NArg() > 0 {
		return nil, fmt.Errorf("%q is not a flag; name cases with -cases", set.Arg(0))
	}
	if o.ranks < 2 || o.rounds < 1 || o.batch <= 0 || o.timeout <= 0 {
		return nil, errors.New("-ranks must be 2 or more, and -rounds, -time and -timeout positive")
	}
	if strings.EqualFold(*cases, "all") {
		o.cases = twinCases
		return o, nil
	}
	for name := range strings.SplitSeq(strings.ToLower(*cases), ",") {
		if name = strings.TrimSpace(name); !slices.Contains(twinCases, name) {
			return nil, fmt.Errorf("-cases: the twin has no case %q; it has %s", name, strings.Join(twinCases, ", "))
		}
		if !slices.Contains(o.cases, name) {
			o.cases = append(o.cases, name)
		}
	}
	return o, nil
}

func run(ctx context.Context, args []string) (err error) {
	opts, err := parseOptions(args)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(opts.folder, 0o777); err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "shmpi-compare-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()

	c := &contest{options: opts, work: work}
	if err := c.build(ctx); err != nil {
		return err
	}
	if err := c.race(ctx); err != nil {
		return err
	}
	if err := c.report(); err != nil {
		return err
	}
	log.Printf("wrote README.md and the plots into %s", opts.folder)
	return nil
}
