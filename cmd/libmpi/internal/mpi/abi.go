package mpi

import (
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/datatype"
)

func AbiGetVersion() (major, minor int) { return MPI_ABI_VERSION, MPI_ABI_SUBVERSION }

func AbiGetInfo() handle {
	return newInfo("mpi_aint_size", "8", "mpi_count_size", "8", "mpi_offset_size", "8")
}

// AbiGetFortranInfo describes gfortran with its default kinds, which the Fortran layer is written for.
func AbiGetFortranInfo() handle {
	pairs := []string{"mpi_logical_size", "4", "mpi_integer_size", "4", "mpi_real_size", "4", "mpi_double_precision_size", "8"}
	for _, h := range []handle{
		MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8, MPI_LOGICAL16, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16,
		MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16, MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32, MPI_DOUBLE_COMPLEX,
	} {
		pairs = append(pairs, strings.ToLower(handleNames[h])+"_supported", strconv.FormatBool(datatypes.get(h).arithmetic != nil))
	}
	return newInfo(pairs...)
}

func AbiGetFortranBooleans(size int, yes, no uintptr) (isSet bool) {
	if size < 1 || size > 16 || size&(size-1) != 0 {
		raise(MPI_ERR_ARG, "no LOGICAL has %d bytes", size)
	}
	if yes == 0 || no == 0 {
		raiseNull("logical_true or logical_false")
	}
	clear(datatype.Memory(yes, size))
	clear(datatype.Memory(no, size))
	*at[byte](yes) = 1
	return true
}

// The standard lets only the first who knows Fortran's properties set them, and that is this library.

func AbiSetFortranInfo(*info.Info) { raise(MPI_ERR_ABI, "Fortran's types are set already") }
func AbiSetFortranBooleans(int, uintptr, uintptr) {
	raise(MPI_ERR_ABI, "Fortran's booleans are set already")
}
