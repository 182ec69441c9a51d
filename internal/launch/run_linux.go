package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/launch/join"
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
	// stopDelay lets SIGTSTP leave for spawned jobs and other hosts before the launcher stops.
	stopDelay = 50 * time.Millisecond
)

// A job goes through these stages in order, and may skip any.
type stage int

const (
	healthy    stage = iota
	failing          // the grace after the first failure
	terminated       // SIGTERM is sent, so from here on a rank's failure is our doing
	killed
)

// A run is a job in progress. Only Run's goroutine changes it; others send events.
type run struct {
	job      *Job
	events   chan event
	records  *records
	exchange *exchange
	fates    *fates
	watch    watch
	spawned  *SpawnedJobs
	ended    <-chan struct{}       // by the job that spawned this one
	aimed    <-chan syscall.Signal // by its parents, at this job's own ranks

	stdout, stderr *sink
	forwarding     sync.WaitGroup
	outputBroken   sync.Once

	sites             []site
	unstarted, active int // sites that have not reported started, and done

	stop   *time.Timer // of the launcher itself, after SIGTSTP
	missed map[int]int // by rank, the peer whose absence it ran into

	orphaned    bool // the job that spawned this one has ended it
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

func runJob(job *Job, records *records) (err error) {
	// Ranks inherit this thread's affinity, and die if it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	ranks := len(job.Layout.hosts)
	if n := countRanks(job.Programs); n != ranks && !job.DryRun {
		return fmt.Errorf("the programs have %d ranks, but the layout has %d", n, ranks)
	}
	r := &run{
		job:        job,
		records:    records,
		exchange:   newExchange(ranks),
		watch:      newWatch(job.Timeout, job.KnownForeign),
		fates:      newFates(ranks),
		missed:     make(map[int]int),
		interrupts: make(map[syscall.Signal]bool),
	}
	if o := job.spawned; o != nil {
		r.spawned, r.ended, r.aimed = &SpawnedJobs{family: o.siblings.family, quiet: o.quiet}, o.ended, o.control.signals
		o.joined, o.killers, o.tails = make([]bool, ranks), make([]syscall.Signal, ranks), make([]tail, ranks)
	} else {
		r.spawned = &SpawnedJobs{family: newFamily(job, job.Layout.host, func(err error) {
			// Any number of files may break, and the first says enough.
			r.outputBroken.Do(func() { reporter(r.events).Broken(fmt.Errorf("cannot forward output: %w", err)) })
		})}
		defer func() { err = cmp.Or(err, r.spawned.files.close()) }()
	}
	r.stdout, r.stderr = r.spawned.stdout, r.spawned.stderr
	d := r.newDeployment()
	defer d.close()
	r.events = newEvents(ranks, len(d.remotes)+1)
	if err := r.reach(d); err != nil {
		return err
	}
	r.spawned.occupy(job.Layout, d.placements(job.Layout))
	if job.Bindings != nil {
		if _, err := job.Bindings.Write(d.bindings(job.Layout)); err != nil {
			return err
		}
	}
	if job.DryRun {
		return nil
	}
	if err := r.start(d); err != nil {
		r.giveUp(err)
	}
	return r.see()
}

func (r *run) size() int { return len(r.job.Layout.hosts) }

// see sees a job that has started through.
func (r *run) see() error {
	for r.active > 0 {
		select {
		case e := <-r.events:
			r.handle(e)
		case sig := <-r.job.Signals:
			r.relay(sig.(syscall.Signal))
		case <-r.nextStage:
			r.advance(r.stage + 1)
		case sig := <-r.aimed:
			r.signalRanks(sig)
		case <-r.watch.samples:
			r.sample()
		case <-r.watch.deadline:
			r.timeOut()
		case <-r.watch.surveyed:
			r.advance(terminated)
		case <-r.ended:
			// With the usual grace, because a failure here may be why the spawner has failed.
			r.ended, r.orphaned = nil, true
			r.advance(failing)
		}
	}
	if r.stage > healthy {
		r.spawned.end()
	}
	r.spawned.Outlive(r.job.Signals)
	r.finishOutput()
	if f, rank := r.rankFailure(); f != nil && r.ownFailure == nil && r.job.spawned != nil {
		r.job.spawned.blame(rank, f.Code)
	}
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
	switch o := r.job.spawned; e.Kind {
	case joined:
		if o != nil {
			o.joined[e.Rank] = true
		}
	case exited:
		if o != nil && !e.Late {
			o.killers[e.Rank] = e.Killer
		}
		if o != nil && !o.joined[e.Rank] && e.Failure == nil {
			e.Failure = &Failure{CodeFailure, "exited without calling Init"}
		}
	case started:
		if r.unstarted--; r.unstarted == 0 && r.job.Started != nil {
			r.job.Started()
		}
	case done:
		r.active--
	case broken:
		r.giveUp(e.err)
	}
	for _, peer := range e.Missed {
		r.missed[e.Rank] = peer
	}
	if e.Gone {
		if r.exchange.lose(e.Rank); r.fates.record(e.Rank, e.Finalized) {
			r.each(site.release)
		}
	}
	if e.Unfinalized && !e.Late {
		const cause = "exited without calling MPI_Finalize"
		if r.job.Mpirun {
			e.Failure = &Failure{CodeFailure, cause}
		} else {
			r.say(fmt.Sprintf("rank %d: %s", e.Rank, cause))
		}
	}
	if e.Failure != nil && !e.Late {
		r.verdict.record(e.Rank, *e.Failure, e.Kind == failed)
		r.advance(failing)
	}
}

// say writes a line of the launcher's own, without waiting for a slow reader.
func (r *run) say(text string) {
	if o := r.job.spawned; o != nil {
		text = fmt.Sprintf("spawned job %d: %s", o.number, text)
	}
	r.forwarding.Go(func() { r.stderr.say(launcherName + ": " + text + "\n") })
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
		r.spawned.end()
		r.each(site.terminate)
		r.nextStage = time.After(terminateGrace)
	case killed:
		r.each(site.kill)
		r.nextStage = nil
	}
}

func (r *run) relay(sig syscall.Signal) {
	r.spawned.signal(sig)
	if sig == syscall.SIGQUIT {
		if r.active > 0 {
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
		r.interrupts[sig] = true
	}
	r.signalRanks(sig)
	if (sig == syscall.SIGTSTP || sig == syscall.SIGCONT) && r.stop != nil {
		r.stop.Stop()
	}
	if sig == syscall.SIGTSTP && r.job.spawned == nil {
		r.stop = time.AfterFunc(stopDelay, func() { _ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) })
	}
}

func (r *run) signalRanks(sig syscall.Signal) {
	if sig == syscall.SIGINT || sig == syscall.SIGTERM {
		r.interrupted = sig
	}
	r.each(func(s site) { s.signal(sig) })
}

func (r *run) each(do func(site)) {
	for _, s := range r.sites {
		do(s)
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
			if r.catchUp(); r.outcome() != nil && !r.spawned.quiet {
				r.stderr.say("") // the cause gets a line of its own
			}
		case <-grace:
			r.advance(killed)
			r.each(site.drain)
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

func (r *run) rankFailure() (f *Failure, culprit int) {
	return r.verdict.cause(func(rank int) (int, bool) { peer, ok := r.missed[rank]; return peer, ok })
}

func (r *run) outcome() error {
	if r.ownFailure != nil {
		return r.ownFailure
	}
	if f, _ := r.rankFailure(); f != nil {
		return f
	}
	if r.orphaned {
		return errEnded
	}
	if r.unstarted > 0 {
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
