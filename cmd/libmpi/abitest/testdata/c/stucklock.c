/* Waits for a window's lock that never comes: "crossed" is a deadlock, and in "left" the holder leaves the job. */

#include "check.h"

int main(int argc, char **argv) {
	void *base;
	MPI_Win win;
	start();
	MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &base, &win);
	MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
	MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
	MPI_Barrier(WORLD);
	if (rank == 0 || strcmp(argv[1], "crossed") == 0) EACH(again, 2) RAISES(MPI_ERR_PROC_ABORTED, MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win));
	return finish();
}
