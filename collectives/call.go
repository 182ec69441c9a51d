package collectives

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/process"
)

func inner(c *comm.Comm) *engine.Comm { return process.Engine.OrNull((*engine.Comm)(c)) }

// run makes a blocking call.
func run(c *comm.Comm, op string, call *coll.Call) error {
	if failure := inner(c).Collective(op, call); failure != nil {
		return (*comm.OpError)(failure)
	}
	return nil
}

// runPart makes one of several calls that observers hear of as one.
func runPart(c *comm.Comm, op string, call *coll.Call) error {
	call.Quiet = true
	return run(c, op, call)
}

// measure moves the lengths for a call that follows. It matches no call of the user's own, whose data would pass for lengths.
func measure(c *comm.Comm, op string, kind coll.Kind, dst, src []int, root int) error {
	return runPart(c, op, movement(&coll.Call{Mode: coll.Measuring}, kind, dst, src, root))
}

// start makes a nonblocking call.
func start(c *comm.Comm, op string, call *coll.Call) comm.Request {
	call.Mode = coll.Nonblocking
	return comm.Request(inner(c).Icollective(op, call))
}

// The functions that describe a call fill in one that stays on their caller's stack.

func movement[T any](call *coll.Call, kind coll.Kind, dst, src []T, root int) *coll.Call {
	call.Kind, call.Type, call.Dst, call.Src, call.Root = kind, elem.Of[T](), elem.Bytes(dst), elem.Bytes(src), root
	return call
}

func reduction[T any](call *coll.Call, kind coll.Kind, dst, src []T, op Op[T], root int) *coll.Call {
	call.Kind, call.Type, call.Dst, call.Src, call.Root = kind, elem.Of[T](), elem.Bytes(dst), elem.Bytes(src), root
	if op != nil {
		call.Op = coll.Op[T](op)
	}
	return call
}

func withParts[T any](call *coll.Call, dst, src [][]T) *coll.Call {
	parts := coll.NewParts()
	for _, part := range dst {
		parts.Dst = append(parts.Dst, elem.Bytes(part))
	}
	for _, part := range src {
		parts.Src = append(parts.Src, elem.Bytes(part))
	}
	call.Parts = parts
	return call
}

// one reduces a single value. It does so in the communicator's own memory, so that v need not move to the heap.
func one[T any](c *comm.Comm, name string, kind coll.Kind, v T, op Op[T]) (result T, err error) {
	t := elem.Of[T]()
	if t.Err != nil {
		return result, run(c, name, coll.Refusal(t.Err))
	}
	pair := elem.Slice[T](inner(c).Scratch(2 * t.Size))
	pair[0], pair[1] = result, v
	if err := run(c, name, reduction(new(coll.Call), kind, pair[:1], pair[1:], op, 0)); err != nil {
		return result, err
	}
	return pair[0], nil
}
