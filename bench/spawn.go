package main

import (
	"context"
	"errors"
	"os"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
)

// An errand is what a child is spawned for.
type errand struct {
	Chore     chore
	N, Rounds int
}

type chore int

const (
	noChore chore = iota
	choreOfLatency
	choreOfPool
	choreOfPipes
)

func spawnChildren(procs int, e errand) (*comm.Comm, error) {
	command := comm.Command{Path: os.Args[0], Procs: procs, Hints: info.New()}
	if e.Chore == choreOfPool || e.Chore == choreOfPipes {
		_ = command.Hints.Set("bind_to", "none") // fails only for a bad key
	}
	children, err := comm.Self().Spawn(context.Background(), command, 0)
	for rank := 0; err == nil && rank < procs; rank++ {
		err = comm.Send(children, []errand{e}, rank, tagControl)
	}
	return children, err
}

// serveParent is the whole of a child's life.
func serveParent(parent *comm.Comm) error {
	e := make([]errand, 1)
	_, err := comm.Recv(parent, e, 0, tagControl)
	report := func(figure float64, err error) error {
		return errors.Join(err, comm.SendValue(parent, figure, 0, tagControl))
	}
	switch e[0].Chore {
	case noChore:
	case choreOfLatency:
		_, err = latencyAcross(parent, true, e[0])
	case choreOfPool:
		err = report(poolTasks(e[0].Rounds))
	case choreOfPipes:
		err = report(pipeTasks(e[0].Rounds))
	}
	return errors.Join(err, parent.Disconnect())
}

func spawn(b *bench, rounds int) (float64, error) {
	start := now()
	for round := 0; round < rounds && b.rank == 0; round++ {
		children, err := spawnChildren(2, errand{})
		if err != nil {
			return 0, err
		}
		if err := children.Disconnect(); err != nil {
			return 0, err
		}
	}
	return mean(now()-start, rounds), nil
}

func childLatency(b *bench, rounds int) (float64, error) {
	if b.rank != 0 {
		return 0, nil
	}
	// Spawning fills much of a batch, so the count comes from the bytes instead.
	e := errand{choreOfLatency, b.n, max(rounds, int(b.opts.batch.Nanoseconds())/(200+b.n/elemSize))}
	child, err := spawnChildren(1, e)
	if err != nil {
		return 0, err
	}
	figure, err := latencyAcross(child, false, e)
	return figure, errors.Join(err, child.Disconnect())
}

func latencyAcross(inter *comm.Comm, child bool, e errand) (float64, error) {
	pair, err := inter.Merge(child)
	if err != nil {
		return 0, err
	}
	b := &bench{world: pair, rank: pair.Rank(), src: make([]byte, e.N), dst: make([]byte, e.N)}
	// The first run lets the kernel move the child to a core of its own.
	_, warmErr := latency(b, e.Rounds)
	figure, err := latency(b, e.Rounds)
	return figure, errors.Join(warmErr, err, pair.Free())
}
