/* One-sided calls on each kind of memory. With the argument "refused" the kernel forbids cross-memory attach, and with "apart" the ranks are on several hosts. */

#include <math.h>
#include <sched.h>

#include "check.h"
#include "meters.h"
#include "refuse.h"

enum { INTS_EACH = 3 * LARGE, GUARD = -7 };
enum kind { MALLOCED, ON_STACK, FROM_ALLOC_MEM, ALLOCATED, SHARED, ATTACHED, ATTACHED_FROM_ALLOC_MEM, KINDS };

static int refused, apart;
static MPI_Win win;
static int *mine;
static MPI_Aint bases[MAX_RANKS];

#define AT(target, index) (bases[target] + (MPI_Aint)sizeof(int) * (index))

static void reset(void) {
	MPI_Win_fence(0, win);
	EACH(i, INTS_EACH) mine[i] = GUARD;
	MPI_Win_fence(0, win);
}

static void fences(void) {
	static int out[LARGE], in[LARGE];
	for (int n = 1; n <= LARGE; n *= 10) {
		reset();
		EACH(i, n) out[i] = rank + i;
		MPI_Put(out, n, MPI_INT, right, AT(right, 1), n, MPI_INT, win);
		MPI_Put(NULL, n, MPI_INT, MPI_PROC_NULL, 0, n, MPI_INT, win);
		MPI_Win_fence(0, win);
		EACH(i, n) EQUAL(mine[1 + i], left + i);
		CHECK(mine[0] == GUARD && mine[n + 1] == GUARD);
		MPI_Get(in, n, MPI_INT, right, AT(right, 1), n, MPI_INT, win);
		MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
		EACH(i, n) EQUAL(in[i], rank + i);
	}
}

/* Every second int of the origin goes to every third of the target, in several pieces. */
static void gaps(void) {
	enum { N = 20000 };
	static int out[2 * N], in[2 * N];
	MPI_Datatype seconds, thirds;
	MPI_Type_vector(N, 1, 2, MPI_INT, &seconds), MPI_Type_commit(&seconds);
	MPI_Type_create_resized(MPI_INT, 0, 3 * sizeof(int), &thirds), MPI_Type_commit(&thirds);
	EACH(i, 2 * N) out[i] = i, in[i] = -1;
	reset();
	MPI_Put(out, 1, seconds, right, AT(right, 0), N, thirds, win);
	MPI_Win_fence(0, win);
	MPI_Accumulate(out, 1, seconds, right, AT(right, 0), N, thirds, MPI_SUM, win);
	MPI_Get_accumulate(out, N, MPI_INT, in, 1, seconds, right, AT(right, 0), N, thirds, MPI_SUM, win);
	MPI_Win_fence(0, win);
	EACH(i, 2 * N) EQUAL(in[i], i % 2 ? -1 : 2 * i);
	EACH(i, 3 * N) EQUAL(mine[i], i % 3 ? GUARD : 5 * (i / 3));
	MPI_Get(in + 1, 1, seconds, right, AT(right, 0), N, thirds, win);
	MPI_Type_free(&seconds), MPI_Type_free(&thirds);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
	EACH(i, N) EQUAL(in[2 * i + 1], 5 * i);
}

static void post_start_complete_wait(void) {
	MPI_Group all, origin, target;
	MPI_Win_get_group(win, &all);
	MPI_Group_incl(all, 1, &left, &origin), MPI_Group_incl(all, 1, &right, &target);
	EACH(round, 4) {
		int assertion = round & 2 ? MPI_MODE_NOCHECK : 0, value = 10 * round + rank;
		MPI_Win_post(origin, assertion, win);
		if (assertion) MPI_Barrier(WORLD);
		MPI_Win_start(target, assertion, win);
		MPI_Put(&value, 1, MPI_INT, right, AT(right, 0), 1, MPI_INT, win);
		MPI_Win_complete(win);
		if (round & 1) MPI_Win_wait(win);
		while (!(round & 1) && !ASK(MPI_Win_test, win)) {}
		EQUAL(mine[0], 10 * round + left);
	}
}

