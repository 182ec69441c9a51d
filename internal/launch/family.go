package launch

import (
	"sync"
	"sync/atomic"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch/mapping"
)

// A family is what a job shares with those that it spawns, and they with theirs.
type family struct {
	host           Host
	stdout, stderr *sink
	files          redirections
	// Spawned jobs take these over.
	output   Output
	universe int
	mpirun   bool

	count   atomic.Int64  // of the jobs spawned
	spawner *spawner      // nil under shmrun
	moves   atomic.Uint64 // the family stands still only together

	placing sync.Mutex
	placed  map[*Layout]map[string][]affinity.Placement // of the jobs that run, by host
}

func newFamily(job *Job, host Host, broken func(error)) *family {
	f := &family{
		host: host, universe: job.Universe, mpirun: job.Mpirun,
		output: Output{Prefix: job.Output.Prefix, Merge: job.Output.Merge, Redirect: job.Output.Redirect},
		files:  redirections{sinks: map[string]*sink{}},
		placed: map[*Layout]map[string][]affinity.Placement{},
	}
	f.stdout, f.stderr = newSinks(job.Stdout, job.Stderr, broken)
	return f
}

// place lays a job out where the family's other ranks are not. It holds those CPUs until vacate.
func (f *family) place(hosts []string, policy affinity.Policy) (*Layout, error) {
	f.placing.Lock()
	defer f.placing.Unlock()
	taken := map[string][]affinity.Set{}
	for _, job := range f.placed {
		for host, placements := range job {
			taken[host] = append(taken[host], mapping.CPUsOf(placements)...)
		}
	}
	l, err := f.host.spread(hosts, Policy{Policy: mapping.Policy{Policy: policy}}, taken)
	if err == nil {
		f.placed[l] = map[string][]affinity.Placement{"": l.Placements}
	}
	return l, err
}

// occupy records a job's placements once the other hosts have made theirs.
func (f *family) occupy(l *Layout, placements map[string][]affinity.Placement) {
	f.placing.Lock()
	defer f.placing.Unlock()
	f.placed[l] = placements
}

func (f *family) vacate(l *Layout) {
	f.placing.Lock()
	defer f.placing.Unlock()
	delete(f.placed, l)
}
