package mpi

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/mpiio"
	"github.com/shmpi/shmpi/internal/rma"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A problem is an error on its way to a handler.
type problem struct {
	code    int
	text    string
	failure *fault.Failure // in place of text
	on      *object        // nil for the subject of the call
	asked   bool           // the program has called the handler, and that call succeeds
}

func raise(code int, format string, args ...any) {
	panic(&problem{code: code, text: fmt.Sprintf(format, args...)})
}

// must raises err, unless it is nil.
func must(err error) {
	if err != nil {
		panic(problemOf(err))
	}
}

// got is must for a call that has a result.
func got[T any](result T, err error) T {
	must(err)
	return result
}

// succeed is must for the engine's calls.
func succeed(failure *fault.Failure) {
	if failure != nil {
		must((*comm.OpError)(failure))
	}
}

// must is must for a call whose object no longer has a handle.
func (o *object) must(err error) {
	if err != nil {
		p := problemOf(err)
		p.on = o
		panic(p)
	}
}

// attempt returns what f raises, for a caller that has to make its collective call all the same.
func attempt(f func()) (refusal *problem) {
	defer func() {
		if recovered := recover(); recovered != nil {
			refusal = asProblem(recovered)
		}
	}()
	f()
	return nil
}

// asProblem takes what recover returned. Any other panic is a fault in the library, and goes on.
func asProblem(recovered any) *problem {
	p, ok := recovered.(*problem)
	if !ok {
		panic(recovered)
	}
	return p
}

var classes = []struct {
	err   error
	class int
}{
	{fault.Rank, MPI_ERR_RANK}, {fault.Tag, MPI_ERR_TAG}, {fault.Root, MPI_ERR_ROOT}, {fault.Count, MPI_ERR_COUNT},
	{fault.Type, MPI_ERR_TYPE}, {fault.Buffer, MPI_ERR_BUFFER}, {fault.Truncated, MPI_ERR_TRUNCATE}, {fault.Arg, MPI_ERR_ARG},
	{fault.Comm, MPI_ERR_COMM}, {fault.Group, MPI_ERR_GROUP}, {fault.Topology, MPI_ERR_TOPOLOGY}, {fault.Dims, MPI_ERR_DIMS},
	{fault.Port, MPI_ERR_PORT}, {fault.Name, MPI_ERR_NAME}, {fault.Service, MPI_ERR_SERVICE}, {fault.Spawn, MPI_ERR_SPAWN},
	{fault.Mismatch, MPI_ERR_NOT_SAME}, {fault.NoMemory, MPI_ERR_NO_MEM}, {fault.PeerGone, MPI_ERR_PROC_ABORTED},
	{rma.ErrSync, MPI_ERR_RMA_SYNC}, {rma.ErrRange, MPI_ERR_RMA_RANGE}, {rma.ErrAttach, MPI_ERR_RMA_ATTACH}, {rma.ErrFlavor, MPI_ERR_RMA_FLAVOR},
	{mpiio.ErrMode, MPI_ERR_AMODE}, {mpiio.ErrReadOnly, MPI_ERR_READ_ONLY}, {mpiio.ErrWriteOnly, MPI_ERR_ACCESS},
	{mpiio.ErrLayout, MPI_ERR_IO}, {mpiio.ErrSequential, MPI_ERR_UNSUPPORTED_OPERATION},
	{info.ErrKey, MPI_ERR_INFO_KEY}, {info.ErrValue, MPI_ERR_INFO_VALUE}, {info.ErrNoKey, MPI_ERR_INFO_NOKEY}, {info.ErrIndex, MPI_ERR_ARG},
}

func problemOf(err error) *problem {
	p := &problem{code: MPI_ERR_OTHER, text: err.Error()}
	if failure, ok := errors.AsType[*comm.OpError](err); ok {
		p.failure = (*fault.Failure)(failure)
	}
	if refused, ok := errors.AsType[*mpiio.Error](err); ok {
		p.code = classOfErrno(refused)
	}
	for _, c := range classes {
		if errors.Is(err, c.err) {
			p.code = c.class
			break
		}
	}
	return p
}

// describe says what, and why. The launcher adds who.
func (p *problem) describe(name string) string {
	if p.failure == nil {
		return name + ": " + p.text
	}
	return (&fault.Failure{Op: name, Rank: sentinel.Undefined, Err: p.failure.Err}).Describe()
}

// report gives the problem to its error handler, and returns the code for the caller.
func (p *problem) report(c *call, a arguments, raised *front.Handler) int {
	if c.tool && p.code < MPI_T_ERR_CANNOT_INIT {
		return MPI_T_ERR_INVALID
	} else if c.tool {
		return p.code
	}
	o := cmp.Or(p.on, c.subjectOf(a))
	if p.asked {
		*raised = o.handleError(p.code, p.text)
		return MPI_SUCCESS
	}
	text := p.describe(c.name)
	errorCodes.note(p.code, text)
	*raised = o.handleError(p.code, text)
	raised.Decides = o.family == fileFamily // programs written for ROMIO expect it
	return p.code
}

func requireNotNegative(class int, name string, n int) {
	if n < 0 {
		raise(class, "%s is %d", name, n)
	}
}

// asError is for a layer below, which tells the other ranks. It returns nil if p is nil.
func (p *problem) asError() error {
	if p == nil {
		return nil
	}
	return fault.New(fault.Arg, "%s", p.text)
}

// raise does nothing if p is nil.
func (p *problem) raise() {
	if p != nil {
		panic(p)
	}
}
