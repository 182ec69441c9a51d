package mpi

import (
	"cmp"
	"strconv"
	"sync"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/rma"
)

// alignmentOf returns 0 unless the hint asks for an alignment that there can be.
func alignmentOf(hints *info.Info) int {
	value, _ := hints.Get("mpi_minimum_memory_alignment")
	if n, err := strconv.ParseInt(value, 10, 32); err == nil && n > 0 && n&(n-1) == 0 {
		return int(n)
	}
	return 0
}

// realigned has the start of each allocation that the program knows by a later address.
var realigned = struct {
	sync.Mutex
	starts map[uintptr]uintptr
}{starts: map[uintptr]uintptr{}}

func AllocMem(size int, hints *info.Info) int {
	requireNotNegative(MPI_ERR_ARG, "size", size)
	alignment := alignmentOf(hints)
	room := got(comm.Alloc[byte](rma.WithRoomToAlign(max(size, 1), alignment)))
	base := datatype.AddressOf(rma.Align(room, alignment))
	if base != datatype.AddressOf(room) {
		realigned.Lock()
		defer realigned.Unlock()
		realigned.starts[base] = datatype.AddressOf(room)
	}
	return int(base)
}

func FreeMem(base uintptr) {
	if base == 0 {
		return
	}
	realigned.Lock()
	defer realigned.Unlock()
	if err := comm.Free(datatype.Memory(cmp.Or(realigned.starts[base], base), 1)); err != nil {
		raise(MPI_ERR_BASE, "the address is not one that MPI_Alloc_mem gave, or was freed already, or an open request uses it")
	}
	delete(realigned.starts, base)
}
