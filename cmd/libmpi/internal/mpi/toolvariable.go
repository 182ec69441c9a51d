package mpi

import (
	"errors"
	"sync"

	"github.com/shmpi/shmpi/internal/tool"
)

// Every variable is one number, and is bound to no object. A control variable is an int, and a performance variable an unsigned long long.

func TCvarGetNum() int { return len(tool.Controls) }

func TCvarGetIndex(name string) int {
	return named(tool.Controls, func(c tool.Control) bool { return c.Name == name })
}

func TCvarGetInfo(index int, name text, nameRoom, verbosity, datatype, enum array, description text, descriptionRoom, bind, scope array) {
	c := indexed(tool.Controls, index)
	describe(&c.Entry, name, nameRoom, description, descriptionRoom)
	verbosity.maybe(MPI_T_VERBOSITY_TUNER_BASIC)
	datatype.maybe(MPI_INT)
	enum.maybe(MPI_T_ENUM_NULL)
	bind.maybe(MPI_T_BIND_NO_OBJECT)
	if scope.maybe(MPI_T_SCOPE_LOCAL); c.IsConstant() {
		scope.maybe(MPI_T_SCOPE_CONSTANT)
	}
}

func TCvarHandleAlloc(index int) (h handle, count int) {
	return controls.add(indexed(tool.Controls, index)), 1
}

func TCvarHandleFree(variable array) { controls.release(variable, MPI_T_CVAR_HANDLE_NULL) }

func valueAt(address uintptr, f form) array { return array{address, "buf", f}.required() }

func TCvarRead(h handle, to uintptr) { valueAt(to, 0).set(controls.get(h).Get()) }
func TCvarWrite(h handle, from uintptr) {
	mustTool(controls.get(h).Set(valueAt(from, 0).get()), MPI_T_ERR_CVAR_SET_NEVER)
}

// mustTool takes the code that the call has for a variable which cannot be changed.
func mustTool(err error, constant int) {
	switch {
	case errors.Is(err, tool.ErrConstant):
		raise(constant, "%v", err)
	case errors.Is(err, tool.ErrContinuous):
		raise(MPI_T_ERR_PVAR_NO_STARTSTOP, "%v", err)
	case err != nil:
		raise(MPI_T_ERR_INVALID, "%v", err)
	}
}

func TPvarGetNum() int { return len(tool.Meters) }

func classOfMeter(m *tool.Meter) int {
	if m.IsLevel {
		return MPI_T_PVAR_CLASS_LEVEL
	}
	return MPI_T_PVAR_CLASS_COUNTER
}

func TPvarGetIndex(name string, class int) int {
	return named(tool.Meters, func(m tool.Meter) bool { return m.Name == name && classOfMeter(&m) == class })
}

func TPvarGetInfo(index int, name text, nameRoom, verbosity, class, datatype, enum array,
	description text, descriptionRoom, bind, readOnly, continuous, atomic array,
) {
	m := indexed(tool.Meters, index)
	describe(&m.Entry, name, nameRoom, description, descriptionRoom)
	verbosity.maybe(MPI_T_VERBOSITY_USER_BASIC)
	class.maybe(classOfMeter(m))
	datatype.maybe(MPI_UNSIGNED_LONG_LONG)
	enum.maybe(MPI_T_ENUM_NULL)
	bind.maybe(MPI_T_BIND_NO_OBJECT)
	readOnly.maybe(number(m.IsLevel))
	continuous.maybe(number(m.IsLevel))
	atomic.maybe(number(!m.IsLevel))
}

// A meterSession is one tool's readings.
type meterSession struct {
	sync.Mutex
	readings map[handle]*tool.Reading
}

func TPvarSessionCreate() handle {
	return meterSessions.add(&meterSession{readings: map[handle]*tool.Reading{}})
}

func TPvarSessionFree(variable array) {
	for h := range meterSessions.release(variable, MPI_T_PVAR_SESSION_NULL).readings {
		readings.remove(h)
	}
}

func TPvarHandleAlloc(session handle, index int) (h handle, count int) {
	s, r := meterSessions.get(session), &tool.Reading{Meter: indexed(tool.Meters, index)}
	s.Lock()
	defer s.Unlock()
	h = readings.add(r)
	s.readings[h] = r
	return h, 1
}

func TPvarHandleFree(session handle, variable array) {
	s, h := meterSessions.get(session), variable.handle()
	s.reading(h)
	readings.release(variable, MPI_T_PVAR_HANDLE_NULL)
	s.Lock()
	defer s.Unlock()
	delete(s.readings, h)
}

func (s *meterSession) reading(h handle) *tool.Reading {
	s.Lock()
	defer s.Unlock()
	if s.readings[h] == nil {
		raise(MPI_T_ERR_INVALID_HANDLE, "the handle is not of the session")
	}
	return s.readings[h]
}

// change applies f to one reading or, for MPI_T_PVAR_ALL_HANDLES, to those that it suits.
func (s *meterSession) change(h handle, f func(*tool.Reading) error) {
	if h != MPI_T_PVAR_ALL_HANDLES {
		mustTool(f(s.reading(h)), MPI_T_ERR_PVAR_NO_WRITE)
		return
	}
	s.Lock()
	defer s.Unlock()
	for _, r := range s.readings {
		_ = f(r)
	}
}

func TPvarRun(started bool, session, h handle) {
	meterSessions.get(session).change(h, func(r *tool.Reading) error { return r.Run(started) })
}

func TPvarReset(session, h handle) {
	meterSessions.get(session).change(h, func(r *tool.Reading) error { return r.Write(0) })
}

func TPvarWrite(session, h handle, from uintptr) {
	mustTool(meterSessions.get(session).reading(h).Write(valueAt(from, long).get()), MPI_T_ERR_PVAR_NO_WRITE)
}

func TPvarRead(reset bool, session, h handle, to uintptr) {
	r, variable := meterSessions.get(session).reading(h), valueAt(to, long)
	value, err := r.Read(reset)
	mustTool(err, MPI_T_ERR_PVAR_NO_WRITE)
	variable.set(value)
}
