package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/shmpi/shmpi/affinity"
)

// An opener starts forwarding a new pipe for one of plan.Streams, and returns the rank's end too.
type opener func(rank int, name string) (s *stream, writeEnd int, err error)

// start starts the ranks, until one cannot be or a signal comes. It calls catchUp before
// each, and needs a locked thread. One rank gets stdin, unless that is nil.
func (c *localRanks) start(stdin *os.File, open opener, catchUp func()) {
	order := c.layout.startingOrder()
	n, err := c.startAll(order, stdin, open, catchUp)
	if err != nil {
		c.Broken(err)
	} else if n == len(c.processes) {
		c.reporter <- event{Kind: started}
	}
	for _, i := range order[n:] {
		c.note(event{Kind: exited, Rank: c.plan.Ranks[i], Late: true})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awaited--
	c.checkDone()
}

func (c *localRanks) startAll(order []int, stdin *os.File, open opener, catchUp func()) (n int, err error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return 0, err
	}
	defer func() { _ = null.Close() }()
	mask, err := affinity.Mask()
	if err != nil {
		return 0, err
	}
	defer func() {
		if restoreErr := affinity.Pin(mask); err == nil {
			err = restoreErr
		}
	}()

	envs := make([][]string, len(c.plan.Programs))
	for n, i := range order {
		rank := c.plan.Ranks[i]
		if catchUp(); c.ending || c.interrupted {
			return n, nil
		}
		app := c.plan.app(rank)
		program := &c.plan.Programs[app]
		if envs[app] == nil {
			envs[app] = append(environment(program), c.jobVariables(app)...)
		}
		input := null
		if rank == c.plan.StdinRank && stdin != nil {
			input = stdin
		}
		if err := c.startOne(i, program, envs[app], int(input.Fd()), open); err != nil {
			return n, startFailure(rank, program, err)
		}
	}
	return len(c.processes), nil
}

func (c *localRanks) startOne(i int, program *Program, env []string, stdin int, open opener) error {
	rank := c.plan.Ranks[i]
	var outputs []int
	defer func() { closeAll(outputs...) }()
	for _, name := range c.plan.Streams {
		s, writeEnd, err := open(rank, name)
		if err != nil {
			return err
		}
		c.streams, outputs = append(c.streams, s), append(outputs, writeEnd)
	}
	if c.layout.pinned {
		if err := affinity.Pin(c.layout.Placements[i].CPUs); err != nil {
			return err
		}
	}
	env = slices.Concat(env, c.rankVariables(i))
	p, err := startProcess(program, lastOfEach(env), stdin, outputs[0], outputs[len(outputs)-1])
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.processes[i].process, c.processes[i].running = p, true
	c.awaited++
	go func() {
		failure, killer := p.wait()
		c.note(event{Kind: exited, Rank: rank, Failure: failure, Killer: killer})
	}()
	return nil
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
