/* Buffers with gaps, at either end or both, in each way that a message travels. */

#include "check.h"

#include <sys/resource.h>

enum { SHAPES = 4, GAP = -1 };

/* Each shape selects n ints, in order, out of twice as many. */
static int place(int shape, int i) { return (int[]){i, 2 * i, i / 3 * 6 + i % 3, 2 * i + (i % 5 == 1)}[shape]; }

static MPI_Datatype type_of(int shape, int n) {
	MPI_Datatype type;
	int *places = malloc(n * sizeof(int));
	EACH(i, n) places[i] = place(shape, i);
	if (shape == 0) MPI_Type_contiguous(n, MPI_INT, &type);
	if (shape == 1) MPI_Type_vector(n, 1, 2, MPI_INT, &type);
	if (shape == 2) MPI_Type_create_subarray(2, INTS(n / 3, 6), INTS(n / 3, 3), INTS(0, 0), MPI_ORDER_C, MPI_INT, &type);
	if (shape == 3) MPI_Type_create_indexed_block(n, 1, places, MPI_INT, &type);
	free(places);
	MPI_Type_commit(&type);
	return type;
}

static void trade(int n, int from, int into, int unexpected) {
	int *out = malloc(2 * n * sizeof(int)), *in = malloc(2 * n * sizeof(int));
	MPI_Datatype sent = type_of(from, n), received = type_of(into, n);
	MPI_Request requests[2];
	MPI_Status statuses[2];
	EACH(i, 2 * n) out[i] = in[i] = GAP;
	EACH(i, n) out[place(from, i)] = i + rank;
	if (!unexpected) MPI_Irecv(in, 1, received, left, 0, WORLD, &requests[0]), MPI_Barrier(WORLD);
	MPI_Isend(out, 1, sent, right, 0, WORLD, &requests[1]);
	if (unexpected) MPI_Probe(left, 0, WORLD, MPI_STATUS_IGNORE), MPI_Irecv(in, 1, received, left, 0, WORLD, &requests[0]);
	MPI_Type_free(&sent), MPI_Type_free(&received);
	MPI_Waitall(2, requests, statuses);
	EQUAL(ASK(MPI_Get_count, &statuses[0], MPI_INT), n);
	EACH(i, n) {
		EQUAL(in[place(into, i)], i + left);
		in[place(into, i)] = GAP;
	}
	EACH(i, 2 * n) EQUAL(in[i], GAP);
	free(out), free(in);
}

static void truncated(int n) {
	int *out = calloc(n + 5, sizeof(int)), *in = malloc((2 * n + 10) * sizeof(int));
	EACH(i, 2 * n + 10) in[i] = GAP;
	RAISES(MPI_ERR_TRUNCATE, MPI_Sendrecv(out, n + 5, MPI_INT, right, 0, in, 1, type_of(1, n), left, 0, WORLD, MPI_STATUS_IGNORE));
	EACH(i, 2 * n + 10) EQUAL(in[i], i % 2 || i >= 2 * n ? GAP : 0);
	free(out), free(in);
}

static long peak_kib(void) {
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

static void no_whole_copy(void) {
	enum { INTS_SENT = 8 << 20 };
	int *field = malloc(2 * INTS_SENT * sizeof(int));
	MPI_Datatype evens = type_of(1, INTS_SENT);
	EACH(i, 2 * INTS_SENT) field[i] = rank;
	long before = peak_kib();
	MPI_Sendrecv(field, 1, evens, right, 0, field + 1, 1, evens, left, 0, WORLD, MPI_STATUS_IGNORE);
	CHECK(peak_kib() - before < INTS_SENT * sizeof(int) / 1024 / 2);
	EACH(i, 2 * INTS_SENT) EQUAL(field[i], i % 2 ? left : rank);
}

int main(void) {
	start();
	int lengths[] = {3, 300, 9000, 150000}; /* in the ring, in one chunk, in several, and by rendezvous */
	EACH(i, LENGTH(lengths)) EACH(from, SHAPES) EACH(into, SHAPES) EACH(unexpected, 2) trade(lengths[i], from, into, unexpected);
	no_whole_copy();
	errors_return();
	EACH(i, LENGTH(lengths)) truncated(lengths[i]);
	return finish();
}
