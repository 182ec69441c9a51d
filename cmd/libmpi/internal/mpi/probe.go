package mpi

import "github.com/shmpi/shmpi/internal/engine"

// A reserved message is one that MPI_Mprobe has taken out of matching.
type reserved struct {
	comm *communicator
	engine.Message
}

func (c *communicator) probe(t *engine.Transfer, wait bool, to statuses) (engine.Message, bool) {
	m, found, failure := c.engine().Probe(t, wait)
	if succeed(failure); found {
		to.set(outcome{Status: m.Status})
	}
	return m, found
}

func Probe(source, tag int, c *communicator, to statuses) {
	c.probe(transfer("Probe", source, tag), true, to)
}

func Iprobe(source, tag int, c *communicator, to statuses) bool {
	_, found := c.probe(transfer("Iprobe", source, tag), false, to)
	return found
}

func (c *communicator) reserve(t *engine.Transfer, wait bool, to statuses) (bool, handle) {
	t.Reserves = true
	switch m, found := c.probe(t, wait, to); {
	case !found:
		return false, MPI_MESSAGE_NULL
	case t.Rank == MPI_PROC_NULL:
		return true, MPI_MESSAGE_NO_PROC
	default:
		return true, messages.add(&reserved{c, m})
	}
}

func Mprobe(source, tag int, c *communicator, to statuses) handle {
	_, message := c.reserve(transfer("Mprobe", source, tag), true, to)
	return message
}

func Improbe(source, tag int, c *communicator, to statuses) (bool, handle) {
	return c.reserve(transfer("Improbe", source, tag), false, to)
}

func receiveReserved(d data, variable array) *request {
	into := d.check()
	if variable.handle() == MPI_MESSAGE_NO_PROC {
		variable.set(MPI_MESSAGE_NULL)
		return &request{comm: self, main: self.startReceive(into, MPI_PROC_NULL, 0)}
	}
	m := messages.release(variable, MPI_MESSAGE_NULL)
	return &request{comm: m.comm, main: m.Irecv(over(transfer("Mrecv", m.Source, m.Tag), into))}
}

func Imrecv(d data, variable array) handle { return receiveReserved(d, variable).issue() }

func Mrecv(d data, variable array, to statuses) {
	r := receiveReserved(d, variable)
	r.settle()
	to.set(r.outcome)
	r.problem.raise()
}
