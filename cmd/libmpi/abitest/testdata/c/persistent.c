/* Partitioned messages, and what persistent collectives have that nonblocking ones lack. */

#include <pthread.h>

#include "check.h"

/* Each start reads the buffers anew, and ranks may start in different orders. */
static void collectives(void) {
	int spread[4], sums[2], in[MAX_RANKS], out;
	MPI_Datatype seconds;
	MPI_Request requests[3];
	MPI_Type_vector(2, 1, 2, MPI_INT, &seconds), MPI_Type_commit(&seconds);
	MPI_Bcast_init(spread, 1, seconds, 0, WORLD, MPI_INFO_NULL, &requests[0]);
	MPI_Allreduce_init(MPI_IN_PLACE, sums, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[1]);
	MPI_Allgatherv_init(&out, 1, MPI_INT, in, INTS(1, 1, 1, 1, 1), INTS(4, 3, 2, 1, 0), MPI_INT, WORLD, MPI_INFO_NULL, &requests[2]);
	MPI_Type_free(&seconds);
	EACH(round, 5) {
		EACH(i, 4) spread[i] = rank ? -1 : round + i;
		sums[0] = sums[1] = round, out = 10 * round + rank;
		EACH(i, 3) MPI_Start(&requests[(i + rank) % 3]);
		MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
		HOLDS(spread, round, rank ? -1 : round + 1, round + 2);
		HOLDS(sums, round * size, round * size);
		EACH(r, size) EQUAL(in[4 - r], 10 * round + r);
	}
	EACH(i, 3) MPI_Request_free(&requests[i]);
}

enum { PARTS = 12, EACH_PART = 10000, ALL = PARTS * EACH_PART, THREADS = 3 };
static int out[2 * ALL], in[2 * ALL];
static MPI_Request send, receive;

static void *mark(void *first) {
	for (int p = (intptr_t)first; p < PARTS; p += THREADS) MPI_Pready(p, send);
	return NULL;
}

/* The two ends differ in their partitions, and in whether they have gaps. */
static void partitions(int out_step, int in_step) {
	MPI_Datatype types[3] = {MPI_DATATYPE_NULL, MPI_INT};
	MPI_Status status;
	MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &types[2]), MPI_Type_commit(&types[2]);
	MPI_Precv_init(in, 5, ALL / 5, types[in_step], left, 7, WORLD, MPI_INFO_NULL, &receive);
	EACH(round, 3) {
		EACH(i, 2 * ALL) in[i] = -1;
		MPI_Start(&receive);
		MPI_Barrier(WORLD); /* the first receive starts before its send exists */
		if (round == 0) MPI_Psend_init(out, PARTS, EACH_PART, types[out_step], right, 7, WORLD, MPI_INFO_NULL, &send);
		MPI_Start(&send);
		EACH(i, ALL) out[out_step * i] = rank + round + i;
		if (round < 2) {
			MPI_Pready_range(9, 11, send);
			while (!ASK(MPI_Parrived, receive, 4)) {}
			EQUAL(in[in_step * (ALL - 1)], left + round + ALL - 1);
			CHECK(!ASK(MPI_Parrived, receive, 0));
			int done;
			MPI_Test(&send, &done, MPI_STATUS_IGNORE);
			CHECK(!done);
			MPI_Barrier(WORLD);
			MPI_Pready_list(9, INTS(8, 0, 7, 1, 6, 2, 5, 3, 4), send);
		}
		pthread_t threads[THREADS];
		EACH(t, round == 2 ? THREADS : 0) pthread_create(&threads[t], NULL, mark, (void *)(intptr_t)t);
		MPI_Wait(&send, MPI_STATUS_IGNORE), MPI_Wait(&receive, &status);
		EACH(t, round == 2 ? THREADS : 0) pthread_join(threads[t], NULL);
		CHECK(status.MPI_SOURCE == left && status.MPI_TAG == 7 && ASK(MPI_Get_count, &status, MPI_INT) == ALL);
		EACH(i, in_step * ALL) EQUAL(in[i], i % in_step ? -1 : left + round + i / in_step);
	}
	MPI_Request_free(&send), MPI_Request_free(&receive), MPI_Type_free(&types[2]);
}

