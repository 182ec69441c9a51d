/* The collectives that move data: blocking and not, in place and not, from each root. */

#include "check.h"

enum { BLOCK = 3000, GAP = -1 };

static int nonblocking, in_place;
static int out[MAX_RANKS * (BLOCK + MAX_RANKS)], in[LENGTH(out)];

/* Where each rank's block lies in a buffer. */
static int counts[MAX_RANKS], starts[MAX_RANKS];

static int value(int from, int to, int i) { return (i * 10 + from) * 10 + to; }

static void clear(void) { EACH(i, LENGTH(in)) in[i] = out[i] = GAP; }
static void fill(int *block, int n, int from, int to) { EACH(i, n) block[i] = value(from, to, i); }
static void check(int *block, int n, int from, int to) { EACH(i, n) EQUAL(block[i], value(from, to, i)); }

/* The v forms get blocks of unequal lengths, in reverse order, with gaps between them. */
static void lay_out(int n, int v, int skew) {
	clear();
	EACH(r, size) counts[r] = v ? n + (r + skew) % 3 : n, starts[r] = v ? (size - 1 - r) * (n + 3) : r * n;
}

static void check_blocks(int v, int to) {
	EACH(r, size) {
		check(in + starts[r], counts[r], r, to);
		if (v || r == size - 1) EQUAL(in[starts[r] + counts[r]], GAP);
	}
}

static void bcast(int n, int root) {
	clear();
	if (rank == root) fill(in, n, root, 0);
	COLLECTIVE(MPI_Bcast, MPI_Ibcast, in, n, MPI_INT, root, WORLD);
	check(in, n, root, 0);
	EQUAL(in[n], GAP);
}

/* The root's arguments are null elsewhere, where they must not be read. */
#define AT_ROOT(argument) (rank == root ? argument : NULL)

static void gather(int n, int v, int root) {
	lay_out(n, v, 0);
	int stays = in_place && rank == root;
	fill(stays ? in + starts[rank] : out, counts[rank], rank, root);
	void *from = stays ? MPI_IN_PLACE : out;
	if (v) COLLECTIVE(MPI_Gatherv, MPI_Igatherv, from, counts[rank], MPI_INT, AT_ROOT(in), AT_ROOT(counts), AT_ROOT(starts), MPI_INT, root, WORLD);
	else COLLECTIVE(MPI_Gather, MPI_Igather, from, n, MPI_INT, AT_ROOT(in), n, MPI_INT, root, WORLD);
	if (rank == root) check_blocks(v, root);
}

static void scatter(int n, int v, int root) {
	lay_out(n, v, 0);
	int stays = in_place && rank == root;
	EACH(r, size) fill(out + starts[r], counts[r], rank, r);
	void *to = stays ? MPI_IN_PLACE : in;
	if (v) COLLECTIVE(MPI_Scatterv, MPI_Iscatterv, AT_ROOT(out), AT_ROOT(counts), AT_ROOT(starts), MPI_INT, to, counts[rank], MPI_INT, root, WORLD);
	else COLLECTIVE(MPI_Scatter, MPI_Iscatter, AT_ROOT(out), n, MPI_INT, to, n, MPI_INT, root, WORLD);
	check(stays ? out + starts[rank] : in, counts[rank], root, rank);
	EQUAL(in[counts[rank]], GAP);
}

static void allgather(int n, int v) {
	lay_out(n, v, 0);
	fill(in_place ? in + starts[rank] : out, counts[rank], rank, 0);
	void *from = in_place ? MPI_IN_PLACE : out;
	if (v) COLLECTIVE(MPI_Allgatherv, MPI_Iallgatherv, from, counts[rank], MPI_INT, in, counts, starts, MPI_INT, WORLD);
	else COLLECTIVE(MPI_Allgather, MPI_Iallgather, from, n, MPI_INT, in, n, MPI_INT, WORLD);
	check_blocks(v, 0);
}

enum { PLAIN, V, W };

static void alltoall(int n, int form) {
	lay_out(n, form != PLAIN, rank);
	int offsets[MAX_RANKS], items[MAX_RANKS];
	MPI_Datatype types[MAX_RANKS];
	EACH(r, size) {
		fill((in_place ? in : out) + starts[r], counts[r], rank, r);
		offsets[r] = starts[r] * sizeof(int), items[r] = 1;
		MPI_Type_contiguous(counts[r], MPI_INT, &types[r]);
		MPI_Type_commit(&types[r]);
	}
	void *from = in_place ? MPI_IN_PLACE : out;
	if (form == W) COLLECTIVE(MPI_Alltoallw, MPI_Ialltoallw, from, items, offsets, types, in, items, offsets, types, WORLD);
	else if (form == V) COLLECTIVE(MPI_Alltoallv, MPI_Ialltoallv, from, counts, starts, MPI_INT, in, counts, starts, MPI_INT, WORLD);
	else COLLECTIVE(MPI_Alltoall, MPI_Ialltoall, from, n, MPI_INT, in, n, MPI_INT, WORLD);
	check_blocks(form != PLAIN, rank);
	EACH(r, size) MPI_Type_free(&types[r]);
}

/* Rank 0 cannot get through while it holds another rank back. */
static void barrier(void) {
	MPI_Request request;
	if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
	MPI_Ibarrier(WORLD, &request);
	if (rank == 0 && size > 1) {
		int done;
		MPI_Test(&request, &done, MPI_STATUS_IGNORE);
		CHECK(!done);
		MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
	}
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Open collectives match in the order they were started, and outlive their communicator's handle. */
static void many_at_once(void) {
	MPI_Comm dup;
	MPI_Request requests[MAX_RANKS];
	MPI_Comm_dup(WORLD, &dup);
	EACH(r, size) in[r] = rank, MPI_Ibcast(&in[r], 1, MPI_INT, r, dup, &requests[r]);
	MPI_Comm_free(&dup);
	EACH(r, size) MPI_Wait(&requests[(rank + r) % size], MPI_STATUS_IGNORE);
	EACH(r, size) EQUAL(in[r], r);
}

int main(void) {
	start();
	const int lengths[] = {0, 2, BLOCK};
	EACH(variant, 4) EACH(i, LENGTH(lengths)) {
		int n = lengths[i];
		nonblocking = variant & 1, in_place = variant >> 1;
		EACH(root, size) bcast(n, root);
		EACH(root, size) EACH(v, 2) gather(n, v, root), scatter(n, v, root);
		EACH(v, 2) allgather(n, v);
		EACH(form, W + 1) alltoall(n, form);
	}
	barrier();
	many_at_once();
	return finish();
}
