package mpi

import (
	"fmt"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/process"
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
		if h := handle(handles.at(i)); !isOver(h) {
			requests.get(h)
		}
	}
	return n
}

func (m manner) take(handles array, i int, to statuses) *problem {
	if m == peeking {
		return requestOf(handle(handles.at(i))).report(to)
	}
	return complete(handles, i, to)
}

// A survey sorts active requests by their state.
type survey struct {
	done, unanswered []int            // indices
	awaited          []engine.Request // what the others wait for
}

// surveyOf stops once limit requests are done.
func surveyOf(n int, handles array, limit int) (s survey) {
	for i := 0; i < n && len(s.done) < limit; i++ {
		r := requestOf(handle(handles.at(i)))
		if !r.isActive() {
			continue
		}
		switch h, state := r.state(); state {
		case engine.Pending:
			s.awaited = append(s.awaited, h)
		case engine.Unanswered:
			s.unanswered = append(s.unanswered, i)
		case engine.Done:
			s.done = append(s.done, i)
		}
	}
	return s
}

func (s *survey) unfinished() bool { return len(s.awaited)+len(s.unanswered) > 0 }

// some returns the indices of up to limit requests that are done, and reports whether any request is active.
func (m manner) some(n int, handles array, limit int) (done []int, active bool) {
	s := surveyOf(checkRequests(n, handles), handles, limit)
	// A peek leaves a finished request in place, so a loop of them must advance the others all the same.
	for again := m == peeking || len(s.done) == 0 && s.unfinished(); again; again = m == waiting && len(s.done) == 0 && len(s.awaited) > 0 {
		process.Engine.Advance(s.awaited, m == waiting)
		s = surveyOf(n, handles, limit)
	}
	if len(s.done) > 0 && len(s.done) < limit && len(s.awaited) > 0 { // the others' messages may have come too
		process.Engine.Drain()
		s = surveyOf(n, handles, limit)
	}
	if m == waiting && len(s.done) == 0 { // nothing else can end the wait
		s.done = s.unanswered[:min(len(s.unanswered), limit)]
	}
	return s.done, len(s.done) > 0 || s.unfinished()
}

func Wait(variable array, to statuses) { complete(variable, 0, to).raise() }

// ready advances pending work once, if r needs it.
func (r *request) ready() bool {
	if !r.isActive() {
		return true
	}
	h, state := r.state()
	if state != engine.Done {
		process.Engine.Advance([]engine.Request{h}, false)
		_, state = r.state()
	}
	return state == engine.Done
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
	m.takeEach(0, len(done), func(k int) int { return done[k] }, handles, to)
}

func Waitall(n int, handles array, to statuses) {
	checkRequests(n, handles)
	next := 0
	for more := !observe.On(); more && next < n; {
		next, more = completePlain(next, n, handles, to)
	}
	waiting.takeEach(next, n, identity, handles, to)
}

// completePlain completes a batch of plain requests from an index on, and takes each lock once for all of them.
// It returns the index where it stopped, and false if the request there has failed or needs more.
func completePlain(from, n int, handles array, to statuses) (next int, more bool) {
	const batch = 16
	var (
		plain    [batch]*request
		awaited  [batch]engine.Request
		received [batch]engine.Status
	)
	count, end := 0, from
	for ; end < n && count < batch; end++ {
		if h := handle(handles.at(end)); !isOver(h) {
			r := requests.find(h)
			if r == nil || !r.isPlain() {
				break
			}
			plain[count], awaited[count] = r, r.main
			count++
		}
	}
	taken := 0
	if count > 0 {
		taken = process.Engine.WaitEach(awaited[:count], received[:])
		retire(plain[:taken]...)
	}
	k := 0
	for next = from; next < end; next++ {
		status := emptyOutcome.Status
		if h := handle(handles.at(next)); h == MPI_REQUEST_NULL {
			to.index(next).setError(MPI_SUCCESS)
		} else if h != front.SentRequest {
			if k == taken {
				break
			}
			status, k = received[k], k+1
		}
		if to != MPI_STATUS_IGNORE {
			to.index(next).set(outcome{Status: status})
		}
		handles.put(next, MPI_REQUEST_NULL)
	}
	return next, taken == batch
}

func CompleteAll(m manner, n int, handles, flag array, to statuses) {
	s := surveyOf(checkRequests(n, handles), handles, n)
	if s.unfinished() {
		process.Engine.Drain()
		if s = surveyOf(n, handles, n); s.unfinished() {
			process.Engine.Advance(s.awaited, false)
		}
	}
	if flag.set(number(!s.unfinished())); !s.unfinished() {
		m.takeEach(0, n, identity, handles, to)
	}
}

func identity(i int) int { return i }

// takeEach fills n statuses, but for those before from, whose requests have succeeded. Only if a request has failed
// do they get their error fields.
func (m manner) takeEach(from, n int, index func(int) int, handles array, to statuses) {
	var first *problem
	for k := from; k < n; k++ {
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
