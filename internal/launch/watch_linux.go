package launch

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/observe/stall"
)

// StallPatience is how long a job stands still before that is reported. Only tests change it.
var StallPatience = 10 * time.Second

const (
	// samplesPerPatience: counting samples leaves out any time for which the launcher itself was stopped.
	samplesPerPatience = 20
	// A rank that uses more than one part in leastWork of a core is computing.
	leastWork = 50
	// A survey waits answerPatience, and a little more for each rank, since they may all share one core.
	answerPatience, patiencePerRank = 2 * time.Second, 5 * time.Millisecond
)

// A watch notices that a job has run out of time, or stands still.
type watch struct {
	samples  <-chan time.Time
	deadline <-chan time.Time
	surveyed chan struct{} // the ranks of a job that is to end have been heard, or given up on

	warned bool // of another MPI
	family uint64
	still  int // samples in a row in which nothing has moved
}

func sampleInterval() time.Duration { return StallPatience / samplesPerPatience }

func surveyPatience(ranks int) time.Duration {
	return answerPatience + time.Duration(ranks)*patiencePerRank
}

func newWatch(timeout time.Duration, warned bool) watch {
	w := watch{warned: warned, samples: time.Tick(sampleInterval()), surveyed: make(chan struct{}, 1)}
	if timeout > 0 {
		w.deadline = time.After(timeout)
	}
	return w
}

// sample reports each standstill once. In one, every rank that is still in the job sleeps in a call,
// and has no other goroutine that computes.
func (r *run) sample() {
	w, sleepers, moving, computing, unknown := &r.watch, 0, false, false, false
	for _, s := range r.sites {
		m := s.sample()
		sleepers, moving, computing, unknown = sleepers+m.Ranks, moving || m.Moving, computing || m.Computing, unknown || m.unknown
		if m.Foreign != "" && !w.warned {
			w.warned = true
			r.say(ForeignNote("the program", m.Foreign))
		}
	}
	if o := r.job.spawned; moving || o != nil && o.siblings.spawner.isBusy() {
		r.spawned.moves.Add(1)
	}
	if family := r.spawned.moves.Load(); family != w.family {
		w.family, moving = family, true
	}
	if unknown && !moving && !computing {
		return
	}
	if w.still++; moving || sleepers == 0 || computing && w.still <= samplesPerPatience {
		w.still = 0
	}
	if w.still != samplesPerPatience || r.ending() {
		return
	}
	headline := fmt.Sprintf("Every rank has waited for %v, and nothing has moved:", StallPatience)
	if r.job.FailOnStall {
		r.endWithReport(headline, &Failure{CodeTimeout, "the ranks have stalled"})
	} else {
		r.report(headline, "", nil)
	}
}

func (c *localRanks) sample() (m motion) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A library may be loaded late, or behind a wrapper. One rank tells enough, at intervals that double.
	if c.samples++; bits.OnesCount(uint(c.samples)) == 1 && countRanks(c.plan.Programs) > 1 {
		if i := slices.IndexFunc(c.processes, func(h rankProcess) bool { return h.running && !h.connected }); i >= 0 {
			m.Foreign = loadedForeign(c.processes[i].process.pid)
		}
	}
	for i := range c.processes {
		h, mailbox := &c.processes[i], c.segment.Mailbox(i)
		if mailbox.Gone() {
			if h.running { // a parent may be waiting for it to finish what it does after Finalize
				used := cpuTime(h.process.pid)
				m.Moving, h.used = m.Moving || used-h.used > c.plan.Interval/leastWork, used
			}
			continue
		}
		m.Ranks++
		if h.process == nil {
			m.Moving = true
			continue
		}
		moves, asleep := mailbox.Sleeping()
		used := cpuTime(h.process.pid)
		m.Moving = m.Moving || !asleep || moves != h.moves
		m.Computing = m.Computing || used-h.used > c.plan.Interval/leastWork
		h.moves, h.used = moves, used
	}
	return m
}

func (r *run) timeOut() {
	if !r.ending() {
		r.endWithReport(fmt.Sprintf("The ranks after %v:", r.job.Timeout), &Failure{CodeTimeout, fmt.Sprintf("timed out after %v", r.job.Timeout)})
	}
}

func (r *run) ending() bool { return r.stage > healthy || r.ownFailure != nil }

func (r *run) endWithReport(headline string, why *Failure) {
	r.ownFailure = why
	question := ""
	if r.job.Stacks {
		question = join.WithStacks
	}
	r.report(headline, question, r.watch.surveyed)
}

// report prints what each rank waits for, without holding the launcher up. It
// tells surveyed, unless that is nil, before it writes, because the reader may be slow.
func (r *run) report(headline, question string, surveyed chan<- struct{}) {
	snapshots := make([]stall.Snapshot, r.size())
	var asking sync.WaitGroup
	for _, s := range r.sites {
		wait := s.survey(question)
		asking.Go(func() {
			for i, snapshot := range wait() {
				snapshots[s.ranks()[i]] = snapshot
			}
		})
	}
	r.forwarding.Go(func() {
		if asking.Wait(); surveyed != nil {
			surveyed <- struct{}{}
		}
		dir, _ := os.Getwd() // without it, files keep their full names
		r.stderr.say(headline + "\n" + stall.Report(snapshots, dir))
	})
}

func (c *localRanks) survey(question string) func() []stall.Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	snapshots := make([]stall.Snapshot, len(c.processes))
	for i, h := range c.processes {
		switch gone := c.segment.Mailbox(i).Gone(); {
		case h.connected && gone:
			snapshots[i].State = stall.Finalized
		case gone:
			snapshots[i].State = stall.Exited
		case !h.connected:
			snapshots[i].State = stall.NotJoined
		}
	}
	return func() []stall.Snapshot {
		c.ask(question, snapshots)
		return snapshots
	}
}

// ask asks the ranks that are down as silent for their snapshots.
func (c *localRanks) ask(question string, snapshots []stall.Snapshot) {
	ctx, cancel := context.WithTimeout(context.Background(), surveyPatience(len(snapshots)))
	defer cancel()
	var asking sync.WaitGroup
	for i, rank := range c.plan.Ranks {
		if snapshots[i].State != stall.Silent {
			continue
		}
		asking.Go(func() {
			if data, err := c.server.Ask(ctx, rank, question); errors.Is(err, join.ErrGone) {
				snapshots[i].State = stall.Exited
			} else if s, err := value.Decode[stall.Snapshot](data); err == nil {
				snapshots[i] = s
			}
		})
	}
	asking.Wait()
}
