/* MPI_Alloc_mem, and windows of shared memory. */

#include <sched.h>

#include "check.h"

static void allocated_memory(void) {
	int *out, *in;
	MPI_Alloc_mem(0, MPI_INFO_NULL, &out);
	MPI_Free_mem(out);
	MPI_Alloc_mem(LARGE * sizeof *out, MPI_INFO_NULL, &out);
	MPI_Alloc_mem(LARGE * sizeof *in, MPI_INFO_NULL, &in);
	EQUAL((uintptr_t)in % _Alignof(long double), 0);
	EACH(i, LARGE) out[i] = rank + i;
	MPI_Sendrecv(out, LARGE, MPI_INT, right, 0, in, LARGE, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
	EACH(i, LARGE) EQUAL(in[i], left + i);
	MPI_Free_mem(out);
	MPI_Free_mem(in);
}

/* Rank r has r ints, so the first part is empty. */
static void parts(void) {
	int *mine, *part, *next = NULL, unit;
	MPI_Aint bytes;
	MPI_Win win;
	MPI_Win_allocate_shared(rank * sizeof(int), rank + 1, MPI_INFO_NULL, WORLD, &mine, &win);
	EACH(i, rank) mine[i] = 10 * rank + i;
	MPI_Win_fence(0, win);
	for (int r = 1; r < size; r++) {
		MPI_Win_shared_query(win, r, &bytes, &unit, &part);
		CHECK(bytes == r * (int)sizeof(int) && unit == r + 1 && (r == 1 || part == next));
		EACH(i, r) EQUAL(part[i], 10 * r + i);
		next = part + r;
	}
	MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &part);
	size > 1 ? CHECK(bytes == sizeof(int) && *part == 10) : CHECK(bytes == 0);

	int *value;
	MPI_Aint *length;
	CHECK(ASK(MPI_Win_get_attr, win, MPI_WIN_BASE, &value) && value == mine);
	CHECK(ASK(MPI_Win_get_attr, win, MPI_WIN_SIZE, &length) && *length == rank * (int)sizeof(int));
	CHECK(ASK(MPI_Win_get_attr, win, MPI_WIN_DISP_UNIT, &value) && *value == rank + 1);
	CHECK(ASK(MPI_Win_get_attr, win, MPI_WIN_CREATE_FLAVOR, &value) && *value == MPI_WIN_FLAVOR_SHARED);
	MPI_Group group;
	MPI_Win_get_group(win, &group);
	EQUAL(ASK(MPI_Group_rank, group), rank);
	MPI_Win_free(&win);
	CHECK(win == MPI_WIN_NULL);
}

static void locks(void) {
	enum { ROUNDS = 20 };
	int *counter;
	MPI_Aint bytes, unit;
	MPI_Win win;
	MPI_Win_allocate_shared_c(sizeof(int), 1, MPI_INFO_NULL, WORLD, &counter, &win);
	*counter = 0;
	MPI_Win_shared_query_c(win, 0, &bytes, &unit, &counter);
	MPI_Win_fence(0, win);
	EACH(i, ROUNDS) {
		MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
		int seen = *counter;
		sched_yield(); /* invites another rank to lose an update */
		*counter = seen + 1;
		MPI_Win_unlock(0, win);
	}
	MPI_Barrier(WORLD);

	/* All can hold a shared lock at once. */
	MPI_Win_lock_all(0, win);
	MPI_Barrier(WORLD);
	MPI_Win_sync(win);
	EQUAL(*counter, size * ROUNDS);
	MPI_Win_unlock_all(win);
	MPI_Win_free(&win);
}

int main(void) {
	start();
	allocated_memory();
	parts();
	locks();
	return finish();
}
