package mpi

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
)

type operator struct {
	handle   handle
	function callback // null in the predefined ones
	large    bool     // the function takes an MPI_Count
	commutes bool
}

func init() {
	for h := handle(MPI_SUM); h <= MPI_NO_OP; h++ {
		if handleNames[h] != "" {
			operators.define(h, &operator{handle: h, commutes: h < MPI_REPLACE})
		}
	}
}

func OpCreate(large bool, function callback, commutes bool) handle {
	return operators.add(&operator{function: function.required(), large: large, commutes: commutes})
}

func OpFree(variable array)           { operators.release(variable, MPI_OP_NULL) }
func OpCommutative(op *operator) bool { return op.commutes }

// on returns the operator for operands of a type, and the elements that it cannot split.
func (op *operator) on(t *dataType) (coll.Combiner, *elem.Type) {
	if op.function.address != 0 {
		return userCombiner{op, t}, &elem.Type{Code: elem.Byte.Code, Size: max(t.operand().Size(), 1)}
	}
	if combiner := t.arithmetic.of(op.handle); combiner != nil {
		return combiner, t.arithmetic.elem
	}
	raise(MPI_ERR_OP, "%s is not defined for %s", handleNames[op.handle], cmp.Or(handleNames[t.handle], "this datatype"))
	return nil, nil
}

// A userCombiner calls the program's function, which sets inout to in op inout, both laid out as their datatype says.
type userCombiner struct {
	*operator
	t *dataType
}

func (u userCombiner) Combine(dst, lower, upper []byte) {
	t, size := u.t.operand(), u.t.operand().Size()
	for len(dst) > 0 {
		n := len(dst)
		if !u.large {
			n = min(n/size, math.MaxInt32) * size
		}
		u.combine(t, dst[:n], lower[:n], upper[:n])
		dst, lower, upper = dst[n:], lower[n:], upper[n:]
	}
}

// operating counts the program's operators that are running, on any thread.
var operating atomic.Int32

// inOperator reports whether the calling thread is inside one.
func inOperator() bool { return operating.Load() > 0 && Native.InOperator() }

func (u userCombiner) combine(t *dataType, dst, lower, upper []byte) {
	h, giveBack := u.t.forCallback()
	defer giveBack()
	f := newFrame(len(dst)/t.Size(), int(h))
	defer f.release()
	operating.Add(1)
	defer operating.Add(-1)
	count := f.slots[0]
	call := func(in, inout uintptr) {
		Native.Operate(u.function.address, [4]int{int(in), int(inout), f.ref(0), f.ref(1)})
	}
	first, _ := t.TrueBounds()
	if _, dense := t.View(datatype.AddressOf(dst), count); dense && !elem.Same(dst, lower) {
		copy(dst, upper)
		call(datatype.AddressOf(lower)-uintptr(first), datatype.AddressOf(dst)-uintptr(first))
		return
	}
	spread := func(packed []byte) uintptr {
		room, base := t.room(count)
		f.pinner.Pin(&room[0])
		t.packer.Buffer(base, count).Unpack(packed, 0)
		return base
	}
	in, inout := spread(lower), spread(upper)
	call(in, inout)
	t.packer.Buffer(inout, count).Pack(dst, 0)
}

// room returns memory for count elements with their gaps, and the address that a buffer there would have.
func (t *dataType) room(count int) (memory []byte, base uintptr) {
	const alignment = 16
	first, span := t.TrueBounds()
	last := (count - 1) * t.extent()
	low, high := first+min(0, last), first+span+max(0, last)
	// A function may assign whole structs, with the padding at their ends.
	memory = make([]byte, high-low+3*alignment)
	return memory, (datatype.AddressOf(memory) - uintptr(low) + 2*alignment - 1) &^ (alignment - 1)
}
