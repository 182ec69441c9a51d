package mpi

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/engine"
)

// A generalized request is one that the program itself completes.
type generalized struct {
	onQuery, onFree, onCancel callback
	state                     int    // in Fortran, the address of the program's variable
	keep                      func() // the engine's promise

	holders atomic.Int32 // of MPI_Request_free and MPI_Grequest_complete, those still to come
}

func GrequestStart(onQuery, onFree, onCancel callback, state uintptr) handle {
	r := &request{comm: self, general: &generalized{onQuery: onQuery, onFree: onFree, onCancel: onCancel, state: int(state)}}
	r.main, r.general.keep = self.engine().Promise("Grequest")
	r.general.holders.Store(2)
	return r.issue()
}

func GrequestComplete(r *request) {
	if r == nil || r.general == nil {
		raise(MPI_ERR_REQUEST, "the request is not a generalized one")
	}
	g := r.general // r may be waited for by another thread once the promise is kept
	g.keep()
	g.letGo(r)
}

// letGo ends a request that has been both freed and completed, in either order and on any threads.
func (g *generalized) letGo(r *request) {
	if g.holders.Add(-1) == 0 {
		requests.remove(r.handle)
		r.settle()
		g.release().raise()
	}
}

// invoke passes the state as it came, in both languages. Fortran takes the code back in a last argument.
func (g *generalized) invoke(function callback, whose string, arguments ...int) *problem {
	if function.address == 0 {
		return nil
	}
	f := newFrame()
	defer f.release()
	words := [7]int{g.state}
	copy(words[1:], append(arguments, f.ref(0)))
	code := callProgram(function.address, words)
	if function.fortran {
		code = f.int32(0)
	}
	return complaint(code, "the request's "+whose+" function")
}

// query lets the program fill the status.
func (g *generalized) query(to statuses) *problem {
	f := newFrame()
	defer f.release()
	own := statuses(f.ref(0))
	own.set(emptyOutcome)
	p, s := g.invoke(g.onQuery, "query", int(own)), own.required()
	to.set(outcome{engine.Status{Source: int(s.Source), Tag: int(s.Tag), Count: s.bytes()}, TestCancelled(s)})
	return p
}

func (g *generalized) release() *problem { return g.invoke(g.onFree, "free") }

func (g *generalized) cancel(complete bool) {
	f := newFrame(number(complete))
	defer f.release()
	flag := f.slots[0]
	if g.onCancel.fortran {
		flag = f.ref(0)
	}
	g.invoke(g.onCancel, "cancel", flag).raise()
}