/* Ends pair up in the order in which they are made, and never with a plain message. */
static void matching(void) {
	MPI_Request requests[6];
	MPI_Status statuses[6];
	int values[] = {1, 2, 3, 4}, got[] = {0, 0, 0, 0}, plain;
	errors_return();
	EACH(i, 3) MPI_Psend_init(values + i, i / 2 + 1, 1, MPI_INT, right, 0, WORLD, MPI_INFO_NULL, &requests[i]);
	EACH(i, 3) MPI_Precv_init(got + (i ? i + 1 : 0), 1, i ? 1 : 2, MPI_INT, left, 0, WORLD, MPI_INFO_NULL, &requests[3 + i]);
	RAISES(MPI_ERR_REQUEST, MPI_Pready(0, requests[0]));
	CHECK(ASK(MPI_Parrived, requests[3], 0));
	EACH(i, 6) MPI_Start(&requests[5 - i]);
	MPI_Pready_range(0, 1, requests[2]), MPI_Pready(0, requests[1]), MPI_Pready(0, requests[0]);
	RAISES(MPI_ERR_ARG, MPI_Pready(0, requests[0]));
	RAISES(MPI_ERR_ARG, MPI_Pready(1, requests[0]));
	RAISES(MPI_ERR_REQUEST, MPI_Pready(0, requests[3]));
	RAISES(MPI_ERR_REQUEST, MPI_Request_free(&requests[0]));
	MPI_Sendrecv(&size, 1, MPI_INT, right, 0, &plain, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
	EQUAL(plain, size);
	/* The first receive is longer than its send, and the last is shorter. */
	RAISES(MPI_ERR_IN_STATUS, MPI_Waitall(6, requests, statuses));
	HOLDS(got, 1, 0, 2, 0);
	CHECK(ASK(MPI_Get_count, &statuses[3], MPI_INT) == 1 && statuses[5].MPI_ERROR == MPI_ERR_TRUNCATE);
	EACH(i, 6) RAISES(MPI_SUCCESS, MPI_Request_free(&requests[i]));
	RAISES(MPI_ERR_RANK, MPI_Precv_init(got, 1, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_INFO_NULL, requests));
	RAISES(MPI_ERR_ARG, MPI_Psend_init(got, 0, 1, MPI_INT, right, 0, WORLD, MPI_INFO_NULL, requests));
}

static void add_pairs(void *in, void *inout, int *n, MPI_Datatype *type) {
	EACH(i, *n * ASK(MPI_Type_size, *type) / (int)sizeof(int)) ((int *)inout)[i] += ((int *)in)[i];
}

/* Requests outlive the communicator, the datatype and the operator that they were made with. */
static void freed_handles(void) {
	int got[2] = {-1, -1}, sums[] = {1, 2};
	MPI_Request requests[5];
	MPI_Comm dup;
	MPI_Datatype pair;
	MPI_Op op;
	MPI_Comm_dup(WORLD, &dup), MPI_Op_create(add_pairs, 1, &op);
	MPI_Type_contiguous(2, MPI_INT, &pair), MPI_Type_commit(&pair);
	MPI_Psend_init(&rank, 1, 1, MPI_INT, right, 0, dup, MPI_INFO_NULL, &requests[0]);
	MPI_Precv_init(&got[0], 1, 1, MPI_INT, left, 0, dup, MPI_INFO_NULL, &requests[1]);
	MPI_Send_init(&rank, 1, MPI_INT, right, 0, dup, &requests[2]);
	MPI_Recv_init(&got[1], 1, MPI_INT, left, 0, dup, &requests[3]);
	MPI_Allreduce_init(MPI_IN_PLACE, sums, 1, pair, op, dup, MPI_INFO_NULL, &requests[4]);
	MPI_Comm_free(&dup), MPI_Type_free(&pair), MPI_Op_free(&op);
	MPI_Startall(5, requests), MPI_Pready(0, requests[0]), MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
	HOLDS(got, left, left);
	HOLDS(sums, size, 2 * size);
	EACH(i, 5) MPI_Request_free(&requests[i]);
}

int main(void) {
	MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
	find_place();
	collectives();
	EACH(variant, 4) partitions(1 + variant % 2, 1 + variant / 2);
	freed_handles();
	matching();
	return finish();
}