/* Short and long accumulates, a swap and an exclusive lock all count on rank 0 at once. */
static void contention(void) {
	enum { ROUNDS = 40, SPAN = 64, SWAPPED = SPAN, LOCKED };
	int ones[SPAN], old, seen;
	MPI_Request request;
	EACH(i, SPAN) ones[i] = 1;
	reset();
	EACH(i, ROUNDS) {
		MPI_Win_lock_all(0, win);
		MPI_Fetch_and_op(ones, &old, MPI_INT, 0, AT(0, 0), MPI_SUM, win);
		MPI_Raccumulate(ones, SPAN, MPI_INT, 0, AT(0, 0), SPAN, MPI_INT, MPI_SUM, win, &request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
		MPI_Rget_accumulate(NULL, 0, MPI_DATATYPE_NULL, &seen, 1, MPI_INT, 0, AT(0, SWAPPED), 1, MPI_INT, MPI_NO_OP, win, &request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
		do {
			int next = (old = seen) + 1;
			MPI_Compare_and_swap(&next, &old, &seen, MPI_INT, 0, AT(0, SWAPPED), win);
			MPI_Win_flush_local(0, win);
		} while (seen != old);
		MPI_Win_unlock_all(win);

		MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
		MPI_Rget(&seen, 1, MPI_INT, 0, AT(0, LOCKED), 1, MPI_INT, win, &request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
		sched_yield(), seen++;
		MPI_Rput(&seen, 1, MPI_INT, 0, AT(0, LOCKED), 1, MPI_INT, win, &request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
		MPI_Win_unlock(0, win);
	}
	MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
	if (rank == 0) EACH(i, LOCKED + 1) EQUAL(mine[i], GUARD + size * ROUNDS * (i ? 1 : 2));
}

/* Rank 0 makes no call until every other rank's lock, put and unlock are over. */
static void target_computes(void) {
	reset();
	MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
	EACH(index, rank ? 2 : 0) {
		MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
		MPI_Put(&rank, 1, MPI_INT, 0, AT(0, 2 * rank + index), 1, MPI_INT, win);
		MPI_Win_unlock(0, win);
	}
	for (int r = 1; rank == 0 && r < size; r++) {
		while (((volatile int *)mine)[2 * r + 1] != r) sched_yield();
	}
	MPI_Barrier(WORLD);
}

static void mistakes(enum kind kind) {
	int two[] = {1, 2};
	MPI_Datatype backwards;
	MPI_Type_vector(2, 1, -1, MPI_INT, &backwards), MPI_Type_commit(&backwards);
	MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
	reset();
	RAISES(MPI_ERR_RMA_RANGE, MPI_Put(two, 2, MPI_INT, right, AT(right, INTS_EACH - 1), 2, MPI_INT, win));
	RAISES(MPI_ERR_RMA_RANGE, MPI_Put(two, 2, MPI_INT, right, AT(right, 0), 1, backwards, win));
	RAISES(MPI_ERR_RMA_RANGE, MPI_Accumulate(two, 1, MPI_INT, right, AT(right, -1), 1, MPI_INT, MPI_SUM, win));
	RAISES(MPI_ERR_RMA_RANGE, MPI_Get(two, 1, MPI_INT, right, INTPTR_MAX - 1, 1, MPI_INT, win));
	RAISES(MPI_ERR_TRUNCATE, MPI_Put(two, 2, MPI_INT, right, AT(right, 0), 1, MPI_INT, win));
	RAISES(MPI_ERR_RANK, MPI_Put(two, 1, MPI_INT, size, 0, 1, MPI_INT, win));
	RAISES(MPI_ERR_BUFFER, MPI_Put(NULL, 1, MPI_INT, right, AT(right, 0), 1, MPI_INT, win));
	RAISES(MPI_ERR_COUNT, MPI_Put(two, -1, MPI_INT, right, AT(right, 0), -1, MPI_INT, win));
	RAISES(MPI_ERR_TYPE, MPI_Accumulate(two, 1, MPI_FLOAT, right, AT(right, 0), 1, MPI_INT, MPI_SUM, win));
	RAISES(MPI_ERR_OP, MPI_Accumulate(two, 1, MPI_FLOAT, right, AT(right, 0), 1, MPI_FLOAT, MPI_BOR, win));
	RAISES(MPI_ERR_OP, MPI_Accumulate(two, 1, MPI_INT, right, AT(right, 0), 1, MPI_INT, MPI_NO_OP, win));
	RAISES(MPI_ERR_TYPE, MPI_Compare_and_swap(two, two, two + 1, MPI_FLOAT, right, AT(right, 0), win));
	MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
	RAISES(MPI_ERR_RMA_SYNC, MPI_Put(two, 1, MPI_INT, right, AT(right, 0), 1, MPI_INT, win));
	RAISES(MPI_ERR_RMA_SYNC, MPI_Win_complete(win));
	RAISES(MPI_ERR_RMA_SYNC, MPI_Win_wait(win));
	RAISES(MPI_ERR_RMA_SYNC, MPI_Win_unlock_all(win));
	RAISES(kind == SHARED ? MPI_SUCCESS : MPI_ERR_RMA_SYNC, MPI_Win_flush(right, win));
	MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
	RAISES(MPI_ERR_RMA_SYNC, MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win));
	if (size > 1) RAISES(MPI_ERR_RMA_SYNC, MPI_Fetch_and_op(two, two + 1, MPI_INT, right, AT(right, 0), MPI_SUM, win));
	if (kind != SHARED) RAISES(MPI_ERR_RMA_SYNC, MPI_Win_free(&win));
	MPI_Win_unlock(rank, win);
	RAISES(kind >= ATTACHED ? MPI_ERR_RMA_ATTACH : MPI_ERR_RMA_FLAVOR, MPI_Win_attach(win, mine + 1, 1));
	MPI_Barrier(WORLD);
	EACH(i, INTS_EACH) EQUAL(mine[i], GUARD);
	if (kind >= ATTACHED) {
		MPI_Win_detach(win, mine);
		MPI_Win_fence(0, win);
		RAISES(MPI_ERR_RMA_RANGE, MPI_Put(two, 1, MPI_INT, right, AT(right, 0), 1, MPI_INT, win));
	}
	MPI_Type_free(&backwards);
}

static void use(enum kind kind) {
	int on_stack[INTS_EACH], from_alloc_mem = kind == FROM_ALLOC_MEM || kind == ATTACHED_FROM_ALLOC_MEM;
	static char others[100];
	MPI_Aint base = 0;
	mine = on_stack;
	if (kind == MALLOCED) mine = malloc(sizeof on_stack);
	if (from_alloc_mem) MPI_Alloc_mem(sizeof on_stack, MPI_INFO_NULL, &mine);
	if (kind < ALLOCATED) MPI_Win_create(mine, sizeof on_stack, 1, MPI_INFO_NULL, WORLD, &win);
	if (kind == ALLOCATED) MPI_Win_allocate(sizeof on_stack, 1, MPI_INFO_NULL, WORLD, &mine, &win);
	if (kind == SHARED) MPI_Win_allocate_shared(sizeof on_stack, 1, MPI_INFO_NULL, WORLD, &mine, &win);
	if (kind >= ATTACHED) {
		MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
		MPI_Win_attach(win, mine, sizeof on_stack);
		EACH(i, LENGTH(others)) MPI_Win_attach(win, others + i * 37 % LENGTH(others), 1); /* so that the list grows */
		MPI_Get_address(mine, &base);
	}
	MPI_Allgather(&base, 1, MPI_AINT, bases, 1, MPI_AINT, WORLD);
	long long copies = meter("window_copies"), requests = meter("window_requests");
	fences();
	int is_private = size > 1 && !from_alloc_mem && kind != ALLOCATED && kind != SHARED;
	EQUAL(meter("window_copies") > copies, is_private && !refused && !apart);
	EQUAL(meter("window_requests") > requests, apart || (refused && size > 1 && (is_private || kind >= ATTACHED)));
	gaps();
	post_start_complete_wait();
	contention();
	target_computes();
	mistakes(kind);
	RAISES(MPI_SUCCESS, MPI_Win_free(&win));
	if (kind == MALLOCED) free(mine);
	if (from_alloc_mem) MPI_Free_mem(mine);
}

/* The front's arithmetic is Go's, and so is that of the types which only Go has, wherever the target's memory lies. */
static void operators(int allocated) {
	enum { N = 37, BYTES = 32 * N };
	static _Alignas(16) char exposed[BYTES], want[BYTES], operand[BYTES], old[BYTES];
	MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_MINLOC, MPI_MAXLOC};
	MPI_Datatype types[] = {MPI_INT8_T, MPI_UINT8_T, MPI_SHORT, MPI_UINT16_T, MPI_INT, MPI_UNSIGNED, MPI_LONG, MPI_UINT64_T, MPI_BYTE, MPI_C_BOOL,
		MPI_INTEGER16, MPI_2INT, MPI_SHORT_INT, MPI_LONG_INT, MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE};
	double specials[] = {0, -0.0, 1.5, -3, INFINITY, NAN};
	char *memory = exposed, packed[2][BYTES];
	allocated ? MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, WORLD, &memory, &win) : MPI_Win_create(memory, BYTES, 1, MPI_INFO_NULL, WORLD, &win);
	EACH(t, LENGTH(types)) EACH(o, LENGTH(ops)) {
		int n = (t + o) % 3 ? N : 1;
		srand(t * LENGTH(ops) + o);
		EACH(i, BYTES) memory[i] = rand() % 4 ? rand() : 0, operand[i] = rand() % 4 ? rand() : 0;
		EACH(i, N) {
			double a = specials[i % 6], b = specials[i / 6 % 6];
			if (types[t] == MPI_FLOAT) ((float *)memory)[i] = a, ((float *)operand)[i] = b;
			if (types[t] == MPI_DOUBLE) ((double *)memory)[i] = a, ((double *)operand)[i] = b;
			if (types[t] == MPI_LONG_DOUBLE) ((long double *)memory)[i] = i, ((long double *)operand)[i] = 9.5 - i;
		}
		memcpy(want, operand, BYTES);
		if (MPI_Reduce_local(memory, want, n, types[t], ops[o]) != MPI_SUCCESS) continue;
		MPI_Win_fence(0, win);
		MPI_Get_accumulate(operand, n, types[t], old, n, types[t], right, 0, n, types[t], ops[o], win);
		MPI_Win_fence(0, win);
		EACH(i, n) {
			if (types[t] == MPI_FLOAT && isnan(((float *)want)[i]) && isnan(((float *)memory)[i])) ((float *)want)[i] = ((float *)memory)[i] = 0;
			if (types[t] == MPI_DOUBLE && isnan(((double *)want)[i]) && isnan(((double *)memory)[i])) ((double *)want)[i] = ((double *)memory)[i] = 0;
		}
		EACH(i, 2) { /* to leave the padding out */
			if (types[t] == MPI_LONG_DOUBLE) MPI_Pack_external("external32", i ? want : memory, n, types[t], packed[i], BYTES, &(MPI_Aint){0});
			if (types[t] != MPI_LONG_DOUBLE) MPI_Pack(i ? want : memory, n, types[t], packed[i], BYTES, &(int){0}, WORLD);
		}
		if (memcmp(packed[0], packed[1], n * ASK(MPI_Type_size, types[t])) != 0) FAIL("operator %d on type %d differs from the reduction", o, t);
	}
	MPI_Win_free(&win);
}

/* Rank 0 keeps its shared lock until rank 2 has had one too, while rank 1 waits for the exclusive one. */
static void shared_lock_passes_a_waiter(void) {
	MPI_Win_allocate(1, 1, MPI_INFO_NULL, WORLD, &mine, &win);
	if (rank == 0) MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
	MPI_Barrier(WORLD);
	if (rank == 2) usleep(20000); /* the test passes in either order, but means something only in this one */
	if (rank == 1 || rank == 2) MPI_Win_lock(rank == 1 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, win);
	if (rank == 2) MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
	if (rank == 0 && size > 2) MPI_Recv(NULL, 0, MPI_INT, 2, 0, WORLD, MPI_STATUS_IGNORE);
	if (rank < 3) MPI_Win_unlock(0, win);
	MPI_Win_free(&win);
}

static void alignment(void) {
	MPI_Info info;
	MPI_Info_create(&info), MPI_Info_set(info, "mpi_minimum_memory_alignment", "1048576");
	MPI_Alloc_mem(1, info, &mine);
	EQUAL((uintptr_t)mine % (1 << 20), 0);
	RAISES(MPI_SUCCESS, MPI_Free_mem(mine));
	MPI_Win_allocate(1, 1, info, WORLD, &mine, &win);
	EQUAL((uintptr_t)mine % (1 << 20), 0);
	MPI_Win_free(&win), MPI_Info_free(&info);
}

/* Rank 0 goes straight to MPI_Finalize. */
static void window_is_never_freed(void) {
	static int exposed = 42;
	int got;
	MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, WORLD, &win);
	EACH(i, rank ? 200 : 0) {
		MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win), MPI_Get(&got, 1, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_Win_unlock(0, win);
		EQUAL(got, exposed);
	}
}

int main(int argc, char **argv) {
	refused = argc > 1 && strcmp(argv[1], "refused") == 0, apart = argc > 1 && strcmp(argv[1], "apart") == 0;
	if (refused) refuse_cross_memory_attach();
	start();
	refused = !may_attach_to(right);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
	EACH(kind, KINDS) if (kind != SHARED || !apart) use(kind);
	EACH(allocated, 2) operators(allocated);
	shared_lock_passes_a_waiter();
	alignment();

	/* One rank's bad argument fails them all. */
	errors_return();
	RAISES(rank ? MPI_ERR_ARG : MPI_ERR_SIZE, MPI_Win_allocate(rank ? 8 : -8, 1, MPI_INFO_NULL, WORLD, &mine, &win));
	window_is_never_freed();
	return finish();
}
