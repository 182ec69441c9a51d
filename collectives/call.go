package collectives

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
)

// run makes a blocking call.
func run(c *comm.Comm, op string, call *coll.Call) error {
	if failure := (*engine.Comm)(c).Collective(op, call); failure != nil {
		return (*comm.OpError)(failure)
	}
	return nil
}

// start makes a nonblocking call.
func start(c *comm.Comm, op string, call *coll.Call) comm.Request {
	call.Mode = coll.Nonblocking
	return comm.Request((*engine.Comm)(c).Icollective(op, call))
}

// A combiner is an Op that works on bytes. As a function type it fits in an interface without an allocation.
type combiner[T any] Op[T]

func (op combiner[T]) Combine(dst, lower, upper []byte) {
	n := len(dst)
	op(elem.Slice[T](dst[:n:n]), elem.Slice[T](lower[:n:n]), elem.Slice[T](upper[:n:n]))
}

// reduction describes a call that has an operator.
func reduction[T any](kind coll.Kind, dst, src []T, op Op[T]) coll.Call {
	call := coll.Call{Kind: kind, Type: elem.Of[T](), Dst: elem.Bytes(dst), Src: elem.Bytes(src)}
	if op != nil {
		call.Op = combiner[T](op)
	}
	return call
}

// one reduces a single value. It does so in the communicator's own memory, so that v need not move to the heap.
func one[T any](c *comm.Comm, name string, kind coll.Kind, v T, op Op[T]) (result T, err error) {
	t := elem.Of[T]()
	if t.Err != nil {
		call := reduction(kind, nil, nil, op)
		return result, run(c, name, &call)
	}
	pair := elem.Slice[T]((*engine.Comm)(c).Scratch(2 * t.Size))
	pair[0], pair[1] = result, v
	call := reduction(kind, pair[:1], pair[1:], op)
	if err := run(c, name, &call); err != nil {
		return result, err
	}
	return pair[0], nil
}
