/* Calls for profiler.c to count. */

#include "check.h"

int main(void) {
	start();
	MPI_Pcontrol(1);
	int n = -1;
	EACH(tag, 2) {
		MPI_Send(&rank, 1, MPI_INT, right, tag, WORLD);
		MPI_Recv(&n, 1, MPI_INT, left, tag, WORLD, MPI_STATUS_IGNORE);
		EQUAL(n, left);
	}
	PMPI_Barrier(WORLD);

	/* A library could build these from the calls that are counted. */
	MPI_Comm split;
	MPI_Comm_split(WORLD, 0, 0, &split);
	MPI_Sendrecv_replace(&n, 1, MPI_INT, left, 0, right, 0, split, MPI_STATUS_IGNORE);
	MPI_Allreduce(MPI_IN_PLACE, &n, 1, MPI_INT, MPI_MAX, split);
	EQUAL(n, size - 1);
	MPI_Comm_free(&split);
	return finish();
}
