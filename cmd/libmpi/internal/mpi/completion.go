package mpi

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/engine"
)

// A manner is what tells MPI_Waitsome, MPI_Testsome and MPI_Request_get_status_some apart, and likewise their kin.
type manner int

const (
	waiting manner = iota
	polling
	peeking // leaves the request as it is
)

// checkRequests returns n.
func checkRequests(n int, handles array) int {
	requireNotNegative(MPI_ERR_COUNT, "the count", n)
	handles.holding(n)
	for i := range n {
		requestOf(handle(handles.at(i)))
	}
	return n
}

func (m manner) take(handles array, i int, to statuses) *problem {
	if m == peeking {
		return requestOf(handle(handles.at(i))).report(to)
	}
	return complete(handles, i, to)
}

// survey returns the indices of up to limit active requests that are done, and what the others wait for.
func survey(n int, handles array, limit int) (done []int, awaited []engine.Request) {
	for i := 0; i < n && len(done) < limit; i++ {
		if r := requestOf(handle(handles.at(i))); !r.isActive() {
			continue
		} else if h, waits := r.awaited(); waits {
			awaited = append(awaited, h)
		} else {
			done = append(done, i)
		}
	}
	return done, awaited
}

// some returns the indices of up to limit requests that are done, and reports whether any request is active.
func (m manner) some(n int, handles array, limit int) (done []int, active bool) {
	done, awaited := survey(checkRequests(n, handles), handles, limit)
	// A peek leaves a finished request in place, so a loop of them must advance the others all the same.
	for again := m == peeking || len(done) == 0 && len(awaited) > 0; again; again = m == waiting && len(done) == 0 {
		engine.Advance(awaited, m == waiting)
		done, awaited = survey(n, handles, limit)
	}
	return done, len(done)+len(awaited) > 0
}

func Wait(variable array, to statuses) { complete(variable, 0, to).raise() }

// ready advances pending work once, if r needs it.
func (r *request) ready() bool {
	if !r.isActive() {
		return true
	}
	h, waits := r.awaited()
	if waits {
		engine.Advance([]engine.Request{h}, false)
	}
	return !waits || r.done()
}

func Test(variable array, to statuses) bool {
	ready := requestOf(variable.handle()).ready()
	if ready {
		Wait(variable, to)
	}
	return ready
}

func RequestGetStatus(r *request, to statuses) bool {
	ready := r.ready()
	if ready {
		r.report(to).raise()
	}
	return ready
}

func Waitany(n int, handles array, index array, to statuses) {
	CompleteAny(waiting, n, handles, index, array{}, to)
}

// CompleteAny stores its results itself, because the program needs them after an error too.
func CompleteAny(m manner, n int, handles, index, flag array, to statuses) {
	done, active := m.some(n, handles, 1)
	if index.set(MPI_UNDEFINED); m != waiting {
		flag.set(number(len(done) > 0 || !active))
	}
	if len(done) > 0 {
		index.set(done[0])
		m.take(handles, done[0], to).raise()
	} else if !active {
		(*request)(nil).report(to)
	}
}

func CompleteSome(m manner, n int, handles, count, indices array, to statuses) {
	done, active := m.some(n, handles, n)
	if !active {
		count.set(MPI_UNDEFINED)
		return
	}
	count.set(len(done))
	indices.write(done)
	m.takeEach(len(done), func(k int) int { return done[k] }, handles, to)
}

func Waitall(n int, handles array, to statuses) {
	waiting.takeEach(checkRequests(n, handles), identity, handles, to)
}

func CompleteAll(m manner, n int, handles, flag array, to statuses) {
	_, awaited := survey(checkRequests(n, handles), handles, n)
	if len(awaited) > 0 {
		engine.Advance(awaited, false)
		_, awaited = survey(n, handles, n)
	}
	if flag.set(number(len(awaited) == 0)); len(awaited) == 0 {
		m.takeEach(n, identity, handles, to)
	}
}

func identity(i int) int { return i }

// takeEach fills n statuses. Only if a request has failed do they get their error fields.
func (m manner) takeEach(n int, index func(int) int, handles array, to statuses) {
	var first *problem
	for k := range n {
		p := m.take(handles, index(k), to.index(k))
		if p != nil && first == nil {
			first = p
			for earlier := range k {
				to.index(earlier).setError(MPI_SUCCESS)
			}
		}
		if p != nil {
			errorCodes.note(p.code, p.describe(fmt.Sprint("request ", index(k))))
			to.index(k).setError(p.code)
		} else if first != nil {
			to.index(k).setError(MPI_SUCCESS)
		}
	}
	if first != nil {
		panic(&problem{code: MPI_ERR_IN_STATUS, text: first.text, failure: first.failure, on: first.on})
	}
}
