package rma

import (
	"errors"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A server does the work of the origins that cannot reach this rank's memory. It sleeps in a receive,
// and so also works while the program computes. Its calls have no name, which keeps them out of the stall report.
type server struct {
	*Window
	own      *target
	scratch  *scratch
	request  request
	refusals map[int]error // by origin: the first since its last flush
}

func (w *Window) startServer() {
	s := &server{Window: w, own: &w.targets[w.comm.Rank()], scratch: newScratch(), refusals: map[int]error{}}
	var ended func()
	w.server, ended = w.comm.Promise("")
	w.serving = true
	w.config.Go(func() {
		defer ended()
		s.run()
	})
}

func (w *Window) stopServer() {
	_ = w.send("Win_free", w.comm.Rank(), &request{kind: stop}) // if this fails, so does the server's receive
}

func (s *server) run() {
	in := message("", sentinel.AnySource, requestTag, nil)
	for in.Appends = true; ; {
		buf, status, failure := s.messages.Recv(in)
		if in.Buf = buf[:0]; failure != nil {
			if failure.Peer != sentinel.Undefined && errors.Is(failure.Err, fault.PeerGone) {
				continue // the others still need serving
			}
			return
		}
		length, err := s.request.decode(buf)
		if err == nil && s.request.kind == stop && status.Source == s.comm.Rank() {
			return
		}
		s.answer(status.Source, length, err)
	}
}

func (s *server) answer(origin, length int, err error) {
	r := &s.request
	var reply []byte
	switch {
	case err != nil:
	case r.kind <= compareAndSwap:
		if reply, err = s.access(length); err != nil {
			s.refuse(origin, r.tag, err)
			return
		}
	case r.kind == checkAttached:
		reply = textOf(s.check(r.runs))
	case r.kind == flush:
		reply = textOf(s.refusals[origin])
		delete(s.refusals, origin)
	default:
		reply = s.own.lock.step(r.kind, origin).encode()
	}
	if r.tag != 0 {
		_ = s.messages.Send(message("", origin, r.tag, fault.Pack(reply, err))) // an origin that has died needs no reply
	}
}

// refuse gives an access an empty reply, or else keeps the error for the origin's next flush.
func (s *server) refuse(origin, tag int, err error) {
	if tag != 0 {
		_ = s.messages.Send(message("", origin, tag, nil)) // as in answer
	} else if s.refusals[origin] == nil {
		s.refusals[origin] = err
	}
}

func textOf(err error) []byte {
	if err == nil {
		return nil
	}
	return []byte(err.Error())
}

func (s *server) access(length int) (result []byte, err error) {
	r := &s.request
	if err := s.check(r.runs); err != nil || length == 0 {
		return nil, err
	}
	x := piece{kind: r.kind, operand: r.operand}
	if r.tag != 0 && r.kind != put || r.kind == compareAndSwap {
		x.result = s.scratch.result[:length]
	}
	if r.kind == accumulate {
		var known bool
		if x.op, known = s.config.Operators(r.op); !known || len(x.operand)%x.op.Size != 0 {
			return nil, engine.ErrGarbled
		}
	}
	return x.result, s.apply(s.scratch, s.own.control, place{Buffer: datatype.Listed(r.runs)}, &x)
}

// check says why the runs are not all in the window, if so. The origin has checked too, but memory may have been detached since.
func (s *server) check(runs []datatype.Run) error {
	check := func(regions []region) error {
		if !cover(regions, runs) {
			return fault.New(ErrRange, "it is outside the window")
		}
		return nil
	}
	if s.config.Flavor == Dynamic {
		return s.withRegions(s.comm.Rank(), check)
	}
	return check([]region{{Run: datatype.Run{Start: int(s.own.base), Len: s.own.size}}})
}
