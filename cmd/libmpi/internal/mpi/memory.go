package mpi

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/datatype"
)

func AllocMem(size int, _ *info.Info) int {
	requireNotNegative(MPI_ERR_ARG, "size", size)
	return int(startOf(got(comm.Alloc[byte](max(size, 1)))))
}

func FreeMem(base uintptr) {
	if base == 0 {
		return
	}
	if err := comm.Free(datatype.Memory(base, 1)); err != nil {
		raise(MPI_ERR_BASE, "the address is not one that MPI_Alloc_mem gave, or was freed already, or an open request uses it")
	}
}
