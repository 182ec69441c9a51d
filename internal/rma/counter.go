package rma

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A Counter is one number that every member of a communicator can add to, without the others' help. It lies at rank 0.
type Counter struct{ window *Window }

const counterSize = 8

func addition() Op {
	return Op{Size: counterSize, Combiner: coll.Op[int](func(dst, lower, upper []int) { dst[0] = lower[0] + upper[0] })}
}

// NewCounter is collective. The counter starts at 0.
func NewCounter(c *engine.Comm, op string) (*Counter, *fault.Failure) {
	config := Config{Flavor: Allocated, Unit: 1, Unused: c.Rank() > 0, Operators: func(uint32) (Op, bool) { return addition(), true }}
	if !config.Unused {
		config.Size = counterSize
	}
	w, failure := New(c, op, config)
	return &Counter{w}, failure
}

// Add returns the value from before.
func (c *Counter) Add(op string, delta int) (int, error) {
	w, t, old := c.window, &c.window.targets[0], []int{0}
	runs, operand := []datatype.Run{{Start: int(t.base), Len: counterSize}}, elem.Bytes([]int{delta})
	if t.reach != served {
		err := w.apply(nil, t.control, place{Buffer: datatype.Listed(runs)}, &piece{kind: accumulate, op: addition(), operand: operand, result: elem.Bytes(old)})
		return old[0], err
	}
	reply, err := w.call(op, 0, &request{kind: accumulate, runs: runs, operand: operand})
	copy(elem.Bytes(old), reply)
	return old[0], err
}

// Free is collective.
func (c *Counter) Free(op string) error { return c.window.free(op) }
