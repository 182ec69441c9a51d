// Pool counts primes with workers that it spawns, and finishes although one of them is killed.
//
//	shmrun -n 1 ./examples/pool [-workers N] [-below N] [-kill=false]
//
// Each worker is a job of its own, because a rank that dies takes its whole job with it.
// A goroutine feeds each, and puts the task of one that is lost back in the queue.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/shmpi/shmpi/comm"
)

// A task is a range of numbers to search. An empty one sends the worker home.
type task struct {
	From, To int
	Poison   bool // the worker is killed in the middle of it
}

func main() {
	workers := flag.Int("workers", 3, "how many to spawn")
	below := flag.Int("below", 10_000_000, "count the primes below this")
	kill := flag.Bool("kill", true, "kill the first worker during its first task")
	flag.Parse()
	comm.Run(func(world *comm.Comm) error {
		if coordinator := comm.Parent(); coordinator != nil {
			return work(coordinator)
		}
		if world.Rank() > 0 {
			return nil
		}
		primes, err := coordinate(*workers, *below, *kill)
		if err == nil {
			fmt.Println(primes, "primes below", *below)
		}
		return err
	})
}

func coordinate(workers, below int, kill bool) (primes int, err error) {
	const taskSize = 100_000
	p := &pool{queue: make(chan task, max(below, 0)/taskSize+1)}
	for from := 0; from < below; from += taskSize {
		p.queue <- task{From: from, To: min(from+taskSize, below)}
		p.left++
	}
	if p.left == 0 {
		return 0, nil
	}
	var feeders sync.WaitGroup
	failures := make([]error, max(workers, 0))
	for i := range failures {
		worker, err := comm.Self().Spawn(context.Background(), comm.Command{Path: os.Args[0], Procs: 1}, 0)
		if err != nil {
			return 0, err
		}
		feeders.Go(func() { failures[i] = errors.Join(p.feed(worker, kill && i == 0), worker.Disconnect()) })
	}
	if feeders.Wait(); p.left > 0 {
		return 0, errors.Join(errors.New("no worker is left"), errors.Join(failures...))
	}
	return p.primes, nil
}

type pool struct {
	queue chan task // closed when all are done

	mu           sync.Mutex
	left, primes int
}

func (p *pool) feed(worker *comm.Comm, poison bool) error {
	for t := range p.queue {
		primes, err := ask(worker, task{t.From, t.To, poison})
		if err != nil {
			fmt.Printf("lost a worker; %d to %d goes to another\n", t.From, t.To)
			p.queue <- t
			return err
		}
		p.mu.Lock()
		if p.primes, p.left = p.primes+primes, p.left-1; p.left == 0 {
			close(p.queue)
		}
		p.mu.Unlock()
	}
	return comm.SendValue(worker, task{}, 0, 0)
}

func ask(worker *comm.Comm, t task) (int, error) {
	if err := comm.SendValue(worker, t, 0, 0); err != nil {
		return 0, err
	}
	primes, _, err := comm.RecvValue[int](worker, 0, 0)
	return primes, err
}

func work(coordinator *comm.Comm) error {
	for {
		t, _, err := comm.RecvValue[task](coordinator, 0, 0)
		switch {
		case err != nil:
			return err
		case t.From == t.To:
			return coordinator.Disconnect()
		case t.Poison:
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		if err := comm.SendValue(coordinator, countPrimes(t.From, t.To), 0, 0); err != nil {
			return err
		}
	}
}

// countPrimes sieves one range.
func countPrimes(from, to int) (primes int) {
	composite := make([]bool, to-from)
	for factor := 2; factor*factor < to; factor++ {
		for n := max(factor, (from+factor-1)/factor) * factor; n < to; n += factor {
			composite[n-from] = true
		}
	}
	for n := max(from, 2); n < to; n++ {
		if !composite[n-from] {
			primes++
		}
	}
	return primes
}
