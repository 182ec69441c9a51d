package mpi

import (
	"math"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/partitioned"
)

// A partitionedEnd is a partitioned.Sender or a partitioned.Receiver.
type partitionedEnd interface {
	Start() engine.Request
	Messages() []engine.Request
	Finish() error
	Close() engine.Request
}

func partitions(address uintptr, n, count int, t *dataType) region {
	if n < 1 {
		raise(MPI_ERR_ARG, "partitions is %d", n)
	}
	if requireNotNegative(MPI_ERR_COUNT, "the count", count); count > math.MaxInt/n {
		raise(MPI_ERR_COUNT, "%d partitions of %d elements are more than memory can hold", n, count)
	}
	return data{address, n * count, t.handle}.check()
}

func PsendInit(address uintptr, n, count int, t *dataType, dest, tag int, c *communicator, _ *info.Info) handle {
	s := got(partitioned.NewSender(c.engine(), dest, tag, partitions(address, n, count, t).buffer(), n))
	return c.partitioned(s, func() engine.Status { return emptyOutcome.Status })
}

func PrecvInit(address uintptr, n, count int, t *dataType, source, tag int, c *communicator, _ *info.Info) handle {
	r := got(partitioned.NewReceiver(c.engine(), source, tag, partitions(address, n, count, t).buffer(), n))
	if source == MPI_PROC_NULL {
		tag = MPI_ANY_TAG
	}
	return c.partitioned(r, func() engine.Status { return engine.Status{Source: source, Tag: tag, Count: r.Received()} })
}

func (c *communicator) partitioned(end partitionedEnd, status func() engine.Status) handle {
	r := &request{restart: end.Start}
	r.extras = &extras{
		partitioned: end,
		conclude:    func() { r.problem, r.outcome.Status = attempt(func() { c.must(end.Finish()) }), status() },
		release:     func() { orphans.add(&request{comm: c, main: end.Close()}) },
	}
	return c.persistent(r)
}

// endOf returns the end that a request is, if that is of type T.
func endOf[T partitionedEnd](r *request, which string) (end T) {
	ok := false
	if r != nil && r.extras != nil {
		end, ok = r.extras.partitioned.(T)
	}
	if !ok {
		raise(MPI_ERR_REQUEST, "the request is not a partitioned %s", which)
	}
	return end
}

func Pready(partition int, r *request) { PreadyRange(partition, partition, r) }

func PreadyRange(low, high int, r *request) {
	for s, partition := r.sender(), low; partition <= high; partition++ {
		r.markReady(s, partition)
	}
}

func PreadyList(n int, list array, r *request) {
	s := r.sender()
	for _, partition := range list.read(n) {
		r.markReady(s, partition)
	}
}

func (r *request) markReady(s *partitioned.Sender, partition int) {
	r.extras.sections.load(s.Span(partition))
	r.comm.must(s.Ready(partition))
}

func (r *request) sender() *partitioned.Sender {
	s := endOf[*partitioned.Sender](r, "send")
	if !r.active {
		panic(&problem{code: MPI_ERR_REQUEST, text: "the request has not been started", on: &r.comm.object})
	}
	return s
}

func Parrived(r *request, partition int) bool {
	if r == nil {
		return true
	}
	receiver := endOf[*partitioned.Receiver](r, "receive")
	if !r.active {
		return true
	}
	arrived, err := receiver.Arrived(partition)
	if r.comm.must(err); arrived {
		r.extras.sections.store(receiver.Span(partition))
	}
	return arrived
}
