package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/pool"
)

// A program with a pool is seldom a pinned rank, whose workers would share its CPU. So rank 0 spawns one that is not.

func smallTask(v smallValue) (smallValue, error) {
	v.ID++
	return v, nil
}

var smallTaskFunc = pool.Register("small task", smallTask)

// pipeWorkerArg makes this program the worker of the baseline.
const pipeWorkerArg = "serve-pipes"

func inChild(job chore) func(b *bench, rounds int) (float64, error) {
	return func(b *bench, rounds int) (float64, error) {
		if b.rank != 0 {
			return 0, nil
		}
		child, err := spawnChildren(1, errand{Chore: job, Rounds: rounds})
		if err != nil {
			return 0, err
		}
		figure, _, err := comm.RecvValue[float64](child, 0, tagControl)
		return figure, errors.Join(err, child.Disconnect())
	}
}

// timeTasks leaves out as many rounds as it times, in which the kernel finds the worker a core.
func timeTasks(rounds int, do func(smallValue) (smallValue, error)) (_ float64, err error) {
	v, start := smallValue{0, "a small task", 0.5}, now()
	for round := range 2 * rounds {
		if round == rounds {
			start = now()
		}
		if v, err = do(v); err != nil {
			return 0, err
		}
	}
	if v.ID != 2*rounds {
		return 0, fmt.Errorf("%d of %d tasks have run", v.ID, 2*rounds)
	}
	return mean(now()-start, rounds), nil
}

func poolTasks(rounds int) (float64, error) {
	p, err := pool.New(smallTaskFunc, pool.Options{Workers: 1})
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancel(context.Background()) // as in real use, the task can be canceled
	defer cancel()
	figure, err := timeTasks(rounds, func(v smallValue) (smallValue, error) { return p.Do(ctx, v) })
	return figure, errors.Join(err, p.Close())
}

// pipeTasks keeps one encoder and one decoder, as a careful program would.
func pipeTasks(rounds int) (float64, error) {
	worker := exec.Command(os.Args[0], pipeWorkerArg)
	stdin, inErr := worker.StdinPipe()
	stdout, outErr := worker.StdoutPipe()
	if err := errors.Join(inErr, outErr, worker.Start()); err != nil {
		return 0, err
	}
	to, from := gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	figure, err := timeTasks(rounds, func(v smallValue) (result smallValue, err error) {
		if err = to.Encode(v); err == nil {
			err = from.Decode(&result)
		}
		return result, err
	})
	return figure, errors.Join(err, stdin.Close(), worker.Wait())
}

func servePipes() (err error) {
	for to, from := gob.NewEncoder(os.Stdout), gob.NewDecoder(os.Stdin); err == nil; {
		var v smallValue
		if err = from.Decode(&v); err == nil {
			v, _ = smallTask(v)
			err = to.Encode(v)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
