// Pool counts primes in worker processes, and finishes although one of them is killed.
//
//	go run ./examples/pool [-workers N] [-below N] [-kill=false]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"syscall"

	"github.com/shmpi/shmpi/comm/pool"
)

// A task is a range of numbers to search.
type task struct {
	From, To int
	Poison   bool // the worker is killed in the middle of it
}

var search = pool.Register("search", func(t task) (int, error) {
	if t.Poison {
		return 0, syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	return countPrimes(t.From, t.To), nil
})

func main() {
	pool.Main()
	workers := flag.Int("workers", 0, "how many to start; 0 means one for each core")
	below := flag.Int("below", 10_000_000, "count the primes below this")
	kill := flag.Bool("kill", true, "kill a worker during the first task")
	flag.Parse()
	p, err := pool.New(search, pool.Options{Workers: *workers})
	if err != nil {
		log.Fatal(err)
	}
	const taskSize = 100_000
	var tasks []task
	for from := 0; from < *below; from += taskSize {
		tasks = append(tasks, task{from, min(from+taskSize, *below), *kill && from == 0})
	}
	ctx, total := context.Background(), 0
	for primes, err := range p.Map(ctx, slices.Values(tasks)) {
		t := tasks[0]
		if tasks = tasks[1:]; err != nil { // the pool runs no task twice, but we may
			fmt.Printf("lost a worker; %d to %d goes to another: %v\n", t.From, t.To, err)
			if primes, err = p.Do(ctx, task{From: t.From, To: t.To}); err != nil {
				log.Fatal(err)
			}
		}
		total += primes
	}
	fmt.Println(total, "primes below", *below)
	_ = p.Close() // fails only for a nil pool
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
