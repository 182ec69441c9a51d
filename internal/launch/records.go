package launch

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/observe/profile"
)

// records takes the ranks' accounts of their calls, for Job.Profile and Job.Trace. Any goroutine may call its methods.
type records struct {
	wish join.Wish

	mu    sync.Mutex
	table profile.Table
	trace *profile.Trace // nil unless asked for
	err   error
}

func newRecords(job *Job) *records {
	switch {
	case job.Trace != nil:
		return &records{wish: join.EveryCall, trace: profile.NewTrace(job.Trace, time.Now())}
	case job.Profile:
		return &records{wish: join.Totals}
	default:
		return new(records)
	}
}

// Recorded writes the trace at once, so a slow file holds the rank back and nothing piles up.
func (r *records) Recorded(rank int, data []byte) {
	batch, err := value.Decode[profile.Batch](data)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("rank %d: cannot read the record of its calls: %w", rank, err))
		return
	}
	if r.table.Add(rank, &batch); r.trace != nil {
		r.trace.Add(rank, &batch)
	}
}

func (r *records) profile() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.table.String()
}

// close ends the trace, once no rank can record any more.
func (r *records) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.trace != nil {
		if err := r.trace.Close(); err != nil {
			return fmt.Errorf("cannot write the trace: %w", err)
		}
	}
	return r.err
}
