package mpi

import (
	"iter"
	"sync"
	"sync/atomic"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/simd"
	"github.com/shmpi/shmpi/internal/tool"
)

// A handle names an object. Below 4096 it is a constant of the ABI. Others fit in an int, as Fortran needs:
//
//	| kind (4 bits) | generation (3 bits) | index (24 bits) |
//
// The generation tells a freed handle from the next seven that take its place.
type handle uintptr

const (
	pageSize       = 4096 // the first page holds the constants
	indexBits      = 24
	generationBits = 3
)

// A table holds the objects of one kind. Finding one takes no lock.
type table[T any] struct {
	kind  handle // differs from every other table's
	noun  string
	class int // of the error that a bad handle is

	mu    sync.Mutex
	free  []handle
	used  handle // indices past the first page
	pages [1 << indexBits / pageSize]atomic.Pointer[[pageSize]entry[T]]
}

type entry[T any] struct {
	handle atomic.Uint64 // stored after object, and 0 while the entry is free
	object atomic.Pointer[T]
}

var (
	communicators = table[communicator]{kind: 1, noun: "communicator", class: MPI_ERR_COMM}
	datatypes     = table[dataType]{kind: 2, noun: "datatype", class: MPI_ERR_TYPE}
	errhandlers   = table[errhandler]{kind: 3, noun: "error handler", class: MPI_ERR_ERRHANDLER}
	groups        = table[group]{kind: 4, noun: "group", class: MPI_ERR_GROUP}
	infos         = table[info.Info]{kind: 5, noun: "info object", class: MPI_ERR_INFO}
	keyvals       = table[keyval]{kind: 6, noun: "attribute key", class: MPI_ERR_KEYVAL}
	messages      = table[reserved]{kind: 7, noun: "message", class: MPI_ERR_REQUEST}
	operators     = table[operator]{kind: 8, noun: "operator", class: MPI_ERR_OP}
	requests      = table[request]{kind: 9, noun: "request", class: MPI_ERR_REQUEST}
	windows       = table[window]{kind: 10, noun: "window", class: MPI_ERR_WIN}
	files         = table[file]{kind: 11, noun: "file", class: MPI_ERR_FILE}
	sessions      = table[session]{kind: 12, noun: "session", class: MPI_ERR_SESSION}
	controls      = table[tool.Control]{kind: 13, noun: "control variable", class: MPI_T_ERR_INVALID_HANDLE}
	meterSessions = table[meterSession]{kind: 14, noun: "session", class: MPI_T_ERR_INVALID_SESSION}
	readings      = table[tool.Reading]{kind: 15, noun: "performance variable", class: MPI_T_ERR_INVALID_HANDLE}
)

func (t *table[T]) page(h handle) *atomic.Pointer[[pageSize]entry[T]] {
	return &t.pages[h%(1<<indexBits)/pageSize]
}

// find returns nil if h names nothing.
func (t *table[T]) find(h handle) *T {
	if page := t.page(h).Load(); page != nil {
		if e := &page[h%pageSize]; e.handle.Load() == uint64(h) {
			return e.object.Load()
		}
	}
	return nil
}

func (t *table[T]) get(h handle) *T {
	object := t.find(h)
	if object == nil {
		raiseUnknown(t.class, t.noun, h)
	}
	return object
}

// all yields the objects that are no constants. No other thread may add one meanwhile.
func (t *table[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for index := range t.used {
			if e := t.entry(pageSize + index); e.handle.Load() != 0 && !yield(e.object.Load()) {
				return
			}
		}
	}
}

func raiseUnknown(class int, noun string, h handle) {
	if class == MPI_ERR_COMM && (h == MPI_COMM_WORLD || h == MPI_COMM_SELF) {
		raise(class, "%s exists only between MPI_Init and MPI_Finalize", handleNames[h])
	}
	if name, ok := handleNames[h]; ok {
		raise(class, "the %s is %s", noun, name)
	}
	raise(class, "the %s %#x has been freed, or was never made", noun, h)
}

func (t *table[T]) entry(h handle) *entry[T] { return &t.page(h).Load()[h%pageSize] }

// define gives a constant its object.
func (t *table[T]) define(h handle, object *T) {
	t.place(h, object)
	t.publish(h)
}

func (t *table[T]) place(h handle, object *T) {
	if t.page(h).Load() == nil {
		t.page(h).CompareAndSwap(nil, new([pageSize]entry[T]))
	}
	t.entry(h).object.Store(object)
}

// publish makes a reserved handle valid, and withdraw undoes that. The object keeps its index for the next generation.
func (t *table[T]) publish(h handle)  { simd.StoreRelease(&t.entry(h).handle, uint64(h)) }
func (t *table[T]) withdraw(h handle) { simd.StoreRelease(&t.entry(h).handle, 0) }

func (h handle) nextGeneration() handle {
	const generation = 1<<(indexBits+generationBits) - 1<<indexBits
	return h&^generation | (h+1<<indexBits)&generation
}

func (t *table[T]) add(object *T) handle {
	h := t.reserve(object)
	t.publish(h)
	return h
}

// reserve returns a handle for an object, which is not valid yet.
func (t *table[T]) reserve(object *T) (h handle) {
	t.mu.Lock()
	if n := len(t.free); n > 0 {
		h, t.free = t.free[n-1], t.free[:n-1]
	} else if t.used < 1<<indexBits-pageSize {
		h, t.used = t.kind<<(indexBits+generationBits)|(pageSize+t.used), t.used+1
	}
	t.mu.Unlock()
	if h == 0 {
		raise(MPI_ERR_NO_MEM, "%d handles of this kind (%s) are in use, which is the limit", t.used, t.noun)
	}
	t.place(h, object)
	return h
}

// owned is get for an object that is about to be freed.
func (t *table[T]) owned(h handle) *T {
	object := t.get(h)
	if h < pageSize {
		raise(t.class, "%s cannot be freed", handleNames[h])
	}
	return object
}

func (t *table[T]) remove(h handle) {
	e := t.entry(h)
	if !e.handle.CompareAndSwap(uint64(h), 0) {
		return // another thread has freed it too
	}
	e.object.Store(nil)
	t.mu.Lock()
	t.free = append(t.free, h.nextGeneration())
	t.mu.Unlock()
}

// release frees the handle in one of the program's variables, and leaves null there.
func (t *table[T]) release(variable array, null int) *T {
	object := t.owned(variable.handle())
	t.remove(variable.handle())
	variable.set(null)
	return object
}
