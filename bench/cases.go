package main

import (
	"time"

	"github.com/shmpi/shmpi/collectives"
)

// A benchCase is one thing to time.
type benchCase struct {
	name, about string
	ranks       int   // the fewest that it runs on
	buffers     shape // nil if the case has no size
	// run does the work rounds times on every rank, and returns this rank's figure.
	run func(b *bench, rounds int) (float64, error)
	// baseline, if set, is the same work as a program would do it without the call. Its batches alternate with run's.
	baseline    func(b *bench, rounds int) (float64, error)
	sizes       []int  // in place of the default ones
	fixedRounds int    // if not 0, the case is a scenario of exactly this length
	named       bool   // it runs only when it is named
	counts      string // what the figure is of, unless that is nanoseconds
	rate        *rate
	unit        int // if not 0, sizes are rounded down to a multiple of this, and the offset up
	// backlog, if set, takes the size as a count of things to leave waiting while the case runs.
	backlog func(b *bench) (drain func() error, err error)
}

// A rate restates a time as work per second.
type rate struct {
	unit string
	of   func(bytes, ranks int, ns float64) float64
}

var (
	byteRate    = &rate{"MB/s", func(bytes, _ int, ns float64) float64 { return float64(bytes) * 1e3 / ns }}
	messageRate = &rate{"kmsg/s", func(_, ranks int, ns float64) float64 { return float64(ranks/2) * 1e6 / ns }}
	matchRate   = &rate{"kmsg/s", func(_, _ int, ns float64) float64 { return 1e6 / ns }}
)

var cases = []*benchCase{
	{name: "line", about: "a bare cache line, one way between ranks 0 and 1: the floor for latency",
		ranks: 2, run: bareLine},
	{name: "memcpy", about: "one copy within rank 0",
		ranks: 1, buffers: oneEach, run: memcpy, rate: byteRate},
	{name: "latency", about: "half a round trip between ranks 0 and 1",
		ranks: 2, buffers: oneEach, run: latency, rate: byteRate},
	{name: "bandwidth", about: "one message of a stream from rank 0 to rank 1",
		ranks: 2, buffers: windowEach, run: bandwidth, rate: byteRate},
	{name: "rate", about: "the same, with each rank of the lower half streaming to one of the upper",
		ranks: 2, buffers: windowEach, run: pairedStreams, rate: messageRate},
	{name: "exchange", about: "a halo exchange: each rank sends to both neighbours in a ring, and receives from both",
		ranks: 2, buffers: twoEach, run: exchange, rate: byteRate},
	{name: "wake", about: "a step of arithmetic and Allreduce, in the first 100 after a sleep",
		ranks: 1, run: stepsAfterSleep, fixedRounds: 1},
	{name: "steady", about: "the same step, among thousands without a sleep: the floor for wake",
		ranks: 1, run: steadySteps, fixedRounds: 20},
	{name: "barrier", about: "Barrier, back to back",
		ranks: 2, run: barrier},
	collective("scan", "Scan of float64 with Sum", oneEach, withSum(collectives.Scan)),
	collective("exscan", "Exscan of float64 with Sum", oneEach, withSum(collectives.Exscan)),
	collective("bcast", "Bcast from rank 0", fromRoot, bcast),
	collective("reduce", "Reduce of float64 with Sum, to rank 0", toRoot, reduce),
	collective("allreduce", "Allreduce of float64 with Sum", oneEach, withSum(collectives.Allreduce)),
	collective("reducescatter", "ReduceScatter of float64 with Sum; the size is one rank's result", allToOne, reduceScatter),
	collective("gather", "Gather to rank 0; the size is one rank's block", allToRoot, gather),
	collective("scatter", "Scatter from rank 0; the size is one rank's block", allFromRoot, scatter),
	collective("allgather", "Allgather; the size is one rank's block", oneToAll, collectives.Allgather[byte]),
	collective("alltoall", "Alltoall; the size is what one rank gives one other", allToAll, collectives.Alltoall[byte]),
	{name: "prefixsum", about: "PrefixSum of int64, beside a local scan, Exscan and a pass that adds the offset",
		ranks: 1, buffers: oneEach, sizes: []int{20_000 * elemSize, 8_000_000 * elemSize}, unit: elemSize, rate: byteRate,
		run: timePrefix(prefixSum), baseline: timePrefix(prefixSumInSteps)},
	{name: "value", about: "SendValue and RecvValue of a small struct, one way, beside a new gob coder for each message",
		ranks: 2, run: valueHop(valueCalls).latency, baseline: valueHop(freshGobs).latency},
	{name: "valueallocs", about: "the allocations of that send and that receive together",
		ranks: 2, run: valueHop(valueCalls).allocations, baseline: valueHop(freshGobs).allocations, counts: "allocs"},
	{name: "pool", about: "the round trip of a small task to a pool's worker, beside os/exec with gob over pipes",
		ranks: 1, run: inChild(choreOfPool), baseline: inChild(choreOfPipes), fixedRounds: 5000},
	{name: "dup", about: "Dup and Free of the world",
		ranks: 2, run: dup},
	{name: "match", about: "latency of 8 bytes behind unmatched messages; the size is their number",
		ranks: 2, named: true, buffers: oneWord, backlog: unmatchedMessages, run: latency, rate: matchRate},
	{name: "matchposted", about: "the same behind posted receives",
		ranks: 2, named: true, buffers: oneWord, backlog: postedReceives, run: latency, rate: matchRate},
	{name: "tlslatency", about: "latency on a bare TLS connection: the mark for ranks on two hosts",
		ranks: 2, named: true, buffers: oneEach, run: tlsLatency, rate: byteRate},
	{name: "tlsbandwidth", about: "bandwidth on the same",
		ranks: 2, named: true, buffers: windowEach, run: tlsBandwidth, rate: byteRate},
	{name: "ends", about: "latency between the first rank and the last, while all others wait",
		ranks: 2, named: true, buffers: oneEach, run: ends, rate: byteRate},
	{name: "child", about: "latency between rank 0 and a process that it has spawned",
		ranks: 1, named: true, buffers: oneEach, run: childLatency, rate: byteRate},
	{name: "spawn", about: "rank 0 spawns 2 ranks, sends each a word, and disconnects",
		ranks: 1, named: true, run: spawn},
	{name: "crowd", about: "the whole time of 10,000 barriers on 8 ranks or more",
		ranks: 8, run: crowd, named: true, fixedRounds: 1},
	{name: "idle", about: "the share of a core that a rank uses while it waits for a sleeping one",
		ranks: 2, run: idle, named: true, fixedRounds: 1, counts: "%CPU"},
}

