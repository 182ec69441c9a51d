package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/shmpi/shmpi/internal/join"
	"github.com/shmpi/shmpi/internal/stall"
	"github.com/shmpi/shmpi/internal/value"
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

	moves  []uint32        // what each rank showed in the last sample
	used   []time.Duration // of CPU
	family uint64
	still  int // samples in a row in which nothing has moved
}

func newWatch(ranks int, timeout time.Duration) watch {
	w := watch{samples: time.Tick(StallPatience / samplesPerPatience), surveyed: make(chan struct{}, 1), moves: make([]uint32, ranks), used: make([]time.Duration, ranks)}
	if timeout > 0 {
		w.deadline = time.After(timeout)
	}
	return w
}

// sample reports each standstill once. In one, every rank that is still in the job sleeps in a call,
// and has no other goroutine that computes.
func (r *run) sample() {
	w, sleepers, moving, computing := &r.watch, 0, false, false
	for rank := range r.ranks {
		if m := r.segment.Member(rank); !m.Gone() {
			moves, asleep := m.Sleeping()
			used := r.ranks[rank].process.cpuTime()
			moving = moving || !asleep || moves != w.moves[rank]
			computing = computing || used-w.used[rank] > StallPatience/samplesPerPatience/leastWork
			w.moves[rank], w.used[rank] = moves, used
			sleepers++
		}
	}
	if moving {
		r.brood.moves.Add(1)
	}
	if family := r.brood.moves.Load(); family != w.family {
		w.family, moving = family, true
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

func (r *run) timeOut() {
	if !r.ending() {
		r.endWithReport(fmt.Sprintf("The ranks after %v:", r.job.Timeout), &Failure{CodeTimeout, fmt.Sprintf("timed out after %v", r.job.Timeout)})
	}
}

func (r *run) ending() bool { return r.stage > healthy || r.ownFailure != nil }

func (r *run) endWithReport(headline string, why *Failure) {
	r.ownFailure = why
	r.report(headline, "", r.watch.surveyed)
}

// report prints what each rank waits for, without holding the launcher up. It
// tells surveyed, unless that is nil, before it writes, because the reader may be slow.
func (r *run) report(headline, question string, surveyed chan<- struct{}) {
	snapshots := make([]stall.Snapshot, len(r.ranks))
	for id, rank := range r.ranks {
		switch gone := r.segment.Member(id).Gone(); {
		case rank.connected && gone:
			snapshots[id].State = stall.Finalized
		case gone:
			snapshots[id].State = stall.Exited
		case !rank.connected:
			snapshots[id].State = stall.NotJoined
		}
	}
	r.forwarding.Go(func() {
		if survey(r.server, question, snapshots); surveyed != nil {
			surveyed <- struct{}{}
		}
		dir, _ := os.Getwd() // without it, files keep their full names
		r.stderr.say(headline + "\n" + stall.Report(snapshots, dir))
	})
}

// survey asks the ranks that are down as silent for their snapshots.
func survey(server *join.Server, question string, snapshots []stall.Snapshot) {
	ctx, cancel := context.WithTimeout(context.Background(), answerPatience+time.Duration(len(snapshots))*patiencePerRank)
	defer cancel()
	var asking sync.WaitGroup
	for rank := range snapshots {
		if snapshots[rank].State != stall.Silent {
			continue
		}
		asking.Go(func() {
			if data, err := server.Ask(ctx, rank, question); errors.Is(err, join.ErrGone) {
				snapshots[rank].State = stall.Exited
			} else if s, err := value.Decode[stall.Snapshot](data); err == nil {
				snapshots[rank] = s
			}
		})
	}
	asking.Wait()
}
