/* The C half of fortran/legacy.f90. */

#include <mpi.h>

int is_world_ignored_(MPI_Fint *comm, MPI_Fint *status, MPI_Fint *statuses) {
	return MPI_Comm_f2c(*comm) == MPI_COMM_WORLD && status == MPI_F_STATUS_IGNORE && statuses == MPI_F_STATUSES_IGNORE;
}
