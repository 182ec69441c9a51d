package pool

import (
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/worker"
)

// aheadPerWorker keeps the other workers busy behind a task that takes several times as long as most.
const aheadPerWorker = 8

// Map runs a task for each value of in, as [Pool.Do] does, and yields the outcomes in the order of in. It keeps
// all workers busy, and reads up to 8 values a worker ahead. It goes on after a failed task.
//
// It ends with one error when ctx ends or the pool is closed. Leaving the loop early kills the tasks that still run.
// Each value is encoded as soon as in yields it, on the caller's goroutine, so nothing is yielded while in blocks.
func (p *Pool[In, Out]) Map(ctx context.Context, in iter.Seq[In]) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		err := p.check(ctx)
		if err == nil && in == nil {
			err = fault.New(fault.Arg, "the sequence is nil")
		}
		if err != nil {
			yield(*new(Out), opError("Map", err))
			return
		}
		m := p.startMapping(ctx, yield)
		defer m.stop()
		for v := range in {
			if m.submit(v); !m.yieldOldest(cap(m.queue) - 1) {
				return
			}
		}
		m.yieldOldest(0)
	}
}

// A mapping is one loop over Map.
type mapping[In, Out any] struct {
	ctx     context.Context
	cancel  func()
	yield   func(Out, error) bool
	pending []*task[Out]    // not yet yielded, oldest first
	queue   chan *task[Out] // not yet started; it has room for all that may be pending
	runners sync.WaitGroup
}

type task[Out any] struct {
	input []byte
	done  chan struct{} // closed once out and err are set
	out   Out
	err   error
}

func (p *Pool[In, Out]) startMapping(ctx context.Context, yield func(Out, error) bool) *mapping[In, Out] {
	m := &mapping[In, Out]{ctx: ctx, yield: yield, queue: make(chan *task[Out], aheadPerWorker*p.crew.Size())}
	ctx, m.cancel = context.WithCancel(ctx)
	for range p.crew.Size() {
		m.runners.Go(func() {
			for t := range m.queue {
				t.out, t.err = p.run(ctx, "Map", t.input)
				t.input = nil
				close(t.done)
			}
		})
	}
	return m
}

func (m *mapping[In, Out]) submit(v In) {
	t := &task[Out]{done: make(chan struct{})}
	m.pending = append(m.pending, t)
	input, err := value.Encode(v)
	if t.input, t.err = input, opError("Map", err); err != nil {
		close(t.done)
	} else {
		m.queue <- t
	}
}

// yieldOldest yields the outcomes that are ready, and waits for more until no more than most are pending. It reports whether to go on.
func (m *mapping[In, Out]) yieldOldest(most int) bool {
	for len(m.pending) > 0 && (len(m.pending) > most || m.pending[0].isDone()) {
		t := m.pending[0]
		m.pending[0], m.pending = nil, m.pending[1:]
		<-t.done
		last := t.err != nil && (errors.Is(t.err, m.ctx.Err()) || errors.Is(t.err, worker.ErrClosed))
		if !m.yield(t.out, t.err) || last {
			return false
		}
	}
	return true
}

func (t *task[Out]) isDone() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

func (m *mapping[In, Out]) stop() {
	m.cancel()
	close(m.queue)
	m.runners.Wait()
}
