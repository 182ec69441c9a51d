package mpi

import "github.com/shmpi/shmpi/internal/datatype"

// Old programs use these names, which the standard ABI lacks. The others of their kind do just what a later call does.

func init() {
	definePredefined(MPI_LB, datatype.Marker(false), nil)
	definePredefined(MPI_UB, datatype.Marker(true), nil)
}

// Address keeps the low half for Fortran's INTEGER, so that the difference of two addresses is still right.
func Address(location uintptr, to array) {
	if to.is(inFortran) {
		to.set(int(int32(location)))
	} else {
		to.set(int(location))
	}
}

func TypeExtent(t *dataType) int { return t.extent() }

func TypeLb(t *dataType) int {
	lower, _ := t.Bounds()
	return lower
}

func TypeUb(t *dataType) int { return TypeLb(t) + t.extent() }

// The two languages lay a status out alike.

func StatusC2f(from *status, to array) { *at[status](to.required().address) = *from }
func StatusF2c(from array, to *status) { *to = *at[status](from.required().address) }
