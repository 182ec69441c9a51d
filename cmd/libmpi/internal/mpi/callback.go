package mpi

import (
	"fmt"
	"runtime"
)

// A callback is one of the program's functions. No lock may be held while it runs.
type callback struct {
	address uintptr
	fortran bool
}

func (c callback) required() callback {
	if c.address == 0 {
		raiseNull("the function")
	}
	return c
}

// A frame holds what a callback takes by reference. The low half of a word is an int too, because
// both of our processors are little-endian.
type frame struct {
	slots  [8]int
	pinner runtime.Pinner
}

// newFrame returns a frame that stays where it is until it is released.
func newFrame(values ...int) *frame {
	f := new(frame)
	copy(f.slots[:], values)
	f.pinner.Pin(f)
	return f
}

func (f *frame) release()        { f.pinner.Unpin() }
func (f *frame) ref(i int) int   { return int(addressOf(&f.slots[i])) }
func (f *frame) int32(i int) int { return int(int32(f.slots[i])) }

// invoke calls a function whose result is an error code. The first inputs of the n slots go by value in C and by
// reference in Fortran, which takes one more argument for the code. The other slots always go by reference.
func (c callback) invoke(f *frame, inputs, n int) (code int) {
	var words [7]int
	for i := range words {
		if words[i] = f.ref(i); i < inputs && !c.fortran {
			words[i] = f.slots[i]
		}
	}
	if code = callProgram(c.address, words); c.fortran {
		return f.int32(n)
	}
	return code
}

// callProgram posts the receives that the function has had noted, since its caller may go on to wait, or to free their handles.
func callProgram(function uintptr, words [7]int) (code int) {
	if code = Native.Invoke(function, words); anyNoted() {
		postNoted()
	}
	return code
}

// call is invoke for a function that has only inputs.
func (c callback) call(inputs ...int) (code int) {
	f := newFrame(inputs...)
	defer f.release()
	return c.invoke(f, len(inputs), len(inputs))
}

// complaint is the problem, if any, in the code that a callback returned.
func complaint(code int, whose string) *problem {
	if code == MPI_SUCCESS {
		return nil
	}
	return &problem{code: code, text: fmt.Sprintf("%s returned the error code %d", whose, code)}
}
