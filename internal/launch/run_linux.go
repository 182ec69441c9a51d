package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/join"
	"github.com/shmpi/shmpi/internal/segment"
)

const (
	// failureGrace lets ranks that share an error report it, and a dying rank finish dying.
	failureGrace = 250 * time.Millisecond
	// cleanupGrace replaces it after an interrupt, which one rank may obey long before another.
	cleanupGrace = 10 * time.Second
	// terminateGrace runs from SIGTERM to SIGKILL.
	terminateGrace = 400 * time.Millisecond
	// outputGrace lets a filter that a rank left behind, as in `prog > >(sort)`, finish.
	outputGrace = 250 * time.Millisecond
)

// A job goes through these stages in order, and may skip any.
type stage int

const (
	healthy    stage = iota
	failing          // the grace after the first failure
	terminated       // SIGTERM is sent, so from here on a rank's failure is our doing
	killed
)

type rankState struct {
	process   *process // nil until started
	running   bool     // the process has not been reaped
	connected bool     // the process that joined, which may be a descendant, is alive
}

// A run is a job in progress. Only Run's goroutine changes it; others send events.
type run struct {
	job     *Job
	segment *segment.Segment
	server  *join.Server
	events  chan event
	records *records
	watch   watch
	brood   *Brood
	ended   <-chan struct{} // by the job that spawned this one

	stdout, stderr *sink
	streams        []*stream
	forwarding     sync.WaitGroup

	ranks   []rankState
	awaited int // the number of running and connected flags that are set

	stage       stage
	nextStage   <-chan time.Time
	interrupts  map[syscall.Signal]bool // which of SIGINT and SIGTERM have come
	interrupted syscall.Signal          // the last of those, or 0
	verdict     verdict
	ownFailure  error // the launcher's own, which outranks the verdict
}

// Run runs the job until every rank has ended and all output is written. It then kills
// whatever the ranks left behind. The error is a *Failure if it has an exit code of its own.
func Run(job *Job) error {
	records := newRecords(job)
	err := runJob(job, records)
	return cmp.Or(err, records.close())
}

func runJob(job *Job, records *records) error {
	// Ranks inherit this thread's affinity, and die if it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	ranks := 0
	for _, program := range job.Programs {
		ranks += program.Ranks
	}
	if ranks != len(job.Layout.places) {
		return fmt.Errorf("the programs have %d ranks, but the layout has %d", ranks, len(job.Layout.places))
	}
	r := &run{
		job:        job,
		events:     make(chan event, ranks*eventsPerRank+eventsPerJob),
		records:    records,
		watch:      newWatch(ranks, job.Timeout),
		ranks:      make([]rankState, ranks),
		interrupts: make(map[syscall.Signal]bool),
	}
	reporter := reporter(r.events)
	r.brood = &Brood{host: job.Layout.host, tag: job.Tag, moves: new(atomic.Uint64)}
	if o := job.offspring; o != nil {
		r.stdout, r.stderr, r.brood.moves, r.ended, o.joined = o.brood.stdout, o.brood.stderr, o.brood.moves, o.ended, make([]bool, ranks)
	} else {
		r.stdout, r.stderr = newSinks(job.Stdout, job.Stderr, func(err error) {
			reporter.Broken(fmt.Errorf("cannot forward output: %w", err))
		})
	}
	r.brood.stdout, r.brood.stderr = r.stdout, r.stderr
	var err error
	if r.segment, err = segment.Create(job.Layout.places); err != nil {
		return err
	}
	defer func() { _ = r.segment.Close() }()
	if r.server, err = join.Listen(ranks, r.segment.File(), records.wish, handler{reporter, records, r.brood}); err != nil {
		return err
	}

	if err := r.startAll(); err != nil {
		r.giveUp(err)
	}
	for id, rank := range r.ranks {
		if rank.process == nil {
			r.segment.MarkGone(id)
		}
	}
	for r.awaited > 0 {
		select {
		case e := <-r.events:
			r.handle(e)
		case sig := <-job.Signals:
			r.relay(sig.(syscall.Signal))
		case <-r.nextStage:
			r.advance(r.stage + 1)
		case <-r.watch.samples:
			r.sample()
		case <-r.watch.deadline:
			r.timeOut()
		case <-r.watch.surveyed:
			r.advance(terminated)
		case <-r.ended:
			r.ended = nil
			r.giveUp(errEnded)
		}
	}
	if r.stage > healthy {
		r.brood.end()
	}
	r.brood.Outlive(job.Signals)
	r.finishOutput()
	return r.outcome()
}

