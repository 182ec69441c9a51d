package mpi

import (
	"cmp"
	"fmt"
	"sync"
)

// The library's error codes are the classes themselves, so a program that compares them directly is right too.
// What went wrong is kept beside the class, for MPI_Error_string.
type errorRegistry struct {
	mu     sync.Mutex
	latest map[int]string    // by class
	added  map[int]addedCode // the program's classes and codes
	last   int               // of those
}

type addedCode struct {
	class int
	text  string
}

var errorCodes = errorRegistry{latest: map[int]string{}, added: map[int]addedCode{}, last: MPI_ERR_LASTCODE}

func (r *errorRegistry) note(code int, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if classNames[code] != "" {
		r.latest[code] = text
	}
}

func (r *errorRegistry) name(code int) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(classNames[code], r.added[code].text, fmt.Sprint("error code ", code))
}

// own returns a code that the program has added. The caller holds the lock.
func (r *errorRegistry) own(code int) addedCode {
	c, ok := r.added[code]
	if !ok {
		raise(MPI_ERR_ARG, "%d is no error code that this program has added", code)
	}
	return c
}

// add makes a code of a class, or a new class if that is MPI_UNDEFINED.
func (r *errorRegistry) add(class int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last++; class == MPI_UNDEFINED {
		class = r.last
	}
	r.added[r.last] = addedCode{class: class}
	*lastUsedCode.integer = r.last
	return r.last
}

func ErrorClass(code int) int {
	if classNames[code] != "" {
		return code
	}
	errorCodes.mu.Lock()
	defer errorCodes.mu.Unlock()
	return errorCodes.own(code).class
}

func ErrorString(code int, to text) int {
	errorCodes.mu.Lock()
	defer errorCodes.mu.Unlock()
	s := classNames[code]
	if s == "" {
		s = errorCodes.own(code).text
	} else if latest := errorCodes.latest[code]; latest != "" {
		s += ", last raised by " + latest
	}
	return to.set(cut(s, MPI_MAX_ERROR_STRING-1))
}

func AddErrorClass() int { return errorCodes.add(MPI_UNDEFINED) }

func AddErrorCode(class int) int {
	if ErrorClass(class) != class {
		raise(MPI_ERR_ARG, "%d is an error code, and not a class", class)
	}
	return errorCodes.add(class)
}

func AddErrorString(code int, s string) {
	if len(s) >= MPI_MAX_ERROR_STRING {
		raise(MPI_ERR_ARG, "the string has %d bytes, and the limit is %d", len(s), MPI_MAX_ERROR_STRING-1)
	}
	errorCodes.mu.Lock()
	defer errorCodes.mu.Unlock()
	errorCodes.added[code] = addedCode{errorCodes.own(code).class, s}
}

func RemoveErrorString(code int) {
	errorCodes.mu.Lock()
	defer errorCodes.mu.Unlock()
	c := errorCodes.own(code)
	if c.text == "" {
		raise(MPI_ERR_ARG, "the error code %d has no string", code)
	}
	errorCodes.added[code] = addedCode{class: c.class}
}

func RemoveErrorCode(code int)   { errorCodes.remove(code, false) }
func RemoveErrorClass(class int) { errorCodes.remove(class, true) }

func (r *errorRegistry) remove(code int, isClass bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch c := r.own(code); {
	case (c.class == code) != isClass:
		raise(MPI_ERR_ARG, "classes and codes are removed by different calls, and %d is of the other kind", code)
	case c.text != "":
		raise(MPI_ERR_ARG, "%d still has its string", code)
	}
	for other, c := range r.added {
		if c.class == code && other != code {
			raise(MPI_ERR_ARG, "the class %d still has the code %d", code, other)
		}
	}
	delete(r.added, code)
}