func barrier(b *bench, rounds int) (float64, error) {
	start := now()
	for range rounds {
		if err := collectives.Barrier(b.world); err != nil {
			return 0, err
		}
	}
	return mean(now()-start, rounds), nil
}

func dup(b *bench, rounds int) (float64, error) {
	start := now()
	for range rounds {
		c, err := b.world.Dup()
		if err != nil {
			return 0, err
		}
		if err := c.Free(); err != nil {
			return 0, err
		}
	}
	return mean(now()-start, rounds), nil
}

func crowd(b *bench, _ int) (float64, error) {
	const barriers = 10_000
	each, err := barrier(b, barriers)
	return each * barriers, err
}

func idle(b *bench, _ int) (float64, error) {
	if b.rank == 0 {
		time.Sleep(b.opts.sleep)
		return 0, collectives.Barrier(b.world)
	}
	start := now()
	before, err := cpuTime()
	if err != nil {
		return 0, err
	}
	if err := collectives.Barrier(b.world); err != nil {
		return 0, err
	}
	after, err := cpuTime()
	return 100 * float64(after-before) / float64(now()-start), err
}

func bareLine(b *bench, rounds int) (float64, error) {
	if b.line.absent {
		return 0, errOneCPU
	}
	return b.line.time(rounds, b.opts.batch), nil
}

func memcpy(b *bench, rounds int) (float64, error) {
	if b.rank != 0 {
		return 0, nil
	}
	start := now()
	for range rounds {
		copy(b.dst, b.src)
	}
	return mean(now()-start, rounds), nil
}
