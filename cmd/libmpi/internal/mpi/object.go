package mpi

import (
	"strings"
	"sync"

	"github.com/shmpi/shmpi/info"
)

// A family is the objects of one kind, such as the communicators. Keys and error handlers are made for one of them.
type family string

const (
	commFamily    family = "communicators"
	typeFamily    family = "datatypes"
	winFamily     family = "windows"
	fileFamily    family = "files"
	sessionFamily family = "sessions"
)

// An object is what the families have in common.
type object struct {
	handle handle
	family family

	mu         sync.Mutex
	name       string
	attributes []attribute // oldest first
	handler    *errhandler
	hints      *info.Info
}

type owner interface{ common() *object }

func (o *object) common() *object { return o }

func CommGetName(h handle, to text) int { return getName(&communicators, h, MPI_COMM_NULL, to) }
func TypeGetName(h handle, to text) int { return getName(&datatypes, h, MPI_DATATYPE_NULL, to) }
func WinGetName(h handle, to text) int  { return getName(&windows, h, MPI_WIN_NULL, to) }

// getName is the one query that a null handle answers.
func getName[T any, P interface {
	*T
	owner
}](t *table[T], h, null handle, to text) int {
	if h == null {
		return to.set(handleNames[h])
	}
	o := P(t.get(h)).common()
	o.mu.Lock()
	defer o.mu.Unlock()
	return to.set(o.name)
}

func SetName(of owner, name string) {
	o := of.common()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.name = strings.TrimRight(cut(name, MPI_MAX_OBJECT_NAME-1), " ")
}

// SetInfo keeps the standard's assertions, which a program may read back. No hint changes what the library does.
func SetInfo(of owner, hints *info.Info) {
	for key, value := range hints.All() {
		if strings.HasPrefix(key, "mpi_assert_") {
			must(of.common().hints.Set(key, value))
		}
	}
}

func GetInfo(of owner) handle {
	used := of.common().hints.Dup()
	must(used.Set("mpi_memory_alloc_kinds", "mpi,system"))
	return infos.add(used)
}
