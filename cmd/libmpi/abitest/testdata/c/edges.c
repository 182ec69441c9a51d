/* Each argument names something that a job does at its edges. */

#include <unistd.h>

#include "check.h"

/* Rank 1 exits without MPI_Finalize. With "poll", the others ask until they are told. */
static void quit(int polls) {
	int flag, code = MPI_SUCCESS;
	if (rank == 1) exit(0);
	while (polls && code == MPI_SUCCESS) code = MPI_Iprobe(1, 0, WORLD, &flag, MPI_STATUS_IGNORE);
}

/* The daemon lives until its file is gone. */
static void fork_daemon(const char *file) {
	int detached[2];
	CHECK(pipe(detached) == 0);
	if (rank == 0 && fork() == 0) {
		setsid();
		close(0), close(1), close(2), close(detached[1]);
		while (access(file, F_OK) == 0) usleep(10000);
		_exit(0);
	}
	close(detached[1]);
	CHECK(read(detached[0], &(char){0}, 1) == 0); /* once it has left the process group */
}

/* The other rank is in Go, and revokes the world once it has this one's message. */
static void revoked(void) {
	MPI_Request requests[3];
	MPI_Status statuses[3];
	int sum;
	MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD, &requests[0]);
	MPI_Irecv(&size, 1, MPI_INT, 1, 0, WORLD, &requests[1]);
	MPI_Issend(&rank, 1, MPI_INT, 1, 1, WORLD, &requests[2]);
	MPI_Send(NULL, 0, MPI_BYTE, 1, 0, WORLD);
	RAISES(MPI_ERR_IN_STATUS, MPI_Waitall(3, requests, statuses));
	EACH(i, 3) CHECK(statuses[i].MPI_ERROR != MPI_SUCCESS);
}

/* A refused nonblocking collective waits for nobody, even behind another. */
static void refused(void) {
	MPI_Request barrier, bad;
	if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
	MPI_Ibarrier(WORLD, &barrier);
	RAISES(MPI_ERR_ROOT, MPI_Ibcast(&size, 1, MPI_INT, 99, WORLD, &bad));
	RAISES(MPI_ERR_COUNT, MPI_Iallreduce(&rank, &size, -1, MPI_INT, MPI_SUM, WORLD, &bad));
	if (rank == 0) MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
	EQUAL(MPI_Wait(&barrier, MPI_STATUS_IGNORE) + MPI_Barrier(WORLD), MPI_SUCCESS);
}

/* One call finds every receive whose send has returned. */
static void some(void) {
	enum { N = 300 };
	MPI_Request requests[N + 1];
	int in[N + 1], which[N + 1], n;
	EACH(waits, 2) {
		EACH(i, N + 1) MPI_Irecv(in + i, 1, MPI_INT, 0, i, MPI_COMM_SELF, requests + i);
		EACH(i, N) (i < 3 ? MPI_Ssend : MPI_Send)(&i, 1, MPI_INT, 0, N - i, MPI_COMM_SELF);
		(waits ? MPI_Waitsome : MPI_Testsome)(N + 1, requests, &n, which, MPI_STATUSES_IGNORE);
		EQUAL(n, N);
		MPI_Send(&n, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
		MPI_Wait(requests, MPI_STATUS_IGNORE);
	}
}

static void universe(int want) {
	int *got, set;
	MPI_Comm_get_attr(WORLD, MPI_UNIVERSE_SIZE, &got, &set);
	EQUAL(set ? *got : 0, want);
}

int main(int argc, char **argv) {
	start();
	errors_return();
	if (!strcmp(argv[1], "quit")) quit(argc > 2);
	if (!strcmp(argv[1], "daemon")) fork_daemon(argv[2]);
	if (!strcmp(argv[1], "revoked")) revoked();
	if (!strcmp(argv[1], "requests")) refused(), some();
	if (!strcmp(argv[1], "universe")) universe(atoi(argv[2]));
	return finish();
}
