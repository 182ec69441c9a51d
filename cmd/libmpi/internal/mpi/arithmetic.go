package mpi

import (
	"maps"
	"reflect"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
)

// An arithmetic is the predefined operators of one type.
type arithmetic struct {
	elem      *elem.Type
	kind      reflect.Kind
	combiners [MPI_NO_OP - MPI_SUM + 1]coll.Combiner
}

// of returns nil if the operator is not defined.
func (a *arithmetic) of(op handle) coll.Combiner {
	if a == nil || op < MPI_SUM || op > MPI_NO_OP {
		return nil
	}
	return a.combiners[op-MPI_SUM]
}

func newArithmetic[T any](ops map[handle]coll.Op[T]) *arithmetic {
	a := &arithmetic{elem: elem.Of[T](), kind: reflect.TypeFor[T]().Kind()}
	for h, op := range ops {
		a.combiners[h-MPI_SUM] = op
	}
	return a
}

func numberOps[T collectives.Number]() map[handle]coll.Op[T] {
	return map[handle]coll.Op[T]{MPI_SUM: collectives.Sum[T], MPI_PROD: collectives.Prod[T]}
}

func realOps[T collectives.Real]() map[handle]coll.Op[T] {
	ops := numberOps[T]()
	ops[MPI_MIN], ops[MPI_MAX] = collectives.Min[T], collectives.Max[T]
	return ops
}

func bitOps[T collectives.Integer]() map[handle]coll.Op[T] {
	return map[handle]coll.Op[T]{MPI_BAND: collectives.BitAnd[T], MPI_BOR: collectives.BitOr[T], MPI_BXOR: collectives.BitXor[T]}
}

func logicalOps[T collectives.Integer]() map[handle]coll.Op[T] {
	op := func(f func(a, b bool) bool) coll.Op[T] {
		return coll.Op[T](collectives.Func(func(a, b T) T { return T(number(f(a != 0, b != 0))) }))
	}
	return map[handle]coll.Op[T]{MPI_LAND: op(and), MPI_LOR: op(or), MPI_LXOR: op(xor)}
}

func and(a, b bool) bool { return a && b }
func or(a, b bool) bool  { return a || b }
func xor(a, b bool) bool { return a != b }

func integers[T collectives.Integer]() *arithmetic {
	ops := realOps[T]()
	maps.Copy(ops, bitOps[T]())
	maps.Copy(ops, logicalOps[T]())
	return newArithmetic(ops)
}

// located is laid out as C lays out the pair.
type located[V, I collectives.Real] struct {
	value V
	index I
}

func locations[V, I collectives.Real]() *arithmetic {
	op := func(greatest bool) coll.Op[located[V, I]] {
		return coll.Op[located[V, I]](collectives.Func(func(a, b located[V, I]) located[V, I] {
			if coll.Wins(greatest, b.value, b.index, a.value, a.index) {
				return b
			}
			return a
		}))
	}
	return newArithmetic(map[handle]coll.Op[located[V, I]]{
		MPI_MINLOC: op(false),
		MPI_MAXLOC: op(true),
	})
}

// A LongOp is an operator on long double or REAL(16), which Go does not have.
type LongOp int

// The values are the cases in native.c.
const (
	longSum LongOp = iota
	longProd
	longMin
	longMax
	longComplexProd
	longMinLoc
	longMaxLoc
	quadSum
	quadProd
	quadMin
	quadMax
	quadComplexProd
)

// Combine implements coll.Combiner.
func (op LongOp) Combine(dst, lower, upper []byte) { Native.Combine(op, dst, lower, upper) }

// longArithmetic takes a T of the elements' size.
func longArithmetic[T any](ops map[handle]LongOp) *arithmetic {
	a := &arithmetic{elem: elem.Of[T]()}
	for h, op := range ops {
		a.combiners[h-MPI_SUM] = op
	}
	return a
}
