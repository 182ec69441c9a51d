package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

//go:embed twin/twin.c
var twinSource []byte

const (
	module         = "github.com/shmpi/shmpi"
	batchesPerTurn = "5"
)

// An entrant is one way to run the cases.
type entrant struct {
	name    string
	command []string
	batches []batch
}

type contest struct {
	*options
	work     string     // a temporary folder
	entrants []*entrant // ours is first
	points   []point    // what ours measured, and the twins therefore must
	skipped  []string
}

// crowded reports whether ranks share CPUs, which leaves the bare line without meaning.
func (o *options) crowded() bool { return o.ranks > runtime.NumCPU() }

func (c *contest) skip(name string, cause error) {
	note := fmt.Sprintf("%s: %s", name, strings.ReplaceAll(cause.Error(), "\n", "; "))
	log.Print("skipping ", note)
	c.skipped = append(c.skipped, note)
}

func (c *contest) build(ctx context.Context) error {
	log.Print("building shmpi")
	if _, err := output(ctx, "go", "build", "-o", c.work, module+"/cmd/shmrun", module+"/bench"); err != nil {
		return fmt.Errorf("building shmpi: %w", err)
	}
	c.entrants = []*entrant{{name: "shmpi", command: []string{filepath.Join(c.work, "shmrun"), "-n", fmt.Sprint(c.ranks), filepath.Join(c.work, "bench")}}}

	source := filepath.Join(c.work, "twin.c")
	if err := os.WriteFile(source, twinSource, 0o600); err != nil {
		return err
	}
	var peers []*peer
	for _, p := range findPeers(os.Getenv("PATH"), c.prefixes) {
		if err := p.identify(ctx); err != nil {
			c.skip(p.mpiexec, err)
			continue
		}
		if slices.ContainsFunc(peers, func(other *peer) bool { return other.name == p.name }) {
			p.name += " in " + p.prefix()
		}
		peers = append(peers, p)
	}
	for i, p := range peers {
		log.Printf("building the twin for %s (%s)", p.name, p.mpiexec)
		program := filepath.Join(c.work, fmt.Sprint("twin", i))
		if err := p.compile(ctx, source, program, peers); err != nil {
			c.skip(p.name, fmt.Errorf("the twin does not build: %w", err))
			continue
		}
		c.entrants = append(c.entrants, p.entrants(program, c.options)...)
	}
	if len(c.entrants) == 1 {
		log.Print("found no other MPI to use, so shmpi runs alone; put mpicc and mpiexec on PATH, or give -mpi PREFIX")
	}
	return ctx.Err()
}

// race gives each entrant a turn in each round, so that all meet the machine's changes of mood.
func (c *contest) race(ctx context.Context) error {
	for round := range c.rounds {
		for i, e := range slices.Clone(c.entrants) {
			log.Printf("round %d of %d: %s", round+1, c.rounds, e.name)
			switch err := c.turn(ctx, e, i == 0); {
			case err == nil:
			case i == 0 || ctx.Err() != nil:
				return fmt.Errorf("%s: %w", e.name, err)
			default:
				c.skip(e.name, fmt.Errorf("the twin failed: %w", err))
				c.entrants = slices.DeleteFunc(c.entrants, func(other *entrant) bool { return other == e })
			}
		}
	}
	return nil
}

func (c *contest) turn(ctx context.Context, e *entrant, ours bool) (err error) {
	args := append([]string{"-format", "go", "-count", batchesPerTurn, "-time", c.batch.String(), "-sizes", c.sizes}, c.cases...)
	if !ours {
		if args, err = c.prepareTwin(); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("not done after the -timeout of %v", c.timeout))
	defer cancel()
	text, err := output(ctx, e.command[0], slices.Concat(e.command[1:], args)...)
	if err != nil {
		return err
	}
	batches := parseBatches(text)
	if len(batches) == 0 {
		return fmt.Errorf("no figures in its output %.200q", text)
	}
	for _, b := range batches {
		if ours && !slices.Contains(c.points, b.point) {
			c.points = append(c.points, b.point)
		}
	}
	e.batches = append(e.batches, batches...)
	return nil
}

// prepareTwin clears the line's file, and returns the twin's arguments.
func (c *contest) prepareTwin() ([]string, error) {
	args := []string{"-", batchesPerTurn, fmt.Sprint(c.batch.Nanoseconds())}
	for _, p := range c.points {
		args = append(args, p.name, fmt.Sprint(p.bytes))
	}
	if c.crowded() {
		return args, nil
	}
	args[0] = filepath.Join(c.work, "line")
	return args, os.WriteFile(args[0], make([]byte, 4096), 0o600)
}
