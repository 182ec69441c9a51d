package mpi

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A session is a user of the process's one engine, as the world model is.
type session struct {
	object
	buffer sendBuffer
}

var threadLevelNames = [len(threadLevels)]string{"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED", "MPI_THREAD_MULTIPLE"}

func SessionInit(hints *info.Info, handler *errhandler) handle {
	s := &session{object: object{family: sessionFamily, hints: info.New()}}
	SetErrhandler(s, handler)
	const key = "thread_level"
	level, given := hints.Get(key)
	if !given {
		level = "MPI_THREAD_MULTIPLE"
	} else if !slices.Contains(threadLevelNames[:], level) {
		raise(MPI_ERR_INFO_VALUE, "%s is %q, and must be one of %s", key, level, strings.Join(threadLevelNames[:], ", "))
	}
	must(s.hints.Set(key, level))
	SetInfo(s, hints)
	users.add()
	s.handle = sessions.add(s)
	return s.handle
}

func SessionFinalize(variable array) {
	sessions.release(variable, MPI_SESSION_NULL).buffer.detach()
	users.remove(false)
}

func SessionAttachBuffer(s *session, address uintptr, size int) { s.buffer.attach(address, size) }
func SessionDetachBuffer(s *session, to array) int              { return s.buffer.handBack(to) }
func SessionFlushBuffer(s *session)                             { s.buffer.flush() }
func SessionIflushBuffer(s *session) handle {
	return (&request{comm: self, sends: s.buffer.pending()}).issue()
}

// processSets are those that the standard defines.
var processSets = []struct {
	name string
	of   *communicator
}{{"mpi://WORLD", world}, {"mpi://SELF", self}}

func processSet(name string) *comm.Group {
	for _, set := range processSets {
		if strings.EqualFold(set.name, name) {
			return set.of.Group()
		}
	}
	raise(MPI_ERR_ARG, "no such process set as %q: there are mpi://WORLD and mpi://SELF", name)
	return nil
}

func SessionGetNumPsets(*session, *info.Info) int { return len(processSets) }

func SessionGetNthPset(_ *session, _ *info.Info, n int, room array, to text) {
	if uint(n) >= uint(len(processSets)) {
		raise(MPI_ERR_ARG, "no such process set as %d: they run from 0 to %d", n, len(processSets)-1)
	}
	to.setWithin(room, processSets[n].name)
}

func SessionGetPsetInfo(_ *session, name string) handle {
	return newInfo("mpi_size", strconv.Itoa(processSet(name).Size()))
}

func GroupFromSessionPset(s *session, name string) handle {
	return group{session: s}.derive(processSet(name))
}

func CommCreateFromGroup(g group, name string, hints *info.Info, handler *errhandler) handle {
	return g.newCommunicator(name, hints, handler, func() (*engine.Comm, *fault.Failure) {
		return construct.FromGroup(world.engine(), (*construct.Group)(g.Group), name)
	})
}

func IntercommCreateFromGroups(g group, leader int, otherHandle handle, otherLeader int, name string, hints *info.Info, handler *errhandler) handle {
	other := groups.get(MPI_GROUP_EMPTY)
	if given := groups.find(otherHandle); given != nil { // only the leader's counts
		other = given
	}
	return g.newCommunicator(name, hints, handler, func() (*engine.Comm, *fault.Failure) {
		if otherHandle == MPI_GROUP_EMPTY && g.Rank() != leader || g.Size() == 0 {
			return nil, nil
		}
		return construct.FromGroups(world.engine(), (*construct.Group)(g.Group), leader, (*construct.Group)(other.Group), otherLeader, name)
	})
}

func (g group) newCommunicator(name string, hints *info.Info, handler *errhandler, create func() (*engine.Comm, *fault.Failure)) handle {
	if len(name) >= MPI_MAX_STRINGTAG_LEN {
		raise(MPI_ERR_ARG, "stringtag has %d bytes, and the limit is %d", len(name), MPI_MAX_STRINGTAG_LEN-1)
	}
	parent := &communicator{object: object{family: commFamily}, session: g.session}
	SetErrhandler(parent, handler)
	inner, failure := create()
	if succeed(failure); inner == nil {
		return MPI_COMM_NULL
	}
	c := parent.child((*comm.Comm)(inner))
	SetInfo(c, hints)
	return c.handle
}
