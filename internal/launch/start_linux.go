package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/join"
)

// startAll starts the ranks in order, until one fails or a signal comes. It needs a locked thread.
func (r *run) startAll() (err error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer func() { _ = null.Close() }()
	mask, err := affinity.Mask()
	if err != nil {
		return err
	}
	defer func() {
		if restoreErr := affinity.Pin(mask); err == nil {
			err = restoreErr
		}
	}()

	id := 0
	for i := range r.job.Programs {
		program := &r.job.Programs[i]
		env := append(environment(program.Env),
			join.SocketVariable+"="+r.server.Address(),
			join.SizeVariable+"="+strconv.Itoa(len(r.ranks)),
			AppNumVariable+"="+strconv.Itoa(i),
			appSizeVariable+"="+strconv.Itoa(program.Ranks))
		for range program.Ranks {
			if r.catchUp(); r.stage >= terminated || r.interrupted != 0 {
				return nil
			}
			stdin := null
			if id == 0 && r.job.Stdin != nil {
				stdin = r.job.Stdin
			}
			if err := r.start(id, program, env, int(stdin.Fd())); err != nil {
				return startFailure(id, program, err)
			}
			id++
		}
	}
	if r.job.Started != nil {
		r.job.Started()
	}
	return nil
}

func (r *run) start(id int, program *Program, env []string, stdin int) error {
	stdout, err := r.openStream(id, r.stdout, "stdout")
	if err != nil {
		return err
	}
	defer closeAll(stdout)
	stderr := stdout
	if r.stderr != r.stdout || r.job.OutputDir != "" {
		if stderr, err = r.openStream(id, r.stderr, "stderr"); err != nil {
			return err
		}
		defer closeAll(stderr)
	}
	if layout := r.job.Layout; layout.pinned {
		if err := affinity.Pin(layout.Placements[id].CPUs); err != nil {
			return err
		}
	}
	env = append(slices.Clip(env), join.RankVariable+"="+strconv.Itoa(id))
	p, err := startProcess(program, env, stdin, stdout, stderr)
	if err != nil {
		return err
	}
	r.ranks[id].process, r.ranks[id].running = p, true
	r.awaited++
	go func() { r.events <- event{kind: exited, rank: id, failure: p.wait()} }()
	return nil
}

// openStream starts forwarding a new pipe, and returns the rank's end.
func (r *run) openStream(id int, to *sink, name string) (int, error) {
	tag := ""
	if r.job.Tag != nil {
		tag = r.job.Tag(id)
	}
	s, writeEnd, err := newStream(to, tag)
	if err != nil {
		return -1, err
	}
	if r.job.OutputDir != "" {
		if s.file, err = createOutputFile(r.job.OutputDir, id, len(r.ranks), name); err != nil {
			s.close()
			closeAll(writeEnd)
			return -1, &Failure{CodeFailure, fmt.Sprintf("cannot save the output of rank %d: %v", id, err)}
		}
	}
	r.streams = append(r.streams, s)
	r.forwarding.Go(s.forward)
	return writeEnd, nil
}

func startFailure(id int, program *Program, err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	f := &Failure{CodeCannotRun, fmt.Sprintf("rank %d: cannot start %s: %v", id, program.Args[0], err)}
	switch {
	case errors.Is(err, syscall.ENOENT):
		f.Code = CodeNotFound
		if _, err := os.Stat(program.Path); err == nil && (program.Dir == "" || filepath.IsAbs(program.Path)) {
			f.Message += " (its interpreter is missing)"
		}
	case errors.Is(err, syscall.EMFILE):
		f.Message += " (each rank takes 7 descriptors; see ulimit -Hn)"
	}
	return f
}
