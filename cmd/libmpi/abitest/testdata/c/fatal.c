/* Rank 1 of 2 makes the mistake that the argument names, which must end the job. */

#include "check.h"

#define ON(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv) {
	int n;
	puts("last words"); /* they stay in stdio's buffer unless the library flushes it */
	ON("early") MPI_Barrier(WORLD);
	start();
	if (rank == 0) {
		ON("truncate") MPI_Send(INTS(1, 2), 2, MPI_INT, 1, 0, WORLD);
		ON("late") return MPI_Finalize();
		MPI_Recv(&n, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
	}
	ON("rank") MPI_Send(&rank, 1, MPI_INT, 99, 0, WORLD);
	ON("truncate") MPI_Recv(&n, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
	ON("window") MPI_Win_create(&rank, -1, 1, MPI_INFO_NULL, MPI_COMM_SELF, &(MPI_Win){0});
	ON("abort") MPI_Abort(WORLD, 42);
	ON("self") { /* the world's handler does not apply */
		MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
		MPI_Info_get_nkeys(MPI_INFO_NULL, &n);
	}
	ON("errors-abort") {
		MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ABORT);
		MPI_Bcast(&n, 1, MPI_INT, 99, WORLD);
	}
	ON("late") { /* no handler outlasts MPI_Finalize */
		errors_return();
		MPI_Finalize();
		MPI_Barrier(WORLD);
	}
	puts("survived");
}
