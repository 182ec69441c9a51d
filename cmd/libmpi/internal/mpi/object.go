package mpi

import (
	"strings"
	"sync"

	"github.com/shmpi/shmpi/info"
)

// A family is the communicators, the datatypes or the windows. Keys and error handlers are made for one of them.
type family string

const (
	commFamily family = "communicators"
	typeFamily family = "datatypes"
	winFamily  family = "windows"
)

// An object is what the three families have in common.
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

func GetName(of owner, name text) int {
	o := of.common()
	o.mu.Lock()
	defer o.mu.Unlock()
	return name.set(o.name)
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

func GetInfo(of owner) handle { return infos.add(of.common().hints.Dup()) }
