/* Making communicators, within one group and between two. */

#include "check.h"

/* has_members checks that the ranks are those of the world from first on, in steps, and frees the communicator. */
static void has_members(MPI_Comm comm, int n, int first, int step) {
	int ranks[MAX_RANKS];
	EQUAL(ASK(MPI_Comm_size, comm), n);
	MPI_Allgather(&rank, 1, MPI_INT, ranks, 1, MPI_INT, comm);
	EACH(i, n) EQUAL(ranks[i], first + i * step);
	EQUAL(ranks[ASK(MPI_Comm_rank, comm)], rank);
	MPI_Comm_free(&comm);
	CHECK(comm == MPI_COMM_NULL);
}

/* How many ranks are even, or odd. */
static int with_parity(int parity) { return (size + 1 - parity) / 2; }

static void duplicates(void) {
	MPI_Comm dup, later[2];
	MPI_Request requests[2];
	MPI_Comm_dup(WORLD, &dup);
	CHECK(ASK(MPI_Comm_compare, dup, dup) == MPI_IDENT && ASK(MPI_Comm_compare, dup, WORLD) == MPI_CONGRUENT);

	/* Rank 0 starts only after the others have, so starting must not wait for it. */
	if (rank == 0) EACH(i, size - 1) MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
	MPI_Comm_idup(dup, &later[0], &requests[0]);
	MPI_Comm_idup_with_info(dup, MPI_INFO_NULL, &later[1], &requests[1]);
	/* Until its request is complete, a duplicate takes a handler and a name, but has no members. */
	int early;
	MPI_Comm_set_errhandler(later[0], MPI_ERRORS_RETURN);
	EQUAL(MPI_Comm_set_name(later[0], "later"), MPI_SUCCESS);
	EQUAL(MPI_Comm_rank(later[0], &early), MPI_ERR_COMM);
	EQUAL(MPI_Barrier(later[0]), MPI_ERR_COMM);
	if (rank > 0) MPI_Send(NULL, 0, MPI_INT, 0, 1, WORLD);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

	/* Each keeps its messages to itself. */
	MPI_Comm all[] = {WORLD, dup, later[0], later[1]};
	EACH(i, 4) MPI_Send(&i, 1, MPI_INT, right, 0, all[i]);
	for (int i = 3, got; i >= 0; i--) {
		MPI_Recv(&got, 1, MPI_INT, left, 0, all[i], MPI_STATUS_IGNORE);
		EQUAL(got, i);
		if (i > 0) has_members(all[i], size, 0, 1);
	}
}

static void subsets(void) {
	MPI_Comm comm;
	int parity = rank % 2, n = with_parity(parity);
	MPI_Comm_split(WORLD, parity, -rank, &comm);
	has_members(comm, n, parity + 2 * (n - 1), -2);
	MPI_Comm_split(WORLD, rank ? 7 : MPI_UNDEFINED, 0, &comm);
	rank ? has_members(comm, size - 1, 1, 1) : CHECK(comm == MPI_COMM_NULL);
	MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
	EQUAL(ASK(MPI_Comm_compare, comm, WORLD), size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
	has_members(comm, size, size - 1, -1);

	MPI_Group all, mine;
	MPI_Comm_group(WORLD, &all);
	MPI_Group_range_incl(all, 1, (int[][3]){{parity, size - 1, 2}}, &mine);
	MPI_Comm_create(WORLD, mine, &comm);
	has_members(comm, n, parity, 2);
	if (parity) {
		MPI_Comm_create_group(WORLD, mine, 0, &comm);
		has_members(comm, n, parity, 2);
	}
}

static void between_even_and_odd(void) {
	MPI_Comm half, inter, dup, merged;
	int odd = rank % 2, others = with_parity(!odd), got[MAX_RANKS];
	MPI_Comm_split(WORLD, odd, 0, &half);
	MPI_Intercomm_create(half, 0, WORLD, !odd, 5, &inter);
	CHECK(ASK(MPI_Comm_test_inter, inter) && !ASK(MPI_Comm_test_inter, half));
	CHECK(ASK(MPI_Comm_rank, inter) == rank / 2 && ASK(MPI_Comm_remote_size, inter) == others);
	MPI_Group remote;
	MPI_Comm_remote_group(inter, &remote);
	CHECK(ASK(MPI_Group_size, remote) == others && ASK(MPI_Group_rank, remote) == MPI_UNDEFINED);

	MPI_Request request;
	MPI_Comm_idup(inter, &dup, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	if (rank / 2 < others) {
		MPI_Sendrecv(&rank, 1, MPI_INT, rank / 2, 0, got, 1, MPI_INT, rank / 2, 0, dup, MPI_STATUS_IGNORE);
		EQUAL(got[0], rank ^ 1);
	}
	EACH(nonblocking, 2) {
		COLLECTIVE(MPI_Allgather, MPI_Iallgather, &rank, 1, MPI_INT, got, 1, MPI_INT, inter);
		EACH(i, others) EQUAL(got[i], 2 * i + !odd);
		int one = 1;
		COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, &one, got, 1, MPI_INT, MPI_SUM, inter);
		EQUAL(got[0], others);
		got[0] = rank;
		COLLECTIVE(MPI_Bcast, MPI_Ibcast, got, 1, MPI_INT, !odd ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, inter);
		EQUAL(got[0], odd ? rank : 1);
	}

	MPI_Intercomm_merge(inter, !odd, &merged);
	EQUAL(ASK(MPI_Comm_rank, merged), rank / 2 + (odd ? 0 : others));
	MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
	RAISES(MPI_ERR_COMM, MPI_Scan(&rank, got, 1, MPI_INT, MPI_SUM, inter));
	MPI_Comm_free(&inter);
}

int main(void) {
	start();
	duplicates();
	subsets();
	if (size > 1) between_even_and_odd();
	return finish();
}
