// Heat spreads warmth through a square plate whose rim is kept cold, and draws the result:
//
//	shmrun -n 4 ./examples/heat [-size CELLS] [-steps N] [-o FILE.png]
//
// The ranks lie on a Cartesian grid, each with one tile of the plate. In every step they swap
// the edges of their tiles with their neighbours, and apply a five-point stencil.
//
// It prints the SHA-256 of the temperatures. Each cell is computed from the same values by the
// same expression wherever it lies, so that is the same on any number of ranks.
package main

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/shmpi/shmpi/comm"
)

const (
	usage   = "usage: shmrun [-n RANKS] heat [-size CELLS] [-steps N] [-o FILE.png]"
	maxSize = 8192 // rank 0 holds the whole plate at the end
)

type options struct {
	size, steps int
	output      string
}

func main() {
	comm.Run(func(world *comm.Comm) error { return heat(world, os.Args[1:], os.Stdout) })
}

func heat(world *comm.Comm, args []string, stdout io.Writer) error {
	opts, err := parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		if world.Rank() == 0 {
			_, err = fmt.Fprintln(stdout, usage)
			return err
		}
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, usage)
	}
	plate, err := simulate(world, opts.size, opts.steps)
	if err != nil || plate == nil {
		return err
	}
	if err := writePNG(opts.output, plate, opts.size); err != nil {
		return err
	}
	hash := sha256.New()
	if err := binary.Write(hash, binary.LittleEndian, plate); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "%s: %d×%[2]d cells after %d steps, SHA-256 %x\n", opts.output, opts.size, opts.steps, hash.Sum(nil))
	return err
}

func parseOptions(args []string) (opts options, err error) {
	flags := flag.NewFlagSet("heat", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // every rank would print the same
	flags.IntVar(&opts.size, "size", 512, "cells along each side")
	flags.IntVar(&opts.steps, "steps", 2000, "steps in time")
	flags.StringVar(&opts.output, "o", "heat.png", "the picture")
	switch err = flags.Parse(args); {
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case opts.size < 1 || opts.size > maxSize:
		err = fmt.Errorf("-size must be from 1 to %d, not %d", maxSize, opts.size)
	case opts.steps < 0:
		err = fmt.Errorf("-steps must be at least 0, not %d", opts.steps)
	}
	return opts, err
}
