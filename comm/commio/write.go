package commio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

const writeOp = "WriteFile"

// WriteFile writes every rank's data, in rank order and in parallel. It is collective, and all ranks pass the same name and
// perm. As with [os.WriteFile], a new file gets perm less the umask, an older one keeps its permissions, and a symbolic link is followed.
//
// The file appears whole and is on the disk, or else an older one stays as it was and every rank gets an error. For that the
// ranks write a hidden file in the same folder, which rank 0 then renames. So the folder must be writable, other hard
// links keep the older contents, and only a regular file can be replaced. If all ranks are killed, the hidden file stays.
func WriteFile(c *comm.Comm, name string, data []byte, perm os.FileMode) error {
	defer observe.Begin().Moved(writeOp, comm.Undefined, comm.Undefined, len(data))
	if failure := writeFile(inner(c), name, data, perm); failure != nil {
		return (*comm.OpError)(failure)
	}
	return nil
}

// A report is what a rank tells all others after a step.
type report struct {
	// After the first step only.
	Name          string
	Perm          os.FileMode
	Length        int64
	Draft, Target string // from rank 0

	Failed bool
	Op     string // of the fs.PathError
	Errno  syscall.Errno
	Text   string // of any other cause
}

func writeFile(c *engine.Comm, name string, data []byte, perm os.FileMode) *fault.Failure {
	if failure := c.UsableIntra(writeOp); failure != nil {
		return failure
	}
	// All ranks know the hidden file's name before it exists, so any that survives can remove it.
	var d draft
	var err error
	if c.Rank() == 0 {
		d, err = newDraft(name, perm)
	}
	reports, failure := exchange(c, name, report{Name: name, Perm: perm, Length: int64(len(data)), Draft: d.path, Target: d.target}, err)
	if failure != nil {
		return failure
	}
	var offset int64
	for rank, r := range reports {
		if first := reports[0]; r.Name != first.Name || r.Perm != first.Perm {
			return c.Failure(writeOp, fault.New(fault.Mismatch, "rank 0 writes %q with mode %#o, and rank %d %q with mode %#o", first.Name, first.Perm, rank, r.Name, r.Perm))
		}
		if rank < c.Rank() {
			offset += r.Length
		}
	}
	d.path, d.target = reports[0].Draft, reports[0].Target
	onRank0 := func(step func() error) func() error {
		if c.Rank() == 0 {
			return step
		}
		return func() error { return nil }
	}
	for _, step := range []func() error{onRank0(d.create), func() error { return d.write(data, offset) }, onRank0(d.publish)} {
		if _, failure = exchange(c, name, report{}, step()); failure != nil {
			break
		}
	}
	if failure != nil && d.withdraw() {
		return failure
	}
	return nil
}

// exchange tells all ranks of a step's outcome. If that is an error on any, all get the lowest rank's.
func exchange(c *engine.Comm, name string, mine report, err error) ([]report, *fault.Failure) {
	if mine.Failed = err != nil; mine.Failed {
		mine.Op, mine.Text = "replace", err.Error()
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			mine.Op, mine.Text = failed.Op, failed.Err.Error()
		}
		mine.Errno, _ = errors.AsType[syscall.Errno](err)
	}
	all, failure := construct.AllgatherBytes(c, writeOp, value.Plain(mine))
	if failure != nil {
		return nil, failure
	}
	reports := make([]report, len(all))
	for rank := range all {
		r, err := value.Decode[report](all[rank])
		if err != nil {
			return nil, c.Failure(writeOp, fault.New(fault.Mismatch, "rank %d is in another call", rank))
		}
		if reports[rank] = r; r.Failed {
			cause := errors.New(r.Text)
			if r.Errno != 0 {
				cause = r.Errno
			}
			failure = c.Failure(writeOp, fmt.Errorf("on rank %d: %w", rank, &fs.PathError{Op: r.Op, Path: name, Err: cause}))
			failure.Peer = rank
			return nil, failure
		}
	}
	return reports, nil
}
