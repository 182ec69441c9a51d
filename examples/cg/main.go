// Cg finds the voltages in a network of resistors by the conjugate gradient method:
//
//	shmrun -n 4 ./examples/cg [-size NODES]
//
// Each rank holds some rows of the network's sparse matrix. The ranks whose rows refer to each other are
// neighbours in a distributed graph. An iteration is one NeighborAlltoall, for the product with the matrix,
// and two AllreduceOne, for the dot products.
//
// The currents are worked out from known voltages, with no communication, and the answer is checked against those.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/shmpi/shmpi/comm"
)

const (
	usage   = "usage: shmrun [-n RANKS] cg [-size NODES]"
	maxSize = 4096 // a node takes some 150 bytes
)

func main() {
	comm.Run(func(world *comm.Comm) error { return cg(world, os.Args[1:], os.Stdout) })
}

func cg(world *comm.Comm, args []string, stdout io.Writer) (err error) {
	if world.Rank() != 0 {
		stdout = io.Discard
	}
	net, err := parseOptions(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = fmt.Fprintln(stdout, usage)
		return err
	case err != nil:
		return fmt.Errorf("%w; %s", err, usage)
	}
	a, err := newMatrix(world, net)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.graph.Free()) }()

	currents := a.tabulate(net.current)
	start := time.Now()
	voltages, iterations, err := solve(a, currents, net.maxIterations())
	if err != nil {
		return err
	}
	took := time.Since(start)
	distance, err := verify(a, net, voltages, currents)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "solved %d×%[1]d nodes in %d iterations and %.6f s; %.1e from the known voltages\n",
		net.size, iterations, took.Seconds(), distance)
	return err
}

func parseOptions(args []string) (net network, err error) {
	flags := flag.NewFlagSet("cg", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // every rank would print the same
	flags.IntVar(&net.size, "size", 256, "nodes along each side")
	switch err = flags.Parse(args); {
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case net.size < 1 || net.size > maxSize:
		err = fmt.Errorf("-size must be from 1 to %d, not %d", maxSize, net.size)
	}
	return net, err
}
