/* Rank 0 reaches MPI_Finalize first. To a poll and to a short send it is still there; a wait for it fails. */

#include <unistd.h>

#include "check.h"

static int buffer[LARGE];

static void polls(MPI_Comm inter) {
	MPI_Request requests[2];
	MPI_Status status;
	int flag, n, which[2];
	MPI_Irecv(buffer, 1, MPI_INT, 0, 9, WORLD, &requests[0]);
	MPI_Issend(buffer + 1, 1, MPI_INT, 0, 9, WORLD, &requests[1]);
	EQUAL(MPI_Iprobe(0, 9, WORLD, &flag, &status) + flag, 0);
	EQUAL(MPI_Iprobe(MPI_ANY_SOURCE, 9, inter, &flag, &status) + flag, 0);
	EQUAL(MPI_Test(&requests[0], &flag, &status) + flag, 0);
	EQUAL(MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE) + flag, 0);
	EQUAL(MPI_Testany(2, requests, &n, &flag, &status) + flag, 0);
	EQUAL(MPI_Testsome(2, requests, &n, which, MPI_STATUSES_IGNORE) + n, 0);
	EACH(i, 2) {
		EQUAL(MPI_Cancel(&requests[i]) + MPI_Wait(&requests[i], &status), MPI_SUCCESS);
		CHECK(ASK(MPI_Test_cancelled, &status));
	}
}

static void waits(void) {
	MPI_Request requests[2];
	int index;
	MPI_Irecv(buffer, 1, MPI_INT, 0, 9, WORLD, &requests[0]);
	MPI_Irecv(buffer + 1, 1, MPI_INT, rank, 9, WORLD, &requests[1]);
	MPI_Send(&rank, 1, MPI_INT, rank, 9, WORLD);
	EQUAL(MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE), MPI_SUCCESS);
	EQUAL(index, 1);
	RAISES(MPI_ERR_PROC_ABORTED, MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE));
	RAISES(MPI_ERR_PROC_ABORTED, MPI_Send(buffer, LARGE, MPI_INT, 0, 0, WORLD));
	RAISES(MPI_ERR_PROC_ABORTED, MPI_Barrier(WORLD));
}

/* The file is made by the last rank before its MPI_Finalize or, with a second argument, by rank 0 after its own. */
int main(int argc, char **argv) {
	MPI_Comm side, inter;
	start();
	errors_return();
	MPI_Comm_split(WORLD, rank > 0, 0, &side);
	MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &inter);
	if (rank == 0) {
		MPI_Finalize();
		CHECK(argc > 2 ? fopen(argv[1], "w") != NULL : access(argv[1], F_OK) == 0);
		return puts("ok") < 0;
	}
	usleep(100000); /* so that most have had no link to it */
	RAISES(MPI_ERR_PROC_ABORTED, MPI_Recv(buffer, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE));
	polls(inter);
	EQUAL(MPI_Send(buffer, 100, MPI_INT, 0, 0, WORLD), MPI_SUCCESS);
	waits();
	usleep(100000);
	while (argc > 2 && access(argv[1], F_OK) != 0) usleep(10000);
	if (rank == size - 1) CHECK(fopen(argv[1], "w") != NULL);
	return finish();
}
