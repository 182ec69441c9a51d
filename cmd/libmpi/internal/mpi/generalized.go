package mpi

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/engine"
)

// A generalized request is one that the program itself completes.
type generalized struct {
	onQuery, onFree, onCancel callback
	state                     int
	keep                      func() // the engine's promise

	abandoned atomic.Uintptr // its handle, if the program has freed it before it was complete
}

func GrequestStart(onQuery, onFree, onCancel callback, state value) handle {
	r := &request{comm: self, general: &generalized{onQuery: onQuery, onFree: onFree, onCancel: onCancel, state: state.word}}
	r.main, r.general.keep = self.engine().Promise("Grequest")
	return r.issue()
}

func GrequestComplete(r *request) {
	if r == nil || r.general == nil {
		raise(MPI_ERR_REQUEST, "the request is not a generalized one")
	}
	r.general.keep()
	if h := r.general.abandoned.Load(); h != 0 {
		requests.remove(handle(h))
		r.settle()
		r.general.release().raise()
	}
}

func (g *generalized) abandon(h handle) { g.abandoned.Store(uintptr(h)) }

// query lets the program fill the status.
func (g *generalized) query(to statuses) *problem {
	f := newFrame(g.state)
	defer f.release()
	const ierror, first = 3, 4 // the status takes the last four slots
	own := statuses(f.ref(first))
	own.set(emptyOutcome)
	code := MPI_SUCCESS
	if g.onQuery.fortran {
		Host.Invoke(g.onQuery.address, [7]int{f.ref(0), int(own), f.ref(ierror)})
		code = f.int32(ierror)
	} else if g.onQuery.address != 0 {
		code = Host.Invoke(g.onQuery.address, [7]int{g.state, int(own)})
	}
	s := own.required()
	to.set(outcome{engine.Status{Source: int(s.source), Tag: int(s.tag), Count: s.bytes()}, TestCancelled(s)})
	return complaint(code, "the request's query function")
}

func (g *generalized) release() *problem {
	if g.onFree.address == 0 {
		return nil
	}
	return complaint(g.onFree.call(g.state), "the request's free function")
}

func (g *generalized) cancel(complete bool) {
	if g.onCancel.address != 0 {
		complaint(g.onCancel.call(g.state, number(complete)), "the request's cancel function").raise()
	}
}