// catchUp acts on everything that has happened already.
func (r *run) catchUp() {
	for {
		select {
		case e := <-r.events:
			r.handle(e)
		case sig := <-r.job.Signals:
			r.relay(sig.(syscall.Signal))
		case <-r.nextStage:
			r.advance(r.stage + 1)
		default:
			return
		}
	}
}

func (r *run) handle(e event) {
	rank := &r.ranks[e.rank]
	switch e.kind {
	case joined:
		if o := r.job.offspring; o != nil {
			o.joined[e.rank] = true
		}
		rank.connected = true
		r.awaited++
	case left:
		r.segment.MarkGone(e.rank)
	case disconnected:
		rank.connected = false
		r.awaited--
		r.segment.MarkGone(e.rank)
	case exited:
		rank.running = false
		r.awaited--
		if !rank.connected {
			r.segment.MarkGone(e.rank)
		}
		if o := r.job.offspring; o != nil && !o.joined[e.rank] && e.failure == nil {
			e.failure = &Failure{CodeFailure, "exited without calling Init"}
		}
	case broken:
		r.giveUp(e.err)
	}
	if e.failure != nil && r.stage < terminated {
		r.verdict.record(e.rank, *e.failure, e.kind == failed)
		r.advance(failing)
	}
}

func (r *run) giveUp(err error) {
	if r.ownFailure == nil {
		r.ownFailure = err
	}
	r.advance(terminated)
}

// advance moves on to a stage, unless the job is there already.
func (r *run) advance(to stage) {
	if to <= r.stage {
		return
	}
	switch r.stage = to; to {
	case failing:
		grace := failureGrace
		if r.interrupted != 0 {
			grace = cleanupGrace
		}
		r.nextStage = time.After(grace)
	case terminated:
		r.brood.end()
		if !r.interrupts[syscall.SIGTERM] {
			r.signalAll(syscall.SIGTERM)
		}
		r.nextStage = time.After(terminateGrace)
	case killed:
		r.signalAll(syscall.SIGKILL)
		for _, rank := range r.ranks {
			if rank.process != nil {
				rank.process.kill()
			}
		}
		r.server.Close()
		r.nextStage = nil
	}
}

func (r *run) relay(sig syscall.Signal) {
	r.brood.signal(sig)
	if sig == syscall.SIGQUIT {
		if r.awaited > 0 {
			r.report("The ranks at SIGQUIT:", join.WithStacks, nil)
		}
		return
	}
	if sig == syscall.SIGINT || sig == syscall.SIGTERM {
		if r.interrupts[sig] {
			// SIGTERM comes twice from timeout(1), which signals its child and then its group.
			if sig == syscall.SIGINT {
				r.giveUp(&Failure{128 + int(sig), "interrupted twice, so the ranks were killed"})
				r.advance(killed)
			}
			return
		}
		r.interrupts[sig], r.interrupted = true, sig
	}
	r.signalAll(sig)
	if sig == syscall.SIGTSTP && r.job.offspring == nil {
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	}
}

func (r *run) signalAll(sig syscall.Signal) {
	for _, rank := range r.ranks {
		if rank.process != nil && (rank.running || rank.connected) {
			rank.process.signal(sig)
		}
	}
}

// finishOutput kills what the ranks left behind, and waits until their output is written.
func (r *run) finishOutput() {
	written := make(chan struct{})
	go func() {
		if r.forwarding.Wait(); r.job.Profile {
			r.stderr.say(r.records.profile())
		}
		close(written)
	}()
	grace := time.After(outputGrace)
	if r.stage >= terminated {
		grace = time.After(0)
	}
	for waiting := true; waiting; {
		select {
		case <-written:
			waiting = false
			if r.catchUp(); r.outcome() != nil {
				r.stderr.say("") // the cause gets a line of its own
			}
		case <-grace:
			r.advance(killed)
			for _, s := range r.streams {
				s.stop()
			}
		case sig := <-r.job.Signals:
			// Nothing else would free a launcher whose reader has stalled.
			if sig == syscall.SIGINT || sig == syscall.SIGTERM {
				waiting = false
				r.ownFailure = &Failure{128 + int(sig.(syscall.Signal)), "interrupted before all output was written"}
			}
		}
	}
	r.advance(killed)
}

func (r *run) outcome() error {
	if r.ownFailure != nil {
		return r.ownFailure
	}
	if f := r.verdict.cause(r.segment.Missed); f != nil {
		return f
	}
	if r.ranks[len(r.ranks)-1].process == nil {
		return &Failure{128 + int(r.interrupted), "interrupted before every rank had started"}
	}
	return nil
}

// ExitCode returns the code with which a launcher exits after this result of Run.
func ExitCode(err error) int {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Code
	} else if err != nil {
		return CodeFailure
	}
	return 0
}
