package launch

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch/hostlist"
	"github.com/shmpi/shmpi/internal/segment"
)

// ParentVariable holds the port at which a spawned job finds the ranks that spawned it.
const ParentVariable = "SHMPI_PARENT"

// orphanGrace lets spawned jobs finish after the job that spawned them has ended well.
const orphanGrace = 2 * time.Second

// An Order asks for a job. On a channel, the rank that spawns sends one, and then true
// once the job has connected; if it hangs up first, the job is ended. The launcher sends an Ending.
type Order struct {
	ID       uint64 // under which the parents have attached
	Programs []Program
	Hosts    []string // for each program; empty means that of the rank
	Policy   affinity.Policy
	Quiet    bool // its stderr, and the line about its failure, are not shown; nor are those of the jobs that it spawns
	Deaf     bool // it gets none of the launcher's signals
}

// An Ending says why a job will never connect.
type Ending struct {
	Cause  string
	Joined []bool // by rank; nil if none started
}

// SpawnedJobs are the jobs that the ranks of one job have spawned.
type SpawnedJobs struct {
	*family
	quiet bool // the job that spawns them is

	mu       sync.Mutex
	ended    bool
	jobs     map[*spawnedJob]bool
	controls map[uint64]*control // by Order.ID
	running  sync.WaitGroup
}

// A spawnedJob is what a spawned job has of its own.
type spawnedJob struct {
	siblings    *SpawnedJobs
	number      int
	signals     chan os.Signal
	ended       chan struct{}
	end         func()
	control     *control
	quiet, deaf bool

	// By rank, once it runs.
	joined  []bool
	killers []syscall.Signal
	tails   []tail // of stderr
}

// blame notes the rank that has made the job fail.
func (o *spawnedJob) blame(rank, code int) {
	d := &Death{Rank: rank, Code: code, Stderr: o.tails[rank].bytes()}
	if sig := o.killers[rank]; code == signalFailure(sig).Code { // or it had given its own cause before
		d.Signal = sig
	}
	o.control.outcome.Death = d
}

var errEnded = errors.New("ended with the job that spawned it")

// NewSpawnedJobs is for a process that has no shmrun, and whose job has the given number of ranks. Its jobs die with it.
func NewSpawnedJobs(own *segment.Segment, ranks int) (*SpawnedJobs, error) {
	host, err := ThisHost()
	if err != nil {
		return nil, err
	}
	job := &Job{Stdout: os.Stdout, Stderr: os.Stderr, Universe: host.Machine.DefaultRanks()}
	b := &SpawnedJobs{family: newFamily(job, host, func(error) {})} // the process finds out for itself
	b.spawner = &spawner{segment: own, partial: own.Ranks() < ranks}
	return b, nil
}

// Serve takes one Order from a channel, and closes that.
func (b *SpawnedJobs) Serve(channel io.ReadWriteCloser) { b.serve(channel, "") }

// serve is for a rank on the host home.
func (b *SpawnedJobs) serve(channel io.ReadWriteCloser, home string) {
	defer func() { _ = channel.Close() }()
	var order Order
	from := gob.NewDecoder(channel)
	if from.Decode(&order) != nil {
		return
	}
	o := b.adopt(&order)
	if o == nil {
		return
	}
	var detach func()
	o.control, detach = b.attach(order.ID)
	outcome, connected := make(chan error, 1), make(chan bool, 1)
	go func() {
		defer b.release(o)
		defer detach()
		defer close(o.control.over)
		err := b.run(o, &order, home)
		if outcome <- err; err != nil {
			o.control.outcome.Cause = err.Error()
		}
		if <-connected && err != nil && !errors.Is(err, errEnded) && !o.quiet {
			b.stderr.say(fmt.Sprintf("%s: spawned job %d: %v\n", launcherName, o.number, err))
		}
	}()
	settled := make(chan struct{})
	go func() {
		defer close(settled)
		var ok bool
		if from.Decode(&ok) != nil {
			o.end()
		}
		connected <- ok
	}()
	select {
	case err := <-outcome:
		_ = gob.NewEncoder(channel).Encode(Ending{fmt.Sprint(cmp.Or(err, errors.New("the job has ended"))), o.joined}) // the rank may have gone
		<-settled
	case <-settled:
	}
}

func (b *SpawnedJobs) adopt(order *Order) *spawnedJob {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ended {
		return nil
	}
	if b.jobs == nil {
		b.jobs = map[*spawnedJob]bool{}
	}
	o := &spawnedJob{siblings: b, number: int(b.count.Add(1)), signals: make(chan os.Signal, 16), ended: make(chan struct{})}
	o.quiet, o.deaf = order.Quiet || b.quiet, order.Deaf
	o.end = sync.OnceFunc(func() { close(o.ended) })
	b.jobs[o] = true
	b.running.Add(1)
	return o
}

func (b *SpawnedJobs) release(o *spawnedJob) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.jobs, o)
	b.running.Done()
}

func (b *SpawnedJobs) run(o *spawnedJob, order *Order, home string) (err error) {
	job := &Job{Programs: order.Programs, Signals: o.signals, Output: b.output, Universe: b.universe, Mpirun: b.mpirun, spawned: o}
	var hosts []string
	for i := range job.Programs {
		program, host := &job.Programs[i], home
		if i < len(order.Hosts) && order.Hosts[i] != "" {
			host, program.Env = order.Hosts[i], portable(program.Env)
		}
		hosts = append(hosts, slices.Repeat([]string{host}, program.Ranks)...)
	}
	if hosts, err = hostlist.Unify(hosts); err != nil {
		return err
	}
	if job.Layout, err = b.place(hosts, order.Policy); err != nil {
		return err
	}
	defer b.vacate(job.Layout)
	return Run(job)
}

func (b *SpawnedJobs) list() []*spawnedJob {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.jobs))
}

func (b *SpawnedJobs) signal(sig os.Signal) {
	for _, o := range b.list() {
		if o.deaf {
			continue
		}
		select {
		case o.signals <- sig:
		default: // it is far behind, and the kernel would merge them too
		}
	}
}

// close admits no more jobs, and returns a channel that is closed when all have ended.
func (b *SpawnedJobs) close() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ended = true
	done := make(chan struct{})
	go func() {
		b.running.Wait()
		close(done)
	}()
	return done
}

func (b *SpawnedJobs) end() {
	b.close()
	for _, o := range b.list() {
		o.end()
	}
}

// Outlive gives the jobs a moment to finish, ends those that do not, and
// returns when their output is written. It passes signals on meanwhile.
func (b *SpawnedJobs) Outlive(signals <-chan os.Signal) {
	done, grace := b.close(), time.After(orphanGrace)
	for {
		select {
		case <-done:
			return
		case <-grace:
			b.end()
		case sig := <-signals:
			b.signal(sig)
		}
	}
}
