// Package launch runs a job: it places and starts the ranks, forwards their output and signals,
// ends them all when one fails, and names the cause. On each other host, an agent does its bidding.
package launch

import (
	"io"
	"os"
	"time"
)

// Exit codes that a launcher gives for its own reasons. The last three are those of timeout(1) and the shell.
const (
	CodeFailure   = 1
	CodeUsage     = 2
	CodeTimeout   = 124
	CodeCannotRun = 126
	CodeNotFound  = 127
)

// A Program is what some consecutive ranks of a job run.
type Program struct {
	Path  string   // the file to execute; a relative path starts from Dir
	Args  []string // with the program's name first
	Env   []string // NAME=VALUE pairs that add to the launcher's environment, or replace it
	Dir   string   // empty means the launcher's folder
	Ranks int
	Bare  bool // it inherits only PATH, and the variables of shmpi and of the host
	Built bool // Path is a file of the launcher's own, which other hosts get a copy of
}

// A Job is a set of ranks that start and fail together. Those of one host share a segment.
type Job struct {
	Programs []Program
	Layout   *Layout // with as many ranks as the programs

	// Bindings, if set, gets a line for each rank that says where it runs, before any starts.
	Bindings io.Writer
	// DryRun ends the job after that. It needs no programs.
	DryRun bool

	Stdin     *os.File // nil means no input
	StdinRank int
	// If Stdout and Stderr lead to the same place, each rank's two streams keep their order.
	// Neither is written by two goroutines at once.
	Stdout, Stderr io.Writer
	Output         Output

	// Universe is MPI_UNIVERSE_SIZE, unless it is 0.
	Universe int
	// Mpirun gives the job the manners of other launchers: the ranks get their variables too, MPI_Finalize
	// waits for all ranks however long they take, and a rank that does not call it fails the job.
	Mpirun bool

	// Timeout, if not 0, ends the job with CodeTimeout, after a report of what each rank waits for.
	Timeout time.Duration
	// Stacks adds the ranks' goroutines to that report.
	Stacks bool
	// FailOnStall does the same when the job stands still. Without it, the job goes on after the report.
	FailOnStall bool
	// KnownForeign leaves out the warning about a program of another MPI, which the caller has given.
	KnownForeign bool
	// Profile prints a table of the ranks' calls to Stderr at the end.
	Profile bool
	// Trace, if set, gets a timeline of the ranks' calls in Chrome's trace format.
	Trace io.Writer

	// Signals are passed to every rank, but a second SIGINT kills them and a second SIGTERM
	// is dropped. Once it has passed SIGTSTP on, the launcher stops itself.
	// SIGQUIT is not passed on: it prints what each rank waits for, and its goroutines.
	Signals <-chan os.Signal
	// Started, if set, is called once every rank's program has been loaded.
	Started func()

	spawned *spawnedJob // nil unless it was spawned
}

// A Failure is why a job did not succeed.
type Failure struct {
	Code    int // the exit code, from 1 to 255
	Message string
}

func (f *Failure) Error() string { return f.Message }
