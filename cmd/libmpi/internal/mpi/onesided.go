package mpi

import (
	"cmp"
	"runtime"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/rma"
)

// A target is the arguments that say where a one-sided call goes.
type target struct {
	rank, displacement, count int
	datatype                  handle
}

func (t target) check() (rma.Location, *dataType) {
	r := data{anywhere, t.count, t.datatype}.check()
	return rma.Location{Rank: t.rank, Displacement: t.displacement, Layout: r.packer.Buffer(0, r.count)}, r.dataType
}

// anywhere stands for the address of a buffer that is not in this process.
const anywhere = 1 << 62

// own checks a buffer of the origin's. Programs pass any address for one that goes nowhere.
func (t target) own(d data) region {
	if t.rank == MPI_PROC_NULL {
		d.address = anywhere
	}
	return d.check()
}

func Put(origin data, to target, w *window) {
	at, _ := to.check()
	must(w.Put(at, to.own(origin).buffer()))
}

func Get(origin data, from target, w *window) {
	at, _ := from.check()
	must(w.Get(at, from.own(origin).buffer()))
}

func Accumulate(origin data, to target, op *operator, w *window) {
	if op.handle == MPI_NO_OP {
		raise(MPI_ERR_OP, "MPI_NO_OP is only for the calls that fetch")
	}
	at, t := to.check()
	operand := to.own(origin)
	must(w.Accumulate(at, op.accumulating(at, t, operand), operand.buffer(), datatype.Buffer{}))
}

func GetAccumulate(origin, result data, to target, op *operator, w *window) {
	if op.handle == MPI_NO_OP {
		origin = data{datatype: MPI_BYTE}
	}
	at, t := to.check()
	operand, old := to.own(origin), to.own(result)
	must(w.Accumulate(at, op.accumulating(at, t, operand, old), operand.buffer(), old.buffer()))
}

func FetchAndOp(origin, result uintptr, t *dataType, rank, displacement int, op *operator, w *window) {
	if !t.permanent() {
		raise(MPI_ERR_TYPE, "the datatype must be a predefined one")
	}
	GetAccumulate(data{origin, 1, t.handle}, data{result, 1, t.handle}, target{rank, displacement, 1, t.handle}, op, w)
}

func CompareAndSwap(origin, expected, result uintptr, t *dataType, rank, displacement int, w *window) {
	if !t.swappable() {
		raise(MPI_ERR_TYPE, "the datatype must be a predefined integer, logical or byte")
	}
	to := target{rank, displacement, 1, t.handle}
	one := func(address uintptr) region { return to.own(data{address, 1, t.handle}) }
	if at, _ := to.check(); rank != MPI_PROC_NULL {
		must(w.CompareAndSwap(at, one(origin).source(), one(expected).source(), one(result).buffer()))
	}
}

func (t *dataType) swappable() bool {
	return t.permanent() && t.arithmetic != nil && cmp.Or(t.arithmetic.of(MPI_BAND), t.arithmetic.of(MPI_LAND)) != nil
}

// The calls with a request need nothing of the target's program, so they wait, and return a request that is done.

func Rput(origin data, to target, w *window) handle {
	Put(origin, to, w)
	return w.settled(to)
}

func Rget(origin data, from target, w *window) handle {
	Get(origin, from, w)
	return w.settled(from)
}

func Raccumulate(origin data, to target, op *operator, w *window) handle {
	Accumulate(origin, to, op, w)
	return w.settled(to)
}

func RgetAccumulate(origin, result data, to target, op *operator, w *window) handle {
	GetAccumulate(origin, result, to, op, w)
	return w.settled(to)
}

func (w *window) settled(t target) handle {
	must(w.Settle(t.rank))
	return sent.handle
}

// accumulating returns the operator for a target of type t, and the origin's buffers.
func (op *operator) accumulating(at rma.Location, t *dataType, own ...region) rma.Op {
	switch {
	case op.function.address != 0:
		raise(MPI_ERR_OP, "an accumulate takes only the predefined operators")
	case at.Layout.Len() == 0:
		return rma.Op{Size: 1}
	case t.element == nil:
		raise(MPI_ERR_TYPE, "the target's datatype must consist of one predefined type")
	}
	for _, r := range own {
		if r.bytes() > 0 && r.element != t.element {
			raise(MPI_ERR_TYPE, "the target's datatype consists of %s, and one of the origin's does not", handleNames[t.element.handle])
		}
	}
	made, ok := operatorOfCode(uint32(op.handle)<<16 | uint32(t.element.handle))
	if !ok {
		raise(MPI_ERR_OP, "%s is not defined for %s", handleNames[op.handle], handleNames[t.element.handle])
	}
	return made
}

// operatorOfCode takes a predefined operator's handle in the high half, and a predefined datatype's in the low.
func operatorOfCode(code uint32) (op rma.Op, ok bool) {
	h, t := handle(code>>16), datatypes.find(handle(code%pageSize))
	if t == nil || t.Size() == 0 {
		return op, false
	}
	if op = (rma.Op{Combiner: t.arithmetic.of(h), Size: t.Size(), Code: code}); op.Combiner == nil {
		return op, h == MPI_REPLACE || h == MPI_NO_OP
	}
	if t.padded != nil && t.padded.Size() != t.Size() {
		op.Combiner = packedPairs{op.Combiner, t}
	}
	return op, true
}

// packedPairs gives the padding of a type such as MPI_DOUBLE_INT to an operator that expects it.
type packedPairs struct {
	padded coll.Combiner
	t      *dataType
}

func (p packedPairs) Combine(dst, lower, upper []byte) {
	count := len(dst) / p.t.Size()
	spread := func(packed []byte) ([]byte, datatype.Buffer) {
		room := make([]byte, count*p.t.extent())
		b := p.t.packer.Buffer(datatype.AddressOf(room), count)
		b.Unpack(packed, 0)
		return room, b
	}
	a, result := spread(lower)
	b, _ := spread(upper)
	p.padded.Combine(a, a, b)
	result.Pack(dst, 0)
	runtime.KeepAlive(a)
}
