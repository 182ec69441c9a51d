package launch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/affinity"
)

// What a process does whose whole work is one job, be it shmrun or a program that starts its own ranks.

// launcherName starts the launcher's own lines.
var launcherName = "shmrun"

// Exit ends a launcher after this result of Run.
func Exit(err error) {
	if errors.Is(err, syscall.EPIPE) {
		os.Exit(128 + int(syscall.SIGPIPE)) // the reader has had enough, as in `shmrun ... | head`
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", launcherName, err)
	}
	os.Exit(ExitCode(err))
}

// UsageError is the failure of a job that was asked for wrongly.
func UsageError(err error) error { return &Failure{CodeUsage, err.Error()} }

// TimeoutVariable holds the time limit of a job that is given none.
const TimeoutVariable = "MPIEXEC_TIMEOUT"

// DefaultTimeout returns 0 if there is none.
func DefaultTimeout() (time.Duration, error) {
	limit, err := ParseSeconds(cmp.Or(os.Getenv(TimeoutVariable), "0"))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", TimeoutVariable, err)
	}
	return limit, nil
}

// ParseSeconds reads a time limit.
func ParseSeconds(text string) (time.Duration, error) {
	const most = 1_000_000_000 // well within a Duration
	seconds, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(seconds) || seconds < 0 || seconds > most {
		return 0, fmt.Errorf("want seconds from 0 (no limit) to %d, not %q", most, text)
	}
	return time.Duration(math.Ceil(seconds * float64(time.Second))), nil
}

// A copy of this process repeats what it has done to these since it began.
var (
	firstArgs   = slices.Clone(os.Args)
	firstDir, _ = os.Getwd()
)

// Self is this process's own program, with the arguments and the folder that it was started with.
func Self() Program { return Program{Path: ownExecutable(), Args: firstArgs, Dir: firstDir} }

// RunSelf is `shmrun -n ranks` of this process's own program, and exits as that does. 0 ranks means one for each usable core.
func RunSelf(ranks int) {
	launcherName = filepath.Base(firstArgs[0])
	Exit(runSelf(ranks))
}

func runSelf(ranks int) error {
	host, err := ThisHost()
	if err != nil {
		return UsageError(err)
	}
	program := Self()
	program.Ranks = cmp.Or(ranks, min(host.Machine.DefaultRanks(), MaxRanks))
	job := &Job{Programs: []Program{program}, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if job.Layout, err = host.Place(program.Ranks, affinity.Policy{}); err != nil {
		return UsageError(err)
	}
	if job.Timeout, err = DefaultTimeout(); err != nil {
		return UsageError(err)
	}
	job.Signals, _ = CatchSignals()
	return Run(job)
}
