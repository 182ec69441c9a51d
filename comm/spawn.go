package comm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"sync/atomic"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/dynamic/port"
	"github.com/shmpi/shmpi/internal/dynamic/spawn"
	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/observe"
)

// A Command is a program to spawn, and how many processes run it.
type Command struct {
	Path      string   // without a slash, it is looked for in the hint path, in PATH and in the working folder
	Args, Env []string // Args leaves out the program's name; Env adds to the root's environment
	Procs     int
	// The hints are host, to start over ssh; wdir, in place of the root's working folder; and path, a list of folders.
	// Three more hold for the whole job: bind_to, as for shmrun; quiet=true, which keeps the job's stderr and the
	// line about its failure off ours; and signals=none, which keeps the signals that the launcher gets from it.
	Hints *info.Info
}

// A SpawnError matches [ErrSpawn]. It has an entry for each process that was asked for,
// which is nil unless that one failed to start. The others have been ended.
type SpawnError struct{ Errs []error }

func (e *SpawnError) Error() string {
	failed := 0
	for _, err := range e.Errs {
		if err != nil {
			failed++
		}
	}
	return fmt.Sprintf("%d of %d processes did not start: %v", failed, len(e.Errs), cmp.Or(e.Errs...))
}

// Unwrap returns [ErrSpawn].
func (e *SpawnError) Unwrap() error { return ErrSpawn }

// Spawn starts a new job, waits until its ranks have called [Init], and returns an intercommunicator with them.
// It is collective. Only the root's ctx and cmd count, and all ranks get the same outcome.
//
// The children are placed over all the CPUs that the root's launcher may use. A child that fails ends its own job and
// no other. The job is ended when the one that spawned it fails, or 2 s after that has ended well.
// [Comm.Job] signals it, and waits for it.
func (c *Comm) Spawn(ctx context.Context, cmd Command, root int) (*Comm, error) {
	return c.spawn(ctx, "Spawn", []Command{cmd}, root)
}

// SpawnMultiple is [Comm.Spawn] of one job whose ranks run several commands, in order. See [AppNum].
func (c *Comm) SpawnMultiple(ctx context.Context, cmds []Command, root int) (*Comm, error) {
	return c.spawn(ctx, "SpawnMultiple", cmds, root)
}

func (c *Comm) spawn(ctx context.Context, op string, cmds []Command, root int) (children *Comm, err error) {
	defer observe.Begin().End(op)
	if failure := c.inner().UsableIntra(op); failure != nil {
		return nil, opError(failure)
	}
	var at netip.AddrPort
	var ipErr error
	if root == c.Rank() { // the others have no use for it, and it may take a lookup
		at, ipErr = portAddress(nil)
	}
	attachment, failure := spawn.Attach(c.inner(), op, root == c.Rank(), at.Addr())
	if failure != nil {
		return nil, opError(failure)
	}
	defer func() {
		if attachment.Close(children != nil); children != nil {
			children.setJob(&Job{attachment.Controller, attachment.Err})
		}
	}()
	var reasons []string
	if err = c.checkRoot(ctx, root); err != nil || root != c.Rank() {
		children, err = made(construct.Join(c.inner(), op, root, err, nil))
	} else {
		commands := make([]spawn.Command, len(cmds))
		for i, cmd := range cmds {
			commands[i] = spawn.Command(cmd)
		}
		meeting, refusal := spawn.NewMeeting(ctx, commands, attachment.ID, at.Addr())
		defer func() { meeting.Close(children != nil) }()
		children, err = made(construct.Join(c.inner(), op, root, cmp.Or(refusal, ipErr), meeting))
		reasons = meeting.Reasons
	}
	if errors.Is(err, ErrSpawn) {
		return nil, c.shareReasons(op, reasons, root)
	}
	return children, err
}

func (c *Comm) shareReasons(op string, reasons []string, root int) error {
	all, failure := construct.AllgatherBytes(c.inner(), op, value.Plain(reasons))
	if failure != nil {
		return opError(failure)
	}
	reasons, err := value.Decode[[]string](all[root])
	failed := &SpawnError{make([]error, len(reasons))}
	for i, reason := range reasons {
		if reason != "" {
			failed.Errs[i] = fault.New(ErrSpawn, "%s", reason)
		}
	}
	return opError(c.inner().Failure(op, cmp.Or[error](err, failed)))
}

var parent atomic.Pointer[Comm]

// Parent is the intercommunicator with the ranks that spawned this job.
// It is nil if none did, and once it has been freed or disconnected.
func Parent() *Comm {
	if c := parent.Load(); c != nil && !c.inner().Freed() {
		return c
	}
	return nil
}

// meetParent clears the variable, so that this process's own children do not try to.
func meetParent(world *engine.Comm) error {
	name := os.Getenv(launch.ParentVariable)
	if name == "" {
		return nil
	}
	if err := os.Unsetenv(launch.ParentVariable); err != nil {
		return err
	}
	meeting := port.Connect(context.Background(), name) // only rank 0's is used
	defer meeting.Close()
	c, err := made(construct.Join(world, "Init", 0, nil, meeting))
	parent.Store(c)
	return err
}
